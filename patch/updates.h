// The statements that update a reduction's storage.
#pragma once

#include "patch/loop_site.h"

namespace dp::patch {

struct Update {
  const Source* source;
  const Node* write;
  const Node* target;
  const Node* statement; ///< The write, or the outermost `if` around it that tests the target.

  /// Whether `#pragma omp atomic` takes the statement, and needs no library for it.
  [[nodiscard]] bool hasAtomicForm() const;
};

/// Those that the profile saw, and those in the loop's body that name the same storage. Throws a
/// Refusal unless each reads and writes its target within one statement.
std::vector<Update> updatesOf(const Workshop& workshop, const LoopSite& site,
                              const Reduction& reduction);

/// The expressions within `node` that are written like `target`.
Nodes occurrencesOf(const Source& source, const Node& target, const Node& node);

/// What is left of `a[i][j]` without its subscripts.
const Node& baseOf(const Node& target);

} // namespace dp::patch
