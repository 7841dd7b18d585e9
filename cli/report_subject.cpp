#include "cli/report_subject.h"

#include "model/error.h"
#include "model/loop_place.h"
#include "reports/advice.h"
#include "reports/text.h"

#include <algorithm>
#include <filesystem>

namespace dp::cli {
namespace {

/// A function's name may hold colons too, but it never ends in a colon and a number.
bool isPlace(std::string_view name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  return last != std::string_view::npos && last + 1 < name.size() && name[last] == ':';
}

/// The findings name files from the current folder.
bool isAt(const LoopPlace& place, Location where) {
  where.file = std::filesystem::current_path() / where.file;
  return place.names(where);
}

const Region* regionAround(const Findings& findings, const LoopPlace& place) {
  const Region* best = nullptr;
  const auto looseness = [&](const Region& region) {
    return std::pair(!(region.isLoopBody && region.where.line == place.line()),
                     region.lastLine - region.where.line);
  };
  for (const Region& region : findings.regions)
    if (region.where.line <= place.line() && place.line() <= region.lastLine &&
        (best == nullptr || looseness(region) < looseness(*best)) &&
        isAt(place, {region.where.file, place.line(), region.where.column}))
      best = &region;
  return best;
}

const Region* bestRegion(const Findings& findings) {
  for (const Opportunity& opportunity : findings.ranking.opportunities)
    if (!concernsLoop(opportunity)) return &findings.regions[opportunity.subject];
  return findings.regions.empty() ? nullptr : &findings.regions.front();
}

const Region* heaviestRegionOf(const Findings& findings, const std::string& function) {
  const auto found = std::ranges::find(findings.regions, function, &Region::function);
  return found == findings.regions.end() ? nullptr : &*found;
}

} // namespace

std::vector<const LoopFinding*> loopsAt(const Findings& findings, const std::string& place) {
  if (!isPlace(place)) return {};
  const LoopPlace wanted(place);
  std::vector<const LoopFinding*> loops;
  for (const LoopFinding& loop : findings.loops)
    if (loop.where.line == wanted.line() && isAt(wanted, loop.where)) loops.push_back(&loop);
  return loops;
}

const Region& regionNamed(const Findings& findings, const std::string& name) {
  const Region* region = name.empty()    ? bestRegion(findings)
                         : isPlace(name) ? regionAround(findings, LoopPlace(name))
                                         : heaviestRegionOf(findings, name);
  if (region != nullptr) return *region;
  if (name.empty()) throw Error("the stored runs hold no region with a graph");
  throw Error("no loop or region that ran is at {}. Name one as FILE:LINE or by its function; "
              "`dp-hybrid report` lists them",
              printable(name));
}

} // namespace dp::cli
