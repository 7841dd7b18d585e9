// `errno` is not profiled as memory: the library's writes to it would chain every iteration that
// calls `sqrt`. But each thread has its own, so a loop is not parallel if the program reads a value
// of it that has crossed the start of an iteration or the end of the loop.
//
// The first shows in the text of the function that reads. The second may span the whole program,
// so the run settles it: reads and assignments are steps, and so is a failed call that changed it.
#pragma once

#include "static/function_analysis.h"

namespace dp {

bool isErrno(const llvm::Value& address);

/// These two leave out library code, which puts back the value that it found.
bool assignsErrno(const llvm::Instruction& instruction);
/// Handing out its address counts as a read.
bool readsErrno(const llvm::Instruction& instruction);

/// Marks the reads that no assignment in the same iteration precedes, and the loops that may set
/// it. The functions must be in the order callees first.
void followErrnoReads(std::deque<FunctionAnalysis>& functions, FactsBuilder& builder);

} // namespace dp
