// Names each address as the source does (`table`, `s->block`, `stats.hits`). The names are read
// off the code as Clang emits it, and carried through inlining and promotion, which erase them.
#pragma once

#include "static/facts_builder.h"

#include <llvm/IR/ValueMap.h>

namespace llvm {
class DILocation;
class Function;
class Instruction;
} // namespace llvm

namespace dp {

inline constexpr const char* kNameless = "(temporary)";

/// The operands that an instruction reads or writes through, or passes to a callee.
llvm::SmallVector<llvm::Use*, 2> addressOperands(llvm::Instruction& instruction);

class Speller {
public:
  /// Spells the function's own accesses. Must come before any change to it.
  Speller(llvm::Function& function, FactsBuilder& builder);

  /// Names inlined library code after what it was given, and notes which variable's name each
  /// address is computed from. Must come before promotion, which would hide pointers in between.
  void afterInlining();

  /// Names the pieces into which promotion has split a copy.
  void afterPromotion();

private:
  using Position = std::tuple<unsigned, unsigned, bool>;

  Spelling spellingOfLibraryAccess(const llvm::Use& address);
  [[nodiscard]] Spelling spellingAtPosition(const llvm::Use& address) const;

  llvm::Function& function_;
  FactsBuilder& builder_;
  llvm::ValueMap<const llvm::Value*, Spelling> arguments_;
  std::map<Position, Spelling> calls_;
  /// By place, and whether it is the side written. The pieces of a copy keep its place.
  std::map<std::pair<const llvm::DILocation*, bool>, Spelling> copies_;
};

} // namespace dp
