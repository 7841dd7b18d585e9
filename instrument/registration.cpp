#include "instrument/registration.h"

#include "instrument/event_code.h"
#include "model/channel.h"
#include "model/files.h"
#include "static/library_effects.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dp {

using namespace llvm;

namespace {

constexpr int kBeforeAllConstructors = 1;

/// Any function that is not a library's may now write events.
template <typename FunctionOrCall> void forgetEffects(FunctionOrCall& subject) {
  subject.removeFnAttr(Attribute::Memory);
  subject.removeFnAttr(Attribute::Speculatable);
}

} // namespace

Registration::Registration(Module& module) {
  IRBuilder<> ir(module.getContext());
  Type* word = ir.getInt64Ty();
  Function* constructor = Function::Create(FunctionType::get(ir.getVoidTy(), false),
                                           GlobalValue::InternalLinkage, "dp.register", module);
  ir.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
  call_ = ir.CreateCall(
      module.getOrInsertFunction(DP_RUNTIME_SYMBOL("register"), word, ir.getPtrTy(), word, word,
                                 word),
      {ConstantPointerNull::get(ir.getPtrTy()), ir.getInt64(0), ir.getInt64(0), ir.getInt64(0)});
  ir.CreateStore(call_, &addFirstEvent(module));
  ir.CreateRetVoid();
  appendToGlobalCtors(module, constructor, kBeforeAllConstructors);
}

Instruction& Registration::after() const { return call_->getParent()->back(); }

void markInstrumented(Function& function) {
  forgetEffects(function);
  if (!function.hasLocalLinkage() || function.hasAddressTaken())
    function.setPrefixData(
        ConstantInt::get(Type::getInt64Ty(function.getContext()), channel::kFunctionMark));
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || isa<IntrinsicInst>(call) || call->isInlineAsm() ||
        libraryEffects(*call) != nullptr)
      continue;
    forgetEffects(*call);
    if (Function* callee = call->getCalledFunction()) forgetEffects(*callee);
  }
}

void Registration::embed(const ModuleFacts& facts) {
  const std::string bytes = encodeFacts(facts);
  IRBuilder<> ir(call_);
  call_->setArgOperand(0, ir.CreateGlobalString(bytes, "dp.facts"));
  call_->setArgOperand(1, ir.getInt64(bytes.size()));
  call_->setArgOperand(2, ir.getInt64(contentHash(bytes)));
  call_->setArgOperand(3, ir.getInt64(facts.events.size()));
}

} // namespace dp
