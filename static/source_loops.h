// The loops that the source spells, as regions of a function's blocks.
#pragma once

#include "static/facts_builder.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <deque>

namespace llvm {
class BranchInst;
} // namespace llvm

namespace dp {

struct SourceLoop {
  Index id = kNone;
  const SourceLoop* parent = nullptr;
  unsigned depth = 1;
  /// The blocks from which the next iteration can be reached.
  llvm::Loop* natural = nullptr;
  /// Those, and the statements on the way to a `break`, `return` or `exit`.
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  /// Branches on the loop's condition, to the body if it holds. Null if there is none.
  llvm::BranchInst* test = nullptr;
  bool isFor = false;
  const llvm::DILocation* start = nullptr;

  [[nodiscard]] llvm::BasicBlock* header() const { return natural->getHeader(); }
  /// Where control goes once the condition fails, or null.
  [[nodiscard]] llvm::BasicBlock* finish() const;
  /// Whether `inner` is this loop or lies inside it.
  [[nodiscard]] bool encloses(const SourceLoop* inner) const;
};

inline unsigned depthOf(const SourceLoop* loop) { return loop == nullptr ? 0 : loop->depth; }

/// The innermost loop that encloses both, or null.
const SourceLoop* commonLoop(const SourceLoop* a, const SourceLoop* b);

class LoopNest {
public:
  /// Splits the function's critical edges, and adds its loops to the facts.
  LoopNest(llvm::Function& function, Index functionId, FactsBuilder& builder);

  [[nodiscard]] const SourceLoop* innermost(const llvm::BasicBlock* block) const {
    return innermost_.lookup(block);
  }
  [[nodiscard]] bool contains(const SourceLoop& loop, const llvm::BasicBlock* block) const {
    return loop.encloses(innermost(block));
  }
  /// Makes a new block part of the loop, for `innermost` alone.
  void adopt(const llvm::BasicBlock* block, const SourceLoop* loop) { innermost_[block] = loop; }

  llvm::DominatorTree dominators;
  llvm::LoopInfo naturalLoops;
  std::deque<SourceLoop> loops; ///< Outer before inner.

private:
  struct Span;
  void addLoop(const Span& span, Index functionId, FactsBuilder& builder);
  void claimBlocks(SourceLoop& loop, const Span& span);
  [[nodiscard]] std::vector<const llvm::Instruction*> earlyExits(const SourceLoop& loop) const;

  llvm::DenseMap<const llvm::BasicBlock*, const SourceLoop*> innermost_;
  std::map<Place, unsigned> loopsAtPlace_;
};

} // namespace dp
