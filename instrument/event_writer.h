// Writes the planned events into the code, inline, and registers the module with the runtime.
#pragma once

#include "instrument/event_path.h"

#include <llvm/IR/IRBuilder.h>

namespace dp {

class EventWriter {
public:
  /// Adds the module's constructor, which runs before any of the program's.
  explicit EventWriter(llvm::Module& module);

  /// Where the constructor may write events.
  [[nodiscard]] llvm::Instruction& afterRegistration() const;

  /// Tells the optimiser what is now true of an instrumented function. Comes before `write`.
  void prepare(llvm::Function& function) const;
  void write(const PlannedEvent& event);
  void embed(const ModuleFacts& facts);

private:
  llvm::Value* loadOwn(llvm::IRBuilder<>& ir, llvm::Type* type, llvm::Value* address) const;

  llvm::Module& module_;
  /// Keeps the events' memory apart from the program's, which the optimiser still tracks.
  llvm::MDNode* scope_;
  llvm::GlobalVariable* writer_;
  llvm::GlobalVariable* firstEvent_;
  llvm::FunctionCallee refill_;
  llvm::CallInst* registration_;
};

} // namespace dp
