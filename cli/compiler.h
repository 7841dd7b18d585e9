// `dp-hybrid cc` and `dp-hybrid c++`, under all of their names.
#pragma once

#include "cli/process.h"

namespace dp::cli {

/// Becomes Clang if the command line, program name included, calls a compiler. Returns otherwise.
void actAsCompilerIfAsked(const Command& commandLine);

} // namespace dp::cli
