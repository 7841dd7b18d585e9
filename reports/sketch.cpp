#include "reports/sketch.h"

#include "model/files.h"
#include "reports/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace dp {
namespace {

constexpr std::size_t kSketchSize = 32;
constexpr std::size_t kHashDigits = 6;
constexpr std::size_t kTokensPerRun = 3;
/// The head of a long loop tells it from others well enough.
constexpr std::uint32_t kMostSketchedLines = 200;

} // namespace

std::string sketchOf(const LoopFinding& loop, SourceLines& sources) {
  const std::string text = textOf(loop, sources, kMostSketchedLines);
  std::vector<std::string_view> tokens = tokensOf(text);
  std::erase_if(tokens, [](std::string_view token) { return token == "{" || token == "}"; });
  std::set<std::uint64_t> hashes;
  for (auto run = tokens.begin(); tokens.end() - run >= std::ptrdiff_t{kTokensPerRun}; ++run) {
    hashes.insert(contentHash(fmt::to_string(fmt::join(run, run + kTokensPerRun, " "))) >>
                  (64 - (4 * kHashDigits)));
    if (hashes.size() > kSketchSize) hashes.erase(std::prev(hashes.end()));
  }
  return fmt::format("{:0{}x}", fmt::join(hashes, ""), kHashDigits);
}

double likeness(std::string_view firstSketch, std::string_view secondSketch) {
  // The smallest hashes of the union are a fair sample of it.
  std::size_t sampled = 0;
  std::size_t shared = 0;
  for (; sampled < kSketchSize && !(firstSketch.empty() && secondSketch.empty()); ++sampled) {
    const std::string_view first = firstSketch.substr(0, kHashDigits);
    const std::string_view second = secondSketch.substr(0, kHashDigits);
    if (first == second) ++shared;
    if (second.empty() || (!first.empty() && first <= second))
      firstSketch.remove_prefix(first.size());
    if (first.empty() || (!second.empty() && second <= first))
      secondSketch.remove_prefix(second.size());
  }
  return sampled == 0 ? 0 : static_cast<double>(shared) / static_cast<double>(sampled);
}

} // namespace dp
