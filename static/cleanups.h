#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace dp {

/// Clang sends every way out of a scope through one clean-up block, and a `switch` on a stored
/// number sorts them out again. A `break` then seems able to go round the loop, and a `continue` to
/// leave it. This gives each way its own copy of the clean-up.
void separateCleanups(llvm::Function& function);

} // namespace dp
