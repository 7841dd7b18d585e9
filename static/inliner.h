// Inlines the small functions that would otherwise hide an iterator, a subscript or an update.
// A function with a loop of the user's is never inlined, so each loop keeps its own frame.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class CallBase;
class Function;
} // namespace llvm

namespace dp {

class Inliner {
public:
  /// Notes that the function is fully prepared, and may be inlined if it is of the right kind.
  void offer(llvm::Function& function, bool hasLoops);
  void inlineInto(llvm::Function& caller) const;

private:
  [[nodiscard]] bool accepts(const llvm::CallBase& call) const;

  llvm::DenseSet<const llvm::Function*> offered_;
};

} // namespace dp
