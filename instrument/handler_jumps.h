#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace dp {

/// A signal handler writes to a stream of its own. Where a jump out of one may land, this makes the
/// thread go back to the stream that was interrupted. The events must be written already.
void catchHandlerJumps(llvm::Module& module);

} // namespace dp
