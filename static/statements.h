#pragma once

#include "static/control_regions.h"

namespace dp {

struct Statement {
  llvm::Instruction* first = nullptr;
  std::vector<llvm::Instruction*> instructions;
  StatementFacts facts;

  [[nodiscard]] bool mayBeHeavy() const {
    return facts.kind >= UnitKind::Call && facts.kind <= UnitKind::Branch;
  }
};

/// Cuts a region where its lines allow, and after each call or loop that shares its lines with
/// another. What precedes the first line, such as the copying of parameters, is in no statement.
std::vector<Statement> statementsOf(const ControlRegion& region, const LoopNest& nest);

} // namespace dp
