// A control region is a set of blocks that always run together: the body of a function or a loop,
// or one side of a branch. Ways out that only an exception or `exit` takes do not count.
#pragma once

#include "static/source_loops.h"

namespace dp {

struct ControlRegion {
  struct Link {
    llvm::BasicBlock* block = nullptr;
    /// The branches and loops between it and the next link, where they re-converge.
    std::vector<llvm::BasicBlock*> folded;
  };

  const SourceLoop* loop = nullptr; ///< The innermost around it.
  unsigned depth = 0;               ///< The branches around it within that loop.
  std::vector<Link> chain;
  std::vector<llvm::BasicBlock*> ends; ///< For a side of a branch, the blocks that leave it.
};

/// Outer regions come before those in their branches.
std::vector<ControlRegion> controlRegions(llvm::Function& function, const LoopNest& nest);

} // namespace dp
