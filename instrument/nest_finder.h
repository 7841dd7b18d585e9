// Finds the loop nests whose every access and branch is affine, and so can run without events.
#pragma once

#include "instrument/event_path.h"
#include "static/affine_forms.h"

namespace dp {

/// A word of a nest's event that counts how often a block ran, less those of another word.
struct BlockCount {
  llvm::BasicBlock* block = nullptr;
  std::uint8_t word = 0;
  std::uint8_t less = 0;
};

/// What may be computed before the nest only if the nest would compute it too.
struct Precondition {
  /// For each loop around it, outermost first: forms that are not negative in its iterations.
  std::vector<std::vector<Affine>> loops;
};

/// Addresses that the clone must report each time, at the end of a block.
struct GatheredAddresses {
  llvm::BasicBlock* block = nullptr;
  llvm::SmallVector<llvm::Value*, 4> words;
};

struct ProvedNest {
  const SourceLoop* root = nullptr;
  NestFacts facts;
  std::vector<EventFacts> events; ///< Those that `facts` refers to.
  std::vector<NestGuard> guards;
  std::vector<Parameter> parameters;
  std::map<const llvm::Instruction*, Precondition> preconditions;
  /// The event's words, after its header. Those that `counts` has are empty.
  std::vector<Polynomial> words;
  std::vector<BlockCount> counts;
  std::vector<GatheredAddresses> gathered;
  /// Operands first.
  std::vector<llvm::Instruction*> invariants;
};

/// The outermost nests that can be proved, in the order of their loops. The facts of every other
/// loop get what stood in its way.
std::vector<ProvedNest> findNests(FunctionAnalysis& analysis, FactsBuilder& builder,
                                  llvm::AAResults& aliases);

} // namespace dp
