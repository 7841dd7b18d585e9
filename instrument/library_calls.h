// Turns the table's effects of a library call into steps, with code that measures their extents.
#pragma once

#include "instrument/event_path.h"
#include "static/library_effects.h"

#include <llvm/IR/IRBuilder.h>

namespace dp {

class LibraryCall {
public:
  LibraryCall(llvm::CallBase& call, const Effects& effects, SiteMaker& sites);

  /// What must be known even if the call never returns, and the reads that it might spoil.
  void addBefore(EventPath& path);
  /// What depends on the result. The measuring code goes before `next`.
  void addAfter(EventPath& path, llvm::Instruction& next);

  /// The call may write events of its own, or not return.
  [[nodiscard]] bool interrupts() const;

private:
  void add(const Effect& effect, EventPath& path);
  void addState(const Operand& state, EventPath& path);
  void addObstacle(ObstacleKind kind, EventPath& path);
  Index callFacts(const Effect& effect, std::string unseen);
  Index siteOf(const Effect& effect);
  llvm::Value* valueOf(const Operand& operand, bool isPointer);
  llvm::Value* productOf(const std::vector<Operand>& factors);
  llvm::Value* extentOf(const Effect& effect, llvm::Value& address);

  llvm::CallBase& call_;
  SiteMaker& sites_;
  llvm::IRBuilder<> ir_;
  std::string name_;
  Effects effects_;
  bool formatUnknown_ = false;
};

/// Routes the calls that install signal handlers through the runtime.
void redirectSignalCalls(llvm::Module& module);

} // namespace dp
