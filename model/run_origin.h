#pragma once

#include <cstdint>
#include <string>

namespace dp {

/// What tells a stored run from the others in a list, or serves to repeat it. No verdict depends on
/// it.
struct RunOrigin {
  std::string label; ///< The user's name for it; may be empty.
  std::string host;
  std::int64_t ended = 0; ///< In seconds since 1970.
  int status = 0;         ///< The program's, as a shell would give it.
  std::string input;      ///< The file that was its stdin; empty if that cannot be read again.
  std::string focus;      ///< The loops and functions that were profiled; empty if all were.
};

} // namespace dp
