// The uninstrumented copies of a module's functions, which run outside the focus.
#pragma once

#include "model/focus.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueHandle.h>

namespace dp {

class PlainCopies {
public:
  /// Copies the functions, so it must come before they are analysed.
  explicit PlainCopies(llvm::Module& module);

  /// Null for a function with variable arguments or one that stores the addresses of its labels.
  [[nodiscard]] llvm::Function* of(const llvm::Function& original) const;
  void drop(const llvm::Function& original);

  /// Keeps the block's calls in unprofiled code, but for allocations. Reports its reads of `errno`.
  void confine(llvm::BasicBlock& block);
  /// The same for all the copies. None may be dropped afterwards.
  void confineAll();

  /// Makes each original hand over to its copy, unless its caller is in the focus.
  void addDispatch() const;

private:
  void addAllocationRelay(const llvm::CallBase& call);
  void confine(llvm::CallBase& call) const;

  llvm::Module& module_;
  std::vector<std::pair<llvm::WeakVH, llvm::Function*>> pairs_;
  llvm::DenseMap<const llvm::Value*, llvm::Function*> copies_;
  /// The analyser must know every block, or it would take a new one for the last at its address.
  llvm::DenseMap<const llvm::Value*, llvm::Function*> relays_;
};

/// The thread's flag that tells a callee whether its caller is in the focus.
llvm::Value* loadInFocus(llvm::IRBuilder<>& ir);
void storeInFocus(llvm::Instruction& before, llvm::Value* inFocus);

/// Whether instrumented code may run under the call.
bool mayRunProgramCode(const llvm::Instruction& instruction);
bool callsBack(const llvm::CallBase& call);

/// A function that pins the note to the board, the first time that it is called.
llvm::Function* makeNoteTaker(llvm::Module& module, const FocusNote& note);

/// Its first instruction that is not a static alloca.
llvm::Instruction& startOf(llvm::Function& function);

} // namespace dp
