// A loop's data dependence graph (DDG), in the form that the oracle and the compiler share.
#pragma once

#include "model/terms.h"

#include <tuple>
#include <vector>

namespace dp {

/// A node is all that the loop's own function does at one place in the source: a load, a store,
/// both of them, or a call with all that it leads to. The source runs in the earlier iteration.
struct DdgEdge {
  Location source;
  Location sink;
  DependenceKind kind{};

  auto fields() { return std::tie(source, sink, kind); }
  auto operator<=>(const DdgEdge&) const = default;
};

/// Sorted, with each edge once.
using Ddg = std::vector<DdgEdge>;

/// Unless both only read.
constexpr DependenceKind kindBetween(bool sourceWrites, bool sinkWrites) {
  if (!sourceWrites) return DependenceKind::War;
  return sinkWrites ? DependenceKind::Waw : DependenceKind::Raw;
}

/// While this names a folder, the plugin keeps each module's bitcode there.
inline constexpr const char* kBitcodeVariable = "DP_HYBRID_BITCODE";
/// In that bitcode, it marks the last instruction of each source loop's header with the loop's
/// index.
inline constexpr const char* kLoopMetadata = "dp.loop";

inline std::string bitcodeName(std::uint64_t fingerprint) {
  return std::to_string(fingerprint) + ".bc";
}

} // namespace dp
