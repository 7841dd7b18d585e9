#pragma once

#include <cstdint>
#include <string>

namespace dp {

/// What tells a stored run from the others in a list. No verdict depends on it.
struct RunOrigin {
  std::string label; ///< The user's name for it; may be empty.
  std::string host;
  std::int64_t ended = 0; ///< In seconds since 1970.
  int status = 0;         ///< The program's, as a shell would give it.
};

} // namespace dp
