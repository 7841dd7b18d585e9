#pragma once

#include "static/library_effects.h"

#include <optional>

namespace dp {

/// The reads and writes that a `print` or `scan` effect stands for in this call. Nothing if the
/// call passes pointers under a format that cannot be followed.
std::optional<Effects> effectsOfFormat(const Effect& format, const llvm::CallBase& call);

/// Whether the effect is that of a `printf` format which has a `%m`, or is not a literal.
bool mayPrintErrno(const Effect& effect, const llvm::CallBase& call);

} // namespace dp
