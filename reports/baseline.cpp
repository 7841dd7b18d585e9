#include "reports/baseline.h"

#include "model/error.h"
#include "reports/json.h"
#include "reports/phrases.h"
#include "reports/sketch.h"
#include "reports/terminal.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace dp {
namespace {

/// What the loops of both reports have.
struct KnownLoop {
  Location where;
  std::string function;
  std::string sketch;
  std::string verdict;
  std::size_t ordinal = 0; ///< Among its function's loops, in the order of the source.
};

std::vector<KnownLoop> numbered(std::vector<KnownLoop> loops) {
  std::multimap<Location, KnownLoop*> byPlace;
  for (KnownLoop& loop : loops) byPlace.emplace(loop.where, &loop);
  std::map<std::pair<std::string, std::string>, std::size_t> counts;
  for (const auto& [where, loop] : byPlace) loop->ordinal = counts[{where.file, loop->function}]++;
  return loops;
}

std::vector<KnownLoop> baselineLoops(std::string_view baseline, std::string_view name) try {
  const auto report = nlohmann::json::parse(baseline);
  if (report.at("format") != kJsonFormat)
    throw Error("{} has format {}, and this release reads format {}", printable(name),
                printable(report["format"].dump()), kJsonFormat);
  std::vector<KnownLoop> loops;
  for (const auto& loop : report.at("loops").get_ref<const nlohmann::json::array_t&>())
    loops.push_back({{loop.at("file"), loop.at("line"), loop.at("column")},
                     loop.at("function"),
                     loop.at("sketch"),
                     loop.at("verdict")});
  return numbered(std::move(loops));
} catch (const nlohmann::json::exception& fault) {
  throw Error("{} is not a JSON report ({}). Write one with `dp-hybrid report --format json -o {}`",
              printable(name), printable(fault.what()), printable(name));
}

std::vector<KnownLoop> currentLoops(const Findings& findings) {
  SourceLines sources(findings);
  std::vector<KnownLoop> loops;
  for (const LoopFinding& loop : findings.loops)
    loops.push_back(
        {loop.where, loop.function, sketchOf(loop, sources), std::string(nameOf(loop.verdict))});
  return numbered(std::move(loops));
}

/// How well two loops match, or nothing. The further a loop has moved, the more of its text must
/// be the same.
std::optional<double> matchOf(const KnownLoop& before, const KnownLoop& now) {
  const bool sameFunction = before.function == now.function;
  const bool sameFile = before.where.file == now.where.file;
  if (!sameFunction && !sameFile && (now.sketch.empty() || before.sketch != now.sketch))
    return std::nullopt;
  const double alike = likeness(before.sketch, now.sketch);
  if (!(sameFunction && sameFile) && alike < 0.5) return std::nullopt;
  const double shift =
      std::abs(static_cast<double>(before.ordinal) - static_cast<double>(now.ordinal));
  const bool comparable = !before.sketch.empty() && !now.sketch.empty();
  if (comparable ? alike == 0 : shift > 0) return std::nullopt;
  return alike + (sameFunction ? 0.5 : 0) + (sameFile ? 0.1 : 0) + (0.01 / (1 + shift));
}

/// For each loop of `before`, its index in `now`. The best matches choose first.
std::vector<std::optional<std::size_t>> pairLoops(const std::vector<KnownLoop>& before,
                                                  const std::vector<KnownLoop>& now) {
  std::vector<std::tuple<double, std::size_t, std::size_t>> matches;
  for (std::size_t old = 0; old < before.size(); ++old)
    for (std::size_t current = 0; current < now.size(); ++current)
      if (const auto score = matchOf(before[old], now[current]))
        matches.emplace_back(-*score, old, current);
  std::ranges::sort(matches);
  std::vector<std::optional<std::size_t>> partners(before.size());
  std::vector<bool> taken(now.size());
  for (const auto& [score, old, current] : matches) {
    if (partners[old] || taken[current]) continue;
    partners[old] = current;
    taken[current] = true;
  }
  return partners;
}

} // namespace

BaselineCheck checkAgainst(std::string_view baseline, std::string_view name,
                           const Findings& findings, TextStyle style) {
  const std::vector<KnownLoop> before = baselineLoops(baseline, name);
  const auto partners = pairLoops(before, currentLoops(findings));
  std::string text;
  std::size_t kept = 0;
  std::size_t lost = 0;
  std::size_t absent = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    const KnownLoop& old = before[index];
    if (old.verdict != nameOf(Verdict::Parallel) && old.verdict != nameOf(Verdict::Reduction))
      continue;
    if (!partners[index]) {
      ++absent;
      text += message(style, old.where, Ink::Yellow, "warning",
                      fmt::format("the baseline's {} loop in `{}` is gone, or did not run",
                                  old.verdict, old.function));
    } else if (const LoopFinding& loop = findings.loops[*partners[index]];
               runsInParallel(loop.verdict)) {
      ++kept;
    } else {
      ++lost;
      text += message(style, loop.where, Ink::Red, "error",
                      fmt::format("this loop was {} in the baseline, at {}, and is now {}",
                                  old.verdict, place(old.where), nameOf(loop.verdict)));
      text += renderLoop(findings, loop, style) + "\n";
    }
  }
  text += fmt::format("Of the {} in {}: {} still parallel, {} no longer, {} not found.\n",
                      counted(kept + lost + absent, "parallel loop"), printable(name), kept, lost,
                      absent);
  return {std::move(text), lost == 0};
}

} // namespace dp
