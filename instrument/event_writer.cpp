#include "instrument/event_writer.h"

#include "model/channel.h"
#include "model/files.h"
#include "static/library_effects.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dp {

using namespace llvm;

namespace {

constexpr int kBeforeAllConstructors = 1;

MDNode* makeScope(LLVMContext& context) {
  MDBuilder metadata(context);
  return MDNode::get(context,
                     metadata.createAliasScope("dp.events", metadata.createAliasScopeDomain("dp")));
}

/// Any function that is not a library's may now write events.
template <typename FunctionOrCall> void forgetEffects(FunctionOrCall& subject) {
  subject.removeFnAttr(Attribute::Memory);
  subject.removeFnAttr(Attribute::Speculatable);
}

} // namespace

EventWriter::EventWriter(Module& module) : module_(module), scope_(makeScope(module.getContext())) {
  IRBuilder<> ir(module.getContext());
  Type* word = ir.getInt64Ty();
  writer_ =
      new GlobalVariable(module, ir.getPtrTy(), false, GlobalValue::ExternalLinkage, nullptr,
                         DP_RUNTIME_SYMBOL("writer"), nullptr, GlobalValue::InitialExecTLSModel);
  firstEvent_ = new GlobalVariable(module, word, false, GlobalValue::InternalLinkage,
                                   ir.getInt64(0), "dp.first_event");
  refill_ = module.getOrInsertFunction(DP_RUNTIME_SYMBOL("refill"), ir.getPtrTy());
  for (const auto attribute : {Attribute::Cold, Attribute::NoUnwind, Attribute::WillReturn})
    cast<Function>(refill_.getCallee())->addFnAttr(attribute);

  Function* constructor = Function::Create(FunctionType::get(ir.getVoidTy(), false),
                                           GlobalValue::InternalLinkage, "dp.register", module);
  ir.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
  registration_ = ir.CreateCall(
      module.getOrInsertFunction(DP_RUNTIME_SYMBOL("register"), word, ir.getPtrTy(), word, word,
                                 word),
      {ConstantPointerNull::get(ir.getPtrTy()), ir.getInt64(0), ir.getInt64(0), ir.getInt64(0)});
  ir.CreateStore(registration_, firstEvent_);
  ir.CreateRetVoid();
  appendToGlobalCtors(module, constructor, kBeforeAllConstructors);
}

Instruction& EventWriter::afterRegistration() const { return registration_->getParent()->back(); }

void EventWriter::prepare(Function& function) const {
  forgetEffects(function);
  if (!function.hasLocalLinkage() || function.hasAddressTaken())
    function.setPrefixData(
        ConstantInt::get(Type::getInt64Ty(function.getContext()), channel::kFunctionMark));
  for (Instruction& instruction : instructions(function)) {
    if (isa<LoadInst, StoreInst, MemIntrinsic>(instruction))
      instruction.setMetadata(
          LLVMContext::MD_noalias,
          MDNode::concatenate(instruction.getMetadata(LLVMContext::MD_noalias), scope_));
    auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || isa<IntrinsicInst>(call) || call->isInlineAsm() ||
        libraryEffects(*call) != nullptr)
      continue;
    forgetEffects(*call);
    if (Function* callee = call->getCalledFunction()) forgetEffects(*callee);
  }
}

Value* EventWriter::loadOwn(IRBuilder<>& ir, Type* type, Value* address) const {
  LoadInst* load = ir.CreateLoad(type, address);
  load->setMetadata(LLVMContext::MD_alias_scope, scope_);
  return load;
}

void EventWriter::write(const PlannedEvent& event) {
  IRBuilder<> ir(event.before);
  Type* word = ir.getInt64Ty();
  Type* pointer = ir.getPtrTy();
  const auto store = [&](Value* value, Value* address) {
    ir.CreateStore(value, address)->setMetadata(LLVMContext::MD_alias_scope, scope_);
  };

  BasicBlock* head = event.before->getParent();
  Value* writer = loadOwn(ir, pointer, ir.CreateThreadLocalAddress(writer_));
  Value* cursor = loadOwn(ir, pointer, writer);
  Value* limit = loadOwn(ir, pointer, ir.CreateConstInBoundsGEP1_32(pointer, writer, 1));
  Instruction* slow =
      SplitBlockAndInsertIfThen(ir.CreateICmpUGE(cursor, limit), event.before, false,
                                MDBuilder(ir.getContext()).createUnlikelyBranchWeights());
  ir.SetInsertPoint(slow);
  CallInst* freshWriter = ir.CreateCall(refill_);
  freshWriter->setMetadata(LLVMContext::MD_alias_scope, scope_);
  Value* freshCursor = loadOwn(ir, pointer, freshWriter);

  ir.SetInsertPoint(event.before);
  const auto join = [&](Value* usual, Value* fresh) {
    PHINode* phi = ir.CreatePHI(pointer, 2);
    phi->addIncoming(usual, head);
    phi->addIncoming(fresh, slow->getParent());
    return phi;
  };
  writer = join(writer, freshWriter);
  cursor = join(cursor, freshCursor);

  store(ir.CreateAdd(loadOwn(ir, word, firstEvent_), ir.getInt64(event.event)), cursor);
  for (const auto [index, value] : enumerate(event.words))
    store(value->getType()->isPointerTy() ? ir.CreatePtrToInt(value, word)
                                          : ir.CreateZExtOrTrunc(value, word),
          ir.CreateConstInBoundsGEP1_32(word, cursor, index + 1));
  store(ir.CreateConstInBoundsGEP1_32(word, cursor, event.words.size() + 1), writer);
}

void EventWriter::embed(const ModuleFacts& facts) {
  const std::string bytes = encodeFacts(facts);
  IRBuilder<> ir(registration_);
  registration_->setArgOperand(0, ir.CreateGlobalString(bytes, "dp.facts"));
  registration_->setArgOperand(1, ir.getInt64(bytes.size()));
  registration_->setArgOperand(2, ir.getInt64(contentHash(bytes)));
  registration_->setArgOperand(3, ir.getInt64(facts.events.size()));
}

} // namespace dp
