#pragma once

#include "static/statements.h"
#include "static/variables.h"

namespace dp {

/// The dependences between statements that need no run to be seen: those through plain values, and
/// through the locals that no pointer reaches.
class LocalFlows {
public:
  LocalFlows(llvm::Function& function, const LoopNest& nest, const AddressTracker& addresses);

  [[nodiscard]] std::vector<StatementEdge> between(const std::vector<Statement>& statements,
                                                   bool repeated) const;

private:
  struct Access {
    const llvm::AllocaInst* variable = nullptr;
    bool writes = false;
    std::uint64_t begin = 0; ///< The bytes that it may touch.
    std::uint64_t end = UINT64_MAX;
    bool whole = false; ///< It is sure to touch all of the variable.
  };
  struct Bytes;
  struct Use;

  static Access describe(const llvm::AllocaInst& variable, const AddressUse& use);
  void addUse(Use& use, const Access& access, const llvm::Instruction& instruction,
              const llvm::Instruction* following) const;

  const LoopNest& nest_;
  llvm::DenseMap<const llvm::Instruction*, llvm::SmallVector<Access, 1>> accesses_;
};

} // namespace dp
