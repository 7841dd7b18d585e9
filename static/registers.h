// Scalars that loops assign, and whose address is never taken.
//
// They are promoted like any other, but a marker stays behind at each use and assignment. Most
// get their role from the text alone. The markers of the others become events, so that they are
// judged exactly as memory is.
#pragma once

#include "static/source_loops.h"

namespace llvm {
class AllocaInst;
class CallInst;
class PHINode;
} // namespace llvm

namespace dp {

struct RegisterAccess {
  enum class Kind : std::uint8_t { Use, Assignment, Birth };
  Kind kind{};
  llvm::CallInst* marker = nullptr; ///< That of an assignment holds the value.
};

/// How a register fares in one loop that assigns it.
struct RegisterFlow {
  const SourceLoop* loop = nullptr;
  bool alwaysAssigned = false;
  /// Holds the value at the start of an iteration, if some path uses that.
  llvm::CallInst* probe = nullptr;
  /// The uses that the loop's assignments may reach after it.
  std::vector<llvm::CallInst*> laterUses;

  [[nodiscard]] bool readAfterLoop() const { return !laterUses.empty(); }
  /// After promotion, the probed value; null if it never changes.
  [[nodiscard]] llvm::PHINode* carriedValue() const;
};

struct Register {
  Index object = kNone;
  std::uint64_t stepBytes = 1; ///< What adding 1 in the source adds; 0 if that is not known.
  Signedness signedness{};
  bool enumeration = false; ///< Of C++.
  bool jumps = true;        ///< It can take many steps at once.
  /// What a reduction calls it: `stats.hits` for a struct's only field. Empty if it cannot be one.
  std::string reducedAs;
  std::vector<RegisterAccess> accesses;
  std::vector<RegisterFlow> flows;

  /// The assignments whose values some of these uses may read.
  [[nodiscard]] std::vector<llvm::CallInst*>
  assignmentsReaching(const llvm::SmallPtrSetImpl<const llvm::CallInst*>& uses) const;
};

/// Whether the variable is one scalar, read and written whole and by its name alone.
bool fitsRegister(const llvm::AllocaInst& variable);

/// Marks the variable's accesses, and traces it through the loops within `scope` that assign it.
Register markRegister(llvm::AllocaInst& variable, const SourceLoop* scope, const LoopNest& nest,
                      FactsBuilder& builder);

llvm::CallInst* insertMarker(llvm::Instruction& before, llvm::Value* operand);

} // namespace dp
