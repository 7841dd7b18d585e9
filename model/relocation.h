// The same project may be built in different folders, and runs name files by full path.
#pragma once

#include "model/profile.h"

namespace dp {

/// The run as it would be had the project's folder been `to`, and not `from`.
Run relocated(const Run& run, const std::string& from, const std::string& to);

} // namespace dp
