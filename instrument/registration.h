// Makes a module and its functions known as instrumented: to the runtime, and to the optimiser.
#pragma once

#include "model/facts.h"

#include <llvm/IR/Instructions.h>

namespace dp {

class Registration {
public:
  /// Adds the module's constructor, which runs before any of the program's.
  explicit Registration(llvm::Module& module);

  /// Where the constructor may write events.
  [[nodiscard]] llvm::Instruction& after() const;
  void embed(const ModuleFacts& facts);

private:
  llvm::CallInst* call_;
};

/// Comes before its events are added.
void markInstrumented(llvm::Function& function);

} // namespace dp
