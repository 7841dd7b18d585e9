#include "instrument/event_code.h"

#include "model/channel.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dp {

using namespace llvm;

namespace {

constexpr const char* kEventName = "dp.event";
constexpr const char* kFirstEventName = "dp.first_event";
/// To the inliner, an instruction costs 5.
constexpr const char* kEventInlineCost = "80";

/// The events that need not ask for room, since an earlier one on every path has asked for enough.
DenseSet<const CallBase*> eventsWithRoom(Function& function, const Function& event) {
  DenseSet<const CallBase*> withRoom;
  DenseMap<const BasicBlock*, std::size_t> roomAfter;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    std::size_t room = block->isEntryBlock() ? 0 : channel::kMaxEventWords;
    // The way round a loop has not been visited, and so gives none.
    for (const BasicBlock* from : predecessors(block))
      room = std::min(room, roomAfter.lookup(from));
    for (const Instruction& instruction : *block) {
      const auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || (isa<IntrinsicInst>(call) && !isa<MemIntrinsic>(call))) continue;
      if (call->getCalledOperand() != &event) {
        room = 0;
        continue;
      }
      if (call->arg_size() <= room)
        withRoom.insert(call);
      else
        room = channel::kMaxEventWords;
      room -= call->arg_size();
    }
    roomAfter[block] = room;
  }
  return withRoom;
}

/// It saves the caller's registers, which then need no moves around each of its many calls.
Function& addRefill(Module& module) {
  IRBuilder<> ir(module.getContext());
  Function& refill =
      *Function::createWithDefaultAttr(FunctionType::get(ir.getVoidTy(), false),
                                       GlobalValue::InternalLinkage, 0, "dp.refill", &module);
  refill.setCallingConv(CallingConv::PreserveMost);
  for (const auto attribute : {Attribute::Cold, Attribute::NoUnwind, Attribute::NoInline})
    refill.addFnAttr(attribute);
  ir.SetInsertPoint(BasicBlock::Create(module.getContext(), "", &refill));
  ir.CreateCall(module.getOrInsertFunction(DP_RUNTIME_SYMBOL("refill"), ir.getVoidTy()));
  ir.CreateRetVoid();
  return refill;
}

class EventExpander {
public:
  explicit EventExpander(Module& module)
      : ir_(module.getContext()), firstEvent_(*module.getNamedGlobal(kFirstEventName)),
        refill_(addRefill(module)),
        writer_(*new GlobalVariable(module, ir_.getPtrTy(), false, GlobalValue::ExternalLinkage,
                                    nullptr, DP_RUNTIME_SYMBOL("writer"), nullptr,
                                    GlobalValue::InitialExecTLSModel)) {}

  void askForRoom(CallInst& event) {
    ir_.SetInsertPoint(&event);
    Value* writer = loadWriter();
    Value* cursor = ir_.CreateLoad(ir_.getPtrTy(), writer);
    Value* limit = ir_.CreateLoad(ir_.getPtrTy(), wordAt(writer, 1));
    ir_.SetInsertPoint(
        SplitBlockAndInsertIfThen(ir_.CreateICmpUGE(cursor, limit), &event, false,
                                  MDBuilder(ir_.getContext()).createUnlikelyBranchWeights()));
    ir_.CreateCall(&refill_)->setCallingConv(refill_.getCallingConv());
  }

  void write(CallInst& event) {
    ir_.SetInsertPoint(&event);
    Value* writer = loadWriter();
    Value* cursor = ir_.CreateLoad(ir_.getPtrTy(), writer);
    Value* first = ir_.CreateLoad(ir_.getInt64Ty(), &firstEvent_);
    ir_.CreateStore(ir_.CreateAdd(first, event.getArgOperand(0)), cursor);
    for (const Use& word : drop_begin(event.args()))
      ir_.CreateStore(word, wordAt(cursor, word.getOperandNo()));
    ir_.CreateStore(wordAt(cursor, event.arg_size()), writer);
    event.eraseFromParent();
  }

private:
  Value* loadWriter() {
    return ir_.CreateLoad(ir_.getPtrTy(), ir_.CreateThreadLocalAddress(&writer_));
  }
  Value* wordAt(Value* first, unsigned index) {
    return ir_.CreateConstInBoundsGEP1_32(ir_.getInt64Ty(), first, index);
  }

  IRBuilder<> ir_;
  GlobalVariable& firstEvent_;
  Function& refill_;
  GlobalVariable& writer_;
};

} // namespace

GlobalVariable& addFirstEvent(Module& module) {
  Type* word = Type::getInt64Ty(module.getContext());
  auto* first = new GlobalVariable(module, word, false, GlobalValue::InternalLinkage,
                                   ConstantInt::get(word, 0), kFirstEventName);
  // Among the variables of the program, a small overrun of an array would reach it.
  first->setSection(".dp_hybrid.data");
  // Nothing reads it until the calls are expanded.
  appendToCompilerUsed(module, first);
  return *first;
}

void addEventCall(const PlannedEvent& event) {
  IRBuilder<> ir(event.before);
  Module& module = *event.before->getModule();
  Function* callee = module.getFunction(kEventName);
  if (callee == nullptr) {
    callee = Function::Create(FunctionType::get(ir.getVoidTy(), true), GlobalValue::ExternalLinkage,
                              kEventName, module);
    callee->setOnlyAccessesInaccessibleMemory();
    for (const auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoFree,
                                 Attribute::NoSync, Attribute::NoCallback})
      callee->addFnAttr(attribute);
    callee->addFnAttr("call-inline-cost", kEventInlineCost);
  }
  SmallVector<Value*> words{ir.getInt64(event.event)};
  if (event.route != nullptr) words.front() = ir.CreateAdd(event.route, words.front());
  for (Value* word : event.words)
    words.push_back(word->getType()->isPointerTy() ? word
                                                   : ir.CreateZExtOrTrunc(word, ir.getInt64Ty()));
  ir.CreateCall(callee, words);
}

bool expandEventCalls(Module& module) {
  Function* event = module.getFunction(kEventName);
  if (event == nullptr) return false;
  MapVector<Function*, SmallVector<CallInst*>> callsIn;
  for (User* user : event->users())
    callsIn[cast<CallInst>(user)->getFunction()].push_back(cast<CallInst>(user));
  EventExpander expander(module);
  for (auto& [function, calls] : callsIn) {
    const DenseSet<const CallBase*> withRoom = eventsWithRoom(*function, *event);
    for (CallInst* call : calls) {
      if (!withRoom.contains(call)) expander.askForRoom(*call);
      expander.write(*call);
    }
  }
  event->eraseFromParent();
  return true;
}

} // namespace dp
