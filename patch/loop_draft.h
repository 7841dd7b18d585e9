// The parts of a loop's change, while they are being collected.
#pragma once

#include "patch/loop_site.h"

namespace dp::patch {

/// The copies that clauses make lie on a thread's stack, which may be as small as 4 MiB.
inline constexpr std::uint64_t kMostCopiedBytes = 2 << 20;

struct LoopDraft {
  Change change;
  /// From the start of a clause, such as `reduction(+:`, to its items.
  std::map<std::string, std::set<std::string>> clauses;
  std::set<std::int32_t> covered; ///< The variables that the loop may assign by their names.
  Lines before;
  Lines after;
  bool needsScope = false;         ///< What `before` declares must end with `after`.
  std::uint64_t copiedBytes = 0;   ///< For each thread.
  std::uint64_t combinedBytes = 0; ///< Those of them that are filled, or merged in the end.
  double serialInstructions = 0;   ///< What its atomic updates cost, over all invocations.

  /// Throws a Refusal if a thread's copies grow too large.
  void addCopy(std::string_view name, std::uint64_t bytes);
  /// Lists the variable in a clause, and counts its copy.
  void list(const std::string& clause, const LoopSite& site, const Node& mention);
};

/// Gives the loop's private variables and inductions their clauses.
void addPrivates(const LoopSite& site, LoopDraft& draft);

/// Gives each reduction a clause, a local variable or atomic updates.
void addReductions(Workshop& workshop, const LoopSite& site, LoopDraft& draft);

/// Gives each thread its own of the scratch space that makes a loop `needs-renaming`.
void addScratchSpace(Workshop& workshop, const LoopSite& site, LoopDraft& draft);

/// Puts all that blocks a sequential loop in an `ordered` block, and gives its share of the work.
double addOrderedBlock(const Findings& findings, const LoopSite& site, LoopDraft& draft);

/// Throws a Refusal if the text assigns a shared scalar that nothing covers. The profile misses
/// that where the assignment ran once or never.
void checkSharedScalars(const LoopSite& site, LoopDraft& draft);

} // namespace dp::patch
