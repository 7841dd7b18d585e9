// A block post-dominates a region's first block if it dominates all the blocks that leave the
// region. Put so, the ways out that do not count are easy to leave out.
#include "static/control_regions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxBranchDepth = 12;

class RegionFinder {
public:
  RegionFinder(Function& function, const LoopNest& nest) : nest_(nest) {
    findOrdinaryBlocks(function);
    add(function.getEntryBlock(), nullptr, 0);
    for (const SourceLoop& loop : nest.loops) add(*loop.header(), &loop, 0);
  }

  std::vector<ControlRegion> regions;

private:
  /// Those from which the function can end as it usually does: by returning, or else by a call
  /// that does not return.
  void findOrdinaryBlocks(Function& function) {
    const auto addEnds = [&](auto isEnd) {
      for (BasicBlock& block : function)
        if (isEnd(block)) {
          finalBlocks_.insert(&block);
          ordinary_.insert(&block);
        }
    };
    addEnds([](const BasicBlock& block) { return isa<ReturnInst>(block.getTerminator()); });
    if (finalBlocks_.empty())
      addEnds([](const BasicBlock& block) {
        return isa<UnreachableInst>(block.getTerminator()) && !block.isEHPad();
      });
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (std::size_t next = 0; next < ordinary_.size(); ++next)
      ordinary_.insert(pred_begin(ordinary_[next]), pred_end(ordinary_[next]));
  }

  [[nodiscard]] bool counts(BasicBlock* block, const SourceLoop* loop) const {
    return loop != nullptr ? loop->natural->contains(block) : ordinary_.contains(block);
  }

  /// The blocks that `head` dominates, without those that `stop` does.
  [[nodiscard]] std::vector<BasicBlock*> blocksUnder(BasicBlock& head, const BasicBlock* stop,
                                                     const SourceLoop* loop) const {
    std::vector<BasicBlock*> blocks{&head};
    for (std::size_t next = 0; next < blocks.size(); ++next)
      for (const DomTreeNode* child : nest_.dominators[blocks[next]]->children())
        if (BasicBlock* block = child->getBlock(); block != stop && belongs(block, loop))
          blocks.push_back(block);
    return blocks;
  }

  /// The statements on the way to a `break` belong to the loop, though they lead to no iteration.
  [[nodiscard]] bool belongs(BasicBlock* block, const SourceLoop* loop) const {
    return counts(block, loop) ||
           (loop != nullptr && ordinary_.contains(block) && nest_.contains(*loop, block));
  }

  [[nodiscard]] bool leaves(BasicBlock& block, const BasicBlock& head,
                            const SourceLoop* loop) const {
    if (loop == nullptr && finalBlocks_.contains(&block)) return true;
    return any_of(successors(&block), [&](BasicBlock* target) {
      return counts(target, loop) && (!nest_.dominators.dominates(&head, target) ||
                                      (loop != nullptr && target == loop->header()));
    });
  }

  /// Whether the block runs at most once in an iteration of the loop, or in a call.
  [[nodiscard]] bool runsOnce(const BasicBlock* block, const SourceLoop* loop) const {
    return nest_.innermost(block) == loop &&
           nest_.naturalLoops[block] == (loop != nullptr ? loop->natural : nullptr);
  }

  void add(BasicBlock& head, const SourceLoop* loop, unsigned depth) {
    ControlRegion region{.loop = loop, .depth = depth};
    BasicBlock* last = nullptr;
    for (BasicBlock* block : blocksUnder(head, nullptr, loop)) {
      if (!leaves(*block, head, loop)) continue;
      last = last == nullptr ? block : nest_.dominators.findNearestCommonDominator(last, block);
      if (depth > 0) region.ends.push_back(block);
    }
    if (last == nullptr) return;

    const BasicBlock* next = nullptr;
    for (const DomTreeNode* node = nest_.dominators[last]; next != &head; node = node->getIDom()) {
      BasicBlock* block = node->getBlock();
      if (block != &head && !runsOnce(block, loop)) continue;
      std::vector<BasicBlock*> folded = blocksUnder(*block, next, loop);
      folded.erase(folded.begin());
      region.chain.push_back({block, std::move(folded)});
      next = block;
    }
    std::ranges::reverse(region.chain);
    regions.push_back(region);
    if (depth < kMaxBranchDepth)
      for (const ControlRegion::Link& link : region.chain) addSides(link, loop, depth + 1);
  }

  void addSides(const ControlRegion::Link& link, const SourceLoop* loop, unsigned depth) {
    for (BasicBlock* block : link.folded) {
      if (!runsOnce(block, loop)) continue;
      const DomTreeNode* above = nest_.dominators[block]->getIDom();
      while (!runsOnce(above->getBlock(), loop) && above->getBlock() != link.block)
        above = above->getIDom();
      if (above->getBlock() == link.block) add(*block, loop, depth);
    }
  }

  const LoopNest& nest_;
  SetVector<BasicBlock*> ordinary_;
  SmallPtrSet<const BasicBlock*, 4> finalBlocks_;
};

} // namespace

std::vector<ControlRegion> controlRegions(Function& function, const LoopNest& nest) {
  return RegionFinder(function, nest).regions;
}

} // namespace dp
