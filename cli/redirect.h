#pragma once

namespace dp::cli {

/// During `dp-hybrid build`, this variable names the folder of shims.
inline constexpr const char* kShimsVariable = "DP_HYBRID_SHIMS";

} // namespace dp::cli
