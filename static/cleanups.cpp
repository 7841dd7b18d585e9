#include "static/cleanups.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxCleanupScopes = 16;
constexpr unsigned kMaxCleanupInstructions = 64;

/// The `switch` on the slot's number that ends the block, or null.
SwitchInst* switchOn(const Value& slot, BasicBlock& block) {
  auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
  const auto* number = choice != nullptr ? dyn_cast<LoadInst>(choice->getCondition()) : nullptr;
  return number != nullptr && number->getPointerOperand() == &slot ? choice : nullptr;
}

bool isCopyableCleanup(const Value& slot, BasicBlock& block) {
  const auto tiesItDown = [&](const Instruction& instruction) {
    return isa<PHINode>(instruction) || instruction.isUsedOutsideOfBlock(&block) ||
           (isa<StoreInst>(instruction) && instruction.getOperand(1) == &slot);
  };
  return block.getName().rtrim("0123456789") == "cleanup" &&
         block.size() <= kMaxCleanupInstructions && none_of(block, tiesItDown) &&
         (block.getSingleSuccessor() != nullptr || switchOn(slot, block) != nullptr) &&
         all_of(successors(&block), [](const BasicBlock* next) { return next->phis().empty(); });
}

/// Follows the number from the block that stores it, copying the clean-ups on its way.
void separateWay(const Value& slot, BasicBlock* block, ConstantInt& number) {
  for (unsigned scopes = 0; scopes < kMaxCleanupScopes; ++scopes) {
    if (SwitchInst* choice = switchOn(slot, *block)) {
      if (any_of(successors(block), [](BasicBlock* next) { return !next->phis().empty(); })) return;
      auto* jump = BranchInst::Create(choice->findCaseValue(&number)->getCaseSuccessor());
      jump->copyMetadata(*choice, {LLVMContext::MD_loop});
      ReplaceInstWithInst(choice, jump);
    }
    BasicBlock* cleanup = block->getSingleSuccessor();
    if (cleanup == nullptr || !isCopyableCleanup(slot, *cleanup)) return;
    ValueToValueMapTy copies;
    BasicBlock* copy = CloneBasicBlock(cleanup, copies, ".own", block->getParent());
    remapInstructionsInBlocks(copy, copies);
    copy->moveAfter(block);
    block->getTerminator()->setSuccessor(0, copy);
    block = copy;
  }
}

} // namespace

void separateCleanups(Function& function) {
  const auto slot = find_if(function.getEntryBlock(), [](const Instruction& instruction) {
    return instruction.getName() == "cleanup.dest.slot";
  });
  if (slot == function.getEntryBlock().end()) return;

  MapVector<BasicBlock*, ConstantInt*> lastNumberIn;
  for (BasicBlock& block : function)
    for (Instruction& instruction : block)
      if (isa<StoreInst>(instruction) && instruction.getOperand(1) == &*slot)
        lastNumberIn[&block] = dyn_cast<ConstantInt>(instruction.getOperand(0));
  for (const auto& [block, number] : lastNumberIn)
    if (number != nullptr) separateWay(*slot, block, *number);
  EliminateUnreachableBlocks(function);
}

} // namespace dp
