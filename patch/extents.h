#pragma once

#include "patch/source.h"

#include <set>

namespace dp::patch {

/// How many elements an array or a pointer leads to.
struct Extent {
  std::string count; ///< As an expression, which stays right when the program's sizes change.
  std::uint64_t bytes = 0;
  /// The variables through which the storage comes, or that it is.
  std::set<std::int32_t> holders;
  std::string divisor; ///< Set if the count is one of bytes.

  [[nodiscard]] std::string text() const {
    return divisor.empty() ? count : count + " / " + divisor;
  }
  /// Not if a variable of the function hides a name in the count.
  [[nodiscard]] bool holdsIn(const Node& function) const;
};

/// Known for a pointer that only ever holds one `malloc` or `calloc` of a constant size, and for a
/// parameter that every call gives such a pointer or an array.
std::optional<Extent> extentOf(const Source& source, std::int32_t pointer);

/// Without its parentheses and casts.
const Node& withoutCasts(const Node& node);

} // namespace dp::patch
