// Recognises values that move by the same step in every iteration.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <cstdint>
#include <optional>

namespace llvm {
class Loop;
class PHINode;
class Value;
} // namespace llvm

namespace dp {

/// A constant plus multiples of other values. For pointers it counts bytes.
struct Increment {
  std::int64_t constant = 0;
  llvm::SmallMapVector<llvm::Value*, std::int64_t, 2> terms;

  bool operator==(const Increment& other) const;
};

/// What every path adds to `from` to get `to`, modulo the width of `from`.
std::optional<Increment> incrementBetween(llvm::Value& from, llvm::Value& to,
                                          const llvm::Loop& loop);

/// What every way round the loop adds. The caller checks that the terms are invariant.
std::optional<Increment> incrementPerIteration(llvm::PHINode& carried, const llvm::Loop& loop);

} // namespace dp
