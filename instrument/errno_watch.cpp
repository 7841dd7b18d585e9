// A thread's share of a loop may end after any iteration, so each test of the condition compares
// `errno` with what the one before found. Only a change costs an event.
#include "instrument/errno_watch.h"

#include "instrument/library_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace dp {

using namespace llvm;

namespace {

constexpr const char* kAtTest = "dp.at_test";

} // namespace

ErrnoWatch::ErrnoWatch(const FunctionAnalysis& analysis, const ModuleFacts& facts) {
  Function& function = analysis.function;
  for (const SourceLoop& loop : analysis.nest.loops) {
    const LoopFacts& known = facts.loops[loop.id];
    if (!known.maySetErrno || !known.obstacles.empty() ||
        analysis.unprofiled.contains(loop.header()))
      continue;
    auto* last = new AllocaInst(Type::getInt32Ty(function.getContext()), 0, "dp.errno",
                                function.getEntryBlock().begin());
    for (BasicBlock* from : predecessors(loop.header()))
      if (!loop.natural->contains(from)) insertMarker(*from->getTerminator(), last);
    insertMarker(*loop.test, last)->setMetadata(kAtTest, MDNode::get(function.getContext(), {}));
    lastValues_.emplace_back(loop.id, last);
  }
}

void ErrnoWatch::expand(ModuleFacts& facts, std::vector<PlannedEvent>& plan) const {
  for (const auto& [loop, last] : lastValues_) {
    for (User* user : to_vector(last->users())) {
      auto* marker = cast<CallInst>(user);
      IRBuilder<> ir(marker);
      Value* now = loadErrno(ir);
      if (marker->hasMetadata(kAtTest)) {
        ir.SetInsertPoint(SplitBlockAndInsertIfThen(
            ir.CreateICmpNE(now, ir.CreateLoad(now->getType(), last)), marker, false,
            MDBuilder(ir.getContext()).createUnlikelyBranchWeights()));
        EventPath path;
        path.add(StepKind::ChangeErrno, loop);
        path.flush(*ir.GetInsertPoint(), facts.events, plan);
      }
      ir.CreateStore(now, last);
    }
  }
}

} // namespace dp
