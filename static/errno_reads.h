// `errno` has no events: the library's writes to it would chain every iteration that calls `sqrt`.
// But each thread has its own, so a loop is not parallel if the program reads a value of it that
// has crossed the start of an iteration or the end of the loop.
#pragma once

#include "static/function_analysis.h"

namespace dp {

bool isErrno(const llvm::Value& address);

/// Marks the reads that no assignment in the same iteration precedes, and adds an obstacle to the
/// module's loops whose `errno` may be read after them.
void followErrnoReads(std::deque<FunctionAnalysis>& functions, FactsBuilder& builder);

} // namespace dp
