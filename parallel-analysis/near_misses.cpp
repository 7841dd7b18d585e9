#include "parallel-analysis/near_misses.h"

#include "parallel-analysis/spelling.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace dp {
namespace {

constexpr double kHeavyCoverage = 0.05;
/// Fewer leave next to nothing to share out.
constexpr std::uint64_t kLeastRepeats = 3;
/// Plain variables count as one structure, since one struct could hold them all.
constexpr std::size_t kFewStructures = 16;

using Pointer = std::pair<std::string_view, std::string_view>;

Pointer pointerOf(const Holder& holder) { return {holder.function, holder.variable}; }

/// Two ends of a dependence touch the same bytes. So a pointer at one end leads into the struct
/// that the other end names, or into what that struct owns.
std::map<Pointer, std::string_view> structsBehindPointers(const LoopFinding& loop) {
  std::map<Pointer, std::string_view> structs;
  for (const Dependence& dependence : loop.dependences)
    for (const Holder* holder : {&dependence.sinkHolder, &dependence.sourceHolder})
      if (!holder->record.empty()) structs.try_emplace(pointerOf(*holder), holder->record);
  const auto follow = [&](const Holder& known, const Holder& other) {
    const auto found = structs.find(pointerOf(known));
    return found != structs.end() && !other.function.empty() &&
           structs.try_emplace(pointerOf(other), found->second).second;
  };
  for (bool grew = true; std::exchange(grew, false);)
    for (const Dependence& dependence : loop.dependences)
      grew |= follow(dependence.sourceHolder, dependence.sinkHolder) ||
              follow(dependence.sinkHolder, dependence.sourceHolder);
  return structs;
}

Remedy remedyForLibraryState(std::string_view function) {
  const auto mentions = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(
        parts, [&](std::string_view part) { return function.find(part) != std::string::npos; });
  };
  if (mentions({"rand"})) return Remedy::SeedPerTask;
  if (mentions({"put", "print", "write", "flush", "<<", "ostream"})) return Remedy::OrderedOutput;
  if (mentions({"get", "read", "scan", "eof", ">>", "istream"})) return Remedy::ReadAhead;
  return Remedy::CopyState;
}

class Grouper {
public:
  explicit Grouper(const LoopFinding& loop) : loop_(loop), structs_(structsBehindPointers(loop)) {}

  std::vector<BlockerGroup> group() {
    for (const Dependence& dependence : loop_.dependences)
      if (dependence.kind == DependenceKind::Raw && libraryCallAt(dependence.source) != nullptr &&
          libraryCallAt(dependence.sink) != nullptr)
        states_.insert(dependence.variable);
    for (const Dependence& dependence : loop_.dependences) add(dependence);
    for (const Obstacle& obstacle : loop_.obstacles)
      if (obstacle.kind < ObstacleKind::HiddenState)
        add({}, false, obstacle.subject, Remedy::CountedLoop);
    std::vector<BlockerGroup> groups;
    for (auto& [key, group] : groups_) groups.push_back(std::move(group));
    std::ranges::stable_sort(groups, std::greater(),
                             [](const BlockerGroup& group) { return group.variables.size(); });
    return groups;
  }

private:
  /// The call there of a library function that keeps state, or null.
  [[nodiscard]] const Obstacle* libraryCallAt(const Location& place) const {
    const auto found = std::ranges::find_if(loop_.obstacles, [&](const Obstacle& obstacle) {
      return obstacle.kind == ObstacleKind::HiddenState && obstacle.where == place;
    });
    return found != loop_.obstacles.end() ? &*found : nullptr;
  }

  void add(const Dependence& dependence) {
    const Obstacle* call = libraryCallAt(dependence.sink);
    if (call != nullptr && states_.contains(dependence.variable))
      return add(dependence.variable, false, call->subject, remedyForLibraryState(call->subject));
    Remedy remedy = Remedy::Privatise;
    if (dependence.kind == DependenceKind::Raw)
      remedy = dependence.sourceHolder.updates && dependence.sinkHolder.updates ? Remedy::Reduce
                                                                                : Remedy::CopyState;
    const Holder& sink = dependence.sinkHolder;
    // The pointer has turned out to lead into a variable.
    if (const std::string_view root = rootOf(dependence.variable); root != sink.variable)
      return add(root, false, dependence.variable, remedy);
    if (const auto found = structs_.find(pointerOf(sink)); found != structs_.end())
      return add(sink.record.empty() ? found->second : sink.record, true, dependence.variable,
                 remedy);
    // A name of its own says more than a pointer's.
    const bool named = !sink.function.empty() && dependence.sourceHolder.function.empty();
    add(named ? dependence.sourceHolder.variable : sink.variable, false, dependence.variable,
        remedy);
  }

  /// A group needs the strongest of its members' remedies.
  void add(std::string_view name, bool isStruct, const std::string& variable, Remedy remedy) {
    const auto [entry, isNew] = groups_.try_emplace({isStruct, name});
    BlockerGroup& group = entry->second;
    if (isNew) group = {std::string(name), isStruct, {}, remedy};
    const bool isStream =
        group.remedy == Remedy::OrderedOutput || group.remedy == Remedy::ReadAhead;
    if (!isStream) group.remedy = std::max(group.remedy, remedy);
    if (!variable.empty() && std::ranges::count(group.variables, variable) == 0)
      group.variables.push_back(variable);
  }

  const LoopFinding& loop_;
  std::map<Pointer, std::string_view> structs_;
  std::set<std::string_view> states_; ///< What only library functions pass on to each other.
  std::map<std::pair<bool, std::string_view>, BlockerGroup> groups_;
};

/// A short iteration that is computed from the one before has nothing else to it.
bool isPlainRecurrence(const LoopFinding& loop, const std::vector<BlockerGroup>& groups) {
  constexpr std::uint64_t kShortIteration = 100;
  return loop.instructions < kShortIteration * loop.iterations &&
         std::ranges::any_of(
             groups,
             [](const BlockerGroup& group) {
               return group.remedy == Remedy::CopyState && !group.isStruct;
             });
}

} // namespace

std::vector<NearMiss> findNearMisses(const std::vector<LoopFinding>& loops) {
  std::vector<NearMiss> misses;
  for (std::size_t index = 0; index < loops.size(); ++index) {
    const LoopFinding& loop = loops[index];
    if (loop.coverage < kHeavyCoverage || loop.dependences.empty() ||
        loop.iterations < loop.invocations + kLeastRepeats || loop.verdict == Verdict::Unknown)
      continue;
    std::vector<BlockerGroup> groups = Grouper(loop).group();
    if (std::cmp_greater(std::ranges::count_if(groups, &BlockerGroup::isStruct), kFewStructures))
      continue;
    if (isPlainRecurrence(loop, groups)) continue;
    const bool restructures =
        std::ranges::count(groups, Remedy::CopyState, &BlockerGroup::remedy) > 0;
    misses.push_back({index, std::move(groups), restructures ? Effort::High : Effort::Medium});
  }
  std::ranges::stable_sort(misses, std::greater(),
                           [&](const NearMiss& miss) { return loops[miss.loop].coverage; });
  return misses;
}

} // namespace dp
