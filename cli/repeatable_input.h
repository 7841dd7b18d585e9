#pragma once

#include <string>

namespace dp::cli {

/// The path of this process's stdin, if opening that gives the same bytes. Empty for a pipe, a
/// terminal, or a file of which some has been read.
std::string repeatableInput();

} // namespace dp::cli
