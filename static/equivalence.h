// When two pieces of unoptimised code compute the same thing, as the two `a[i]` of
// `a[i] = a[i] + x` do.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace dp {

/// Stands where the source uses or assigns a scalar that promotion has taken out of memory.
inline constexpr const char* kMarkerName = "dp.marker";

bool isMarker(const llvm::Value& value);

/// A call whose result follows from its arguments, and that changes nothing but `errno`.
bool isPureCall(const llvm::Instruction& instruction);

/// A call to a library function that only reads, such as `strlen`.
bool isReadingCall(const llvm::Instruction& instruction);

/// Whether the instruction may change memory that the program can read.
bool mayWrite(const llvm::Instruction& instruction);

/// True if every path to `later` passes `earlier`, and nothing is written on the way.
bool nothingWrittenBetween(const llvm::Instruction& earlier, const llvm::Instruction& later,
                           llvm::function_ref<bool(const llvm::Instruction&)> writes = mayWrite);

bool equivalent(const llvm::Value& a, const llvm::Value& b);

} // namespace dp
