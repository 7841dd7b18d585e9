#pragma once

namespace dp {

/// As a compile unit's flags, this tells the plugin that the user asked for no debug information.
inline constexpr const char* kUnwantedDebugInfo = "dp-hybrid-only";

} // namespace dp
