// How long a function's variables live, and what becomes of their addresses.
#pragma once

#include "static/source_loops.h"

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class AllocaInst;
class CallBase;
} // namespace llvm

namespace dp {

struct AddressUse {
  enum class Kind : std::uint8_t {
    Read,
    Write,
    Lent, ///< Passed to a call that drops it before it returns.
    Kept,
  };
  Kind kind{};
  llvm::Instruction* user = nullptr;
  bool calleeOnlyReads = false;
};

/// Follows addresses through calls, as far as the callees seen so far allow.
class AddressTracker {
public:
  /// What is done with the address that `use` holds, and with addresses computed from it.
  void follow(const llvm::Use& use, std::vector<AddressUse>& found) const;
  [[nodiscard]] std::vector<AddressUse> usesOf(const llvm::Value& address) const;
  /// Whether the use leaves the address anywhere but in plain pointers that the loop declares.
  [[nodiscard]] bool mayOutlive(const AddressUse& use, const SourceLoop& loop,
                                const LoopNest& nest) const;
  /// Notes which pointer parameters a prepared function only borrows. True if that is all of them.
  bool learnParameters(const llvm::Function& function);
  /// Whether the callee neither writes through this argument nor keeps it.
  [[nodiscard]] bool onlyReads(const llvm::CallBase& call, unsigned position) const;

private:
  llvm::DenseSet<const llvm::Argument*> borrowed_;
  llvm::DenseSet<const llvm::Argument*> onlyRead_;
};

/// A marker does not count: it stands for one of the function's own scalars, which ends with the
/// call.
bool keeps(const AddressUse& use);

bool escapes(llvm::ArrayRef<AddressUse> uses);

/// The innermost loop in each of whose iterations the variable is born anew, or null.
const SourceLoop* scopeOf(llvm::AllocaInst& variable, const LoopNest& nest);

/// A temporary, which is written afresh for each use.
bool isCompilersOwn(const llvm::AllocaInst& variable);

bool hasLifetimeMarkers(const llvm::AllocaInst& variable);

} // namespace dp
