#include "static/repeated_reads.h"

#include "static/equivalence.h"

#include <llvm/IR/Instructions.h>

namespace dp {

using namespace llvm;

bool repeatsCondition(const Instruction& instruction, const FunctionAnalysis& analysis,
                      const FactsBuilder& builder) {
  constexpr unsigned kMaxInstructionsBack = 128;
  const DILocation* at = isa<LoadInst>(instruction) ? userLocation(instruction) : nullptr;
  if (at == nullptr || analysis.library) return false;
  const auto describe = [&](const Instruction& load) {
    const AccessRole role = analysis.roles.lookup(&load);
    return std::tuple(role.update, role.bound, builder.spellingOf(load.getOperandUse(0)),
                      userLocation(load)->getInlinedAt() != nullptr);
  };

  unsigned looked = 0;
  const SourceLoop* loop = analysis.nest.innermost(instruction.getParent());
  bool sameExpression = loop != nullptr && !analysis.unproved.contains(loop);
  for (const BasicBlock* arm = instruction.getParent(); arm->getSinglePredecessor() != nullptr;) {
    sameExpression &= arm->getName().starts_with("cond.");
    arm = arm->getSinglePredecessor();
    if (analysis.nest.innermost(arm) != loop) break;
    for (const Instruction& earlier : reverse(*arm)) {
      if (++looked > kMaxInstructionsBack || mayWrite(earlier)) return false;
      const DILocation* then = isa<LoadInst>(earlier) ? userLocation(earlier) : nullptr;
      if (then == nullptr || then->getFile() != at->getFile()) continue;
      // An earlier statement in the same block has no part in the `?:`.
      const bool together = then->getLine() == at->getLine() ||
                            (sameExpression && userLocation(*arm->getTerminator()) != nullptr &&
                             then->getLine() >= userLocation(*arm->getTerminator())->getLine());
      if (together && describe(earlier) == describe(instruction) &&
          equivalent(earlier, instruction))
        return true;
    }
  }
  return false;
}

} // namespace dp
