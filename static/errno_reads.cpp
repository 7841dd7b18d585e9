#include "static/errno_reads.h"

#include "static/debug_info.h"
#include "static/equivalence.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dp {

using namespace llvm;

namespace {

bool storesErrno(const Instruction& instruction) {
  return isa<StoreInst>(instruction) && isErrno(*instruction.getOperand(1));
}

bool isSpelledByUser(const Instruction& instruction) {
  return instruction.getDebugLoc() && userLocation(instruction) == instruction.getDebugLoc().get();
}

bool maySetErrno(const Instruction& instruction, const DenseSet<const Function*>& leaveItAlone) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr) return storesErrno(instruction);
  return !isa<IntrinsicInst>(call) && !isMarker(*call) && !call->onlyReadsMemory() &&
         !leaveItAlone.contains(call->getCalledFunction());
}

bool followsAssignment(const Instruction& read, const LoopNest& nest) {
  const SourceLoop* loop = nest.innermost(read.getParent());
  SetVector<const Instruction*> reached;
  reached.insert(&read);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Instruction& instruction = *reached[next];
    const BasicBlock* block = instruction.getParent();
    if (assignsErrno(instruction)) continue;
    if (const Instruction* previous = instruction.getPrevNode())
      reached.insert(previous);
    else if (block->isEntryBlock() || (loop != nullptr && block == loop->header()))
      return false;
    else
      for (const BasicBlock* from : predecessors(block)) reached.insert(from->getTerminator());
  }
  return true;
}

} // namespace

bool isErrno(const Value& address) {
  const auto* call = dyn_cast<CallBase>(&address);
  return call != nullptr && call->getCalledOperand()->getName() == "__errno_location";
}

bool assignsErrno(const Instruction& instruction) {
  return storesErrno(instruction) && isSpelledByUser(instruction);
}

bool readsErrno(const Instruction& instruction) {
  return any_of(instruction.operand_values(), [](const Value* value) { return isErrno(*value); }) &&
         !storesErrno(instruction) && !isMarker(instruction) && isSpelledByUser(instruction);
}

void followErrnoReads(std::deque<FunctionAnalysis>& functions, FactsBuilder& builder) {
  DenseSet<const Function*> leaveItAlone;
  const auto maySet = [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& each) { return maySetErrno(each, leaveItAlone); });
  };
  for (FunctionAnalysis& analysis : functions) {
    const Function& function = analysis.function;
    for (const SourceLoop& loop : analysis.nest.loops)
      builder.facts.loops[loop.id].maySetErrno = any_of(loop.blocks, maySet);
    if (!function.isInterposable() && none_of(make_pointer_range(function), maySet))
      leaveItAlone.insert(&function);
    for (const Instruction& instruction : instructions(function))
      if (readsErrno(instruction) && !followsAssignment(instruction, analysis.nest))
        analysis.roles[&instruction].readsOldErrno = true;
  }
}

} // namespace dp
