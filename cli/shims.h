// Makes the compilers that a build calls be dp-hybrid, without changing the build.
//
// A folder of links named like compilers goes first on PATH. A compiler that is called by its
// absolute path is sent to the link of the same name by a preloaded library, redirect.cpp.
#pragma once

#include "cli/process.h"

#include <string_view>

namespace dp::cli {

/// Whether this names a C or C++ compiler for this machine: `cc`, `x86_64-linux-gnu-g++-12`.
bool isCompilerName(std::string_view name);

/// Creates the links, and sets the environment of this process so that its children use them.
void enterShims(const std::filesystem::path& folder);

bool shimsAreActive();

/// Undoes enterShims, so that neither Clang nor a compiler that it calls comes back here.
void leaveShims();

/// Becomes the compiler on PATH that a shim of this name hides.
[[noreturn]] void executeShadowed(Command command);

} // namespace dp::cli
