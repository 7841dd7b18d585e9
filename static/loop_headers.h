// What the initialiser, condition and increment of a loop do. OpenMP evaluates them as often as it
// likes, so they may do nothing but count.
#pragma once

#include "static/source_loops.h"

#include <set>

namespace dp {

struct HeaderPart {
  std::set<Index> written; ///< Objects; kNone stands for any other memory.
  std::set<Index> lent;    ///< Objects whose addresses go to `calls`.
  bool calls = false;      ///< It calls code that may write.

  [[nodiscard]] bool writesOnly(Index object) const {
    return written.size() == written.count(object);
  }
};

struct LoopHeader {
  HeaderPart initialiser;
  HeaderPart condition; ///< Empty if it follows the body, and so runs once in each iteration.
  HeaderPart increment;
  bool startOverwritten = false; ///< The loop may write what its initialiser reads.
};

/// Must come before promotion, which erases assignments.
LoopHeader readHeader(const SourceLoop& loop, const LoopNest& nest, FactsBuilder& builder);

} // namespace dp
