#include "static/equivalence.h"

#include "static/library_effects.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dp {

using namespace llvm;

namespace {

// One statement is all that needs to fit, and the bounds keep huge blocks linear.
constexpr unsigned kMaxInstructionsBetween = 256;
constexpr unsigned kMaxExpressionValues = 256;

bool equivalentWithin(const Value& a, const Value& b, unsigned& budget) {
  if (&a == &b) return true;
  const auto* x = dyn_cast<Instruction>(&a);
  const auto* y = dyn_cast<Instruction>(&b);
  if (x == nullptr || y == nullptr || budget == 0 || !x->isSameOperationAs(y)) return false;
  --budget;
  const auto* load = dyn_cast<LoadInst>(x);
  if (load != nullptr
          ? !load->isSimple()
          : !isa<BinaryOperator, UnaryOperator, CastInst, GetElementPtrInst, CmpInst, SelectInst>(
                x) &&
                !isPureCall(*x))
    return false;
  for (unsigned i = 0; i < x->getNumOperands(); ++i)
    if (!equivalentWithin(*x->getOperand(i), *y->getOperand(i), budget)) return false;
  return load == nullptr || nothingWrittenBetween(*x, *y) || nothingWrittenBetween(*y, *x);
}

} // namespace

bool isMarker(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call != nullptr && call->getCalledOperand()->getName() == kMarkerName;
}

bool isPureCall(const Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return intrinsic->doesNotAccessMemory() && !intrinsic->mayHaveSideEffects();
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Effects* effects = call != nullptr ? libraryEffects(*call) : nullptr;
  return effects != nullptr && effects->empty();
}

bool isReadingCall(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Effects* effects = call != nullptr ? libraryEffects(*call) : nullptr;
  return effects != nullptr &&
         all_of(*effects, [](const Effect& effect) { return effect.kind == Effect::Kind::Read; });
}

bool mayWrite(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.mayWriteToMemory() && !isMarker(instruction) && !isPureCall(instruction) &&
         (intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic());
}

bool nothingWrittenBetween(const Instruction& earlier, const Instruction& later,
                           function_ref<bool(const Instruction&)> writes) {
  SmallSetVector<const Instruction*, 32> reached;
  reached.insert(&later);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Instruction* instruction = reached[next];
    if (instruction == &earlier) continue;
    if (next > kMaxInstructionsBetween || (next > 0 && writes(*instruction))) return false;
    if (const Instruction* previous = instruction->getPrevNode()) {
      reached.insert(previous);
      continue;
    }
    if (instruction->getParent()->isEntryBlock()) return false;
    for (const BasicBlock* from : predecessors(instruction->getParent()))
      reached.insert(from->getTerminator());
  }
  return true;
}

bool equivalent(const Value& a, const Value& b) {
  unsigned budget = kMaxExpressionValues;
  return equivalentWithin(a, b, budget);
}

} // namespace dp
