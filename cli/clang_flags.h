// Turns a command line written for GCC or Clang into the one that instruments.
#pragma once

#include "cli/compiler_call.h"

namespace dp::cli {

/// Clang's arguments, without the name of the program.
std::vector<std::string> clangArguments(const CompilerCall& call, Language driver,
                                        const std::filesystem::path& libraries);

} // namespace dp::cli
