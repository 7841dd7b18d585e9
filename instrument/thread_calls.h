#pragma once

namespace llvm {
class Module;
}

namespace dp {

/// Makes each thread hand its events over before it lets another go on, so that the analyser gets
/// them in the order of their synchronisation. The events must have been written.
void orderThreads(llvm::Module& module);

} // namespace dp
