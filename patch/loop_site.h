// A loop that OpenMP accepts, as it stands in its source.
#pragma once

#include "patch/change.h"

namespace dp::patch {

struct LoopSite {
  /// Throws a Refusal if the loop is not there, or has a form that takes no pragma.
  LoopSite(const LoopFinding& loopFinding, const Source& file);

  [[nodiscard]] const Node& body() const { return loop.children.back(); }
  [[nodiscard]] double trips() const;

  /// A mention of the variable that a finding calls so, and that the iterations share. Null if the
  /// name is only that of a variable of the loop's own; throws a Refusal if it is in doubt.
  [[nodiscard]] const Node* sharedVariable(std::string_view name) const;

  /// Whether the expression calls nothing, and names no variable that the loop declares or assigns.
  [[nodiscard]] bool isInvariant(const Node& expression) const;

  /// Adds what its header needs before it takes a pragma.
  void respellHeader(Edits& edits) const;

  const LoopFinding& finding;
  const Source& source;
  const Node& loop;
  /// These are not set for a range-based loop.
  std::int32_t counter = kNoVariable;
  const Node* start = nullptr;
  const Node* bound = nullptr; ///< Nor is this for an iterator.
};

} // namespace dp::patch
