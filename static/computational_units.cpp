// A unit reads some state, computes, and writes the result back. It absorbs the temporaries in
// between, and a write joins the reads of the same variable before it. A call with effects stands
// alone, and no unit crosses a control region: a set of blocks that always run together.
#include "static/computational_units.h"

#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/spellings.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dp {

using namespace llvm;

namespace {

using Region = SmallVector<Instruction*, 0>;

/// A block belongs to the region of the branch that it re-converges.
MapVector<const BasicBlock*, Region> controlRegions(FunctionAnalysis& analysis) {
  const PostDominatorTree postDominators(analysis.function);
  const LoopNest& nest = analysis.nest;
  DenseMap<const BasicBlock*, const BasicBlock*> leaderOf;
  MapVector<const BasicBlock*, Region> regions;
  for (const DomTreeNode* node : depth_first(nest.dominators.getRootNode())) {
    BasicBlock* block = node->getBlock();
    const SourceLoop* loop = nest.innermost(block);
    const DomTreeNode* above = node->getIDom();
    while (above != nullptr && depthOf(nest.innermost(above->getBlock())) > depthOf(loop))
      above = above->getIDom();
    const bool continues = above != nullptr && nest.innermost(above->getBlock()) == loop &&
                           postDominators.dominates(block, above->getBlock());
    const BasicBlock* leader = continues ? leaderOf.lookup(above->getBlock()) : block;
    leaderOf[block] = leader;
    append_range(regions[leader], make_pointer_range(*block));
  }
  return regions;
}

bool standsAlone(const Instruction& instruction) {
  return isa<PHINode, AllocaInst>(instruction) ||
         (isa<CallBase>(instruction) && !isa<MemIntrinsic>(instruction) && !isMarker(instruction) &&
          !isPureCall(instruction));
}

/// The name of what the instruction reads or writes, and whether it writes.
std::pair<StringRef, bool> stateAccess(Instruction& instruction, const FunctionAnalysis& analysis,
                                       const FactsBuilder& builder) {
  if (const auto found = analysis.tracked.find(&instruction); found != analysis.tracked.end())
    return {builder.facts.objects[found->second.object].name, found->second.writes};
  if (!isa<LoadInst, StoreInst>(instruction)) return {};
  return {builder.spellingOf(*addressOperands(instruction).front())->variable,
          isa<StoreInst>(instruction)};
}

IntEqClasses groupInstructions(const Region& region, const FunctionAnalysis& analysis,
                               const FactsBuilder& builder) {
  IntEqClasses groups(region.size());
  DenseMap<const Value*, unsigned> absorbable;
  DenseMap<StringRef, SmallVector<unsigned, 2>> readsOf;
  for (const auto [index, instruction] : enumerate(region)) {
    if (standsAlone(*instruction)) continue;
    absorbable[instruction] = index;
    for (const Value* operand : instruction->operands())
      if (const auto found = absorbable.find(operand); found != absorbable.end())
        groups.join(found->second, index);

    const auto [variable, writes] = stateAccess(*instruction, analysis, builder);
    if (variable.empty()) continue;
    SmallVector<unsigned, 2>& reads = readsOf[variable];
    while (writes && !reads.empty()) groups.join(reads.pop_back_val(), index);
    if (!writes) reads.push_back(index);
  }
  groups.compress();
  return groups;
}

} // namespace

void formUnits(FunctionAnalysis& analysis, FactsBuilder& builder) {
  for (const auto& [leader, region] : controlRegions(analysis)) {
    const IntEqClasses groups = groupInstructions(region, analysis, builder);
    std::vector<UnitFacts> units(groups.getNumClasses(), {.firstLine = UINT32_MAX});
    for (const auto [index, instruction] : enumerate(region)) {
      const DILocation* at = ownLocation(*instruction);
      if (at == nullptr) continue;
      UnitFacts& unit = units[groups[index]];
      unit = {std::min(unit.firstLine, at->getLine()), std::max(unit.lastLine, at->getLine())};
    }
    for (const auto [index, instruction] : enumerate(region))
      if (instruction->mayReadOrWriteMemory() && units[groups[index]].lastLine != 0)
        analysis.units[instruction] = builder.add(units[groups[index]]);
  }
}

} // namespace dp
