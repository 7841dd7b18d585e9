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
  [[nodiscard]] bool interrupts() const { return interrupts_; }

private:
  /// A struct that is passed or returned by value, through memory.
  void addStruct(bool writes, llvm::Use& address, llvm::Type* type, EventPath& path);
  void add(const Effect& effect, EventPath& path);
  void addAccess(const Effect& effect, EventPath& path);
  void addState(const Operand& state, EventPath& path);
  void addStream(const Effect& effect, EventPath& path);
  void addListedStrings(const Effect& format, EventPath& path);
  void addCallback(const Effect& effect, EventPath& path);
  void trackFileMappings(EventPath& path);
  void addErrnoRead(const Operand& format, EventPath& path);
  void addObstacle(ObstacleKind kind, EventPath& path);
  void addObstacleUnless(llvm::Value* excused, ObstacleKind kind, const Effect& effect,
                         std::string subject, EventPath& path);
  Index callFacts(const Effect& effect, std::string unseen);
  Index siteOf(const Effect& effect);
  llvm::Value* valueOf(const Operand& operand, bool isPointer);
  llvm::Value* startOf(const Operand& operand);
  llvm::Value* holds(const Guard& guard);
  llvm::Value* productOf(const std::vector<Operand>& factors);
  llvm::Value* extentOf(const Effect& effect, llvm::Value& address);
  llvm::Value* messageBytes(const std::vector<Operand>& message, llvm::Value& buffer);
  llvm::Value* askRuntime(llvm::StringRef name, llvm::Type* answer,
                          llvm::ArrayRef<llvm::Value*> arguments);

  llvm::CallBase& call_;
  SiteMaker& sites_;
  llvm::IRBuilder<> ir_;
  std::string name_;
  Effects effects_;
  llvm::Value* errnoBefore_ = nullptr;
  bool formatUnknown_ = false;
  bool interrupts_ = false;
};

llvm::Value* loadErrno(llvm::IRBuilder<>& ir);

/// Adds the steps for the program's own use of `errno`, if the instruction is one.
void addErrnoSteps(const llvm::Instruction& instruction, const FunctionAnalysis& analysis,
                   SiteMaker& sites, EventPath& path);

/// For a call through a pointer that may reach `sin` or its like, the word that stands for the mark
/// before the callee's code; otherwise null.
llvm::Value* markOfMathematics(llvm::CallBase& call);

/// Tells the runtime which such functions the module takes the address of.
void notePureFunctions(llvm::Instruction& before);

/// Routes the calls that install signal handlers through the runtime.
void redirectSignalCalls(llvm::Module& module);

/// Keeps libstdc++'s shared library from calling this module's copies of `std::string`'s members,
/// which would report accesses to its own stack and to blocks that the table accounts for.
void hideStringMembers(llvm::Module& module);

} // namespace dp
