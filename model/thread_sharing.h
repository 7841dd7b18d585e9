#pragma once

#include "model/terms.h"

namespace dp {

/// One thread touched bytes at `source`, and another thread of the same process then touched them
/// at `sink`. No loop carries this, so it is no part of any verdict; and it is not a data race,
/// unless nothing ordered the two. Locations have no column, and an empty file in library code.
struct ThreadSharing {
  std::string variable; ///< As the sink spells it.
  DependenceKind kind{};
  Location source;
  Location sink;

  auto operator<=>(const ThreadSharing&) const = default;
};

} // namespace dp
