// Units that no path joins may run side by side, with a barrier where their paths meet. The Foata
// normal form makes stages of that: each unit goes in the first stage after all that it waits for.
#include "parallel-analysis/task_rules.h"

#include "parallel-analysis/pipeline_rules.h"
#include "parallel-analysis/unit_rules.h"

#include <algorithm>
#include <map>

namespace dp {
namespace {

using Stages = std::vector<std::vector<std::size_t>>;

/// Below this many instructions a task is not worth its making.
constexpr double kTaskGrain = 20'000;
/// Enough tasks to keep 16 cores busy, however uneven they are.
constexpr std::uint64_t kEnoughTasks = 256;

class RegionJudge {
public:
  RegionJudge(const RegionProfile& profile, std::uint64_t programInstructions, double forkJoin)
      : forkJoin_(forkJoin), statements_(profile), graph_(statements_.graph()),
        merged_(formUnits(statements_, graph_)), unitOf_(statements_.size()),
        region_{.where = profile.where,
                .function = profile.function,
                .isLoopBody = profile.isLoopBody,
                .instructions = statements_.whole().instructions,
                .coverage = std::min(1.0, work() / static_cast<double>(programInstructions))} {}

  Region judge(const LoopFinding* loop) {
    for (const LevelCounts& level : counts().byLevel) region_.activations += level.activations;
    addUnits();
    addEdges(loop);
    markCriticalPath();
    chooseStages();
    addRenamings();
    predict();
    if (loop != nullptr) region_.pipeline = pipelineOf(statements_, graph_, *loop, forkJoin_);
    return std::move(region_);
  }

private:
  [[nodiscard]] const RegionCounts& counts() const { return statements_.region.counts; }
  [[nodiscard]] double work() const {
    return static_cast<double>(statements_.whole().instructions);
  }
  [[nodiscard]] bool isTask(std::size_t unit) const {
    return region_.units[unit].kind != UnitKind::Control;
  }

  void addUnits() {
    for (const MergedUnit& merged : merged_) {
      Unit& unit = region_.units.emplace_back(Unit{.kind = merged.kind});
      for (const std::uint32_t at : merged.statements) {
        unitOf_[at] = region_.units.size() - 1;
        statements_.addLines(at, unit.lines);
        if (unit.callee.empty()) unit.callee = statements_.facts(at).callee;
        unit.share += statements_.share(at);
        unit.heavy |= statements_.isHeavy(at);
        unit.barrier = statements_.barrier(at);
      }
      region_.lastLine = std::max(region_.lastLine, unit.lines.back());
    }
  }

  void addEdges(const LoopFinding* loop) {
    std::map<std::tuple<bool, std::size_t, std::size_t>, UnitEdge> edges;
    const auto add = [&](const StatementEdge& edge) {
      const UnitEdge lifted{unitOf_[edge.from], unitOf_[edge.to], edge.kind, edge.carried};
      if (lifted.from == lifted.to && !edge.carried) return;
      UnitEdge& known =
          edges.try_emplace({edge.carried, lifted.to, lifted.from}, lifted).first->second;
      known.kind = std::min(known.kind, edge.kind);
      if (!edge.variable.empty() && std::ranges::count(known.variables, edge.variable) == 0)
        known.variables.push_back(edge.variable);
    };
    for (const auto edge : boost::make_iterator_range(boost::edges(graph_))) add(graph_[edge]);
    for (const StatementEdge& edge : statements_.region.edges)
      if (loop != nullptr && carriesFlow(edge, *loop)) add(edge);
    for (auto& [key, edge] : edges) region_.edges.push_back(std::move(edge));
  }

  /// Calls `visit(from, to)` for the edges between tasks, those into earlier units first.
  template <typename Visit> void forEachWait(Visit visit) const {
    for (const UnitEdge& edge : region_.edges)
      if (!edge.carried && isTask(edge.from) && isTask(edge.to)) visit(edge.from, edge.to);
  }

  void markCriticalPath() {
    std::vector<Unit>& units = region_.units;
    std::vector<double> finish;
    for (const Unit& unit : units) finish.push_back(unit.share);
    std::vector<std::optional<std::size_t>> previous(units.size());
    forEachWait([&](std::size_t from, std::size_t to) {
      if (finish[from] + units[to].share <= finish[to]) return;
      finish[to] = finish[from] + units[to].share;
      previous[to] = from;
    });
    const auto last = std::ranges::max_element(finish);
    for (std::optional<std::size_t> unit = last - finish.begin(); unit; unit = previous[*unit])
      units[*unit].critical = true;
    // Where the heavy statement changes from run to run, the sums would flatter the region.
    const double longest = static_cast<double>(counts().longestStatements) / work();
    region_.selfParallelism = 1 / std::clamp(std::max(*last, longest), 1 / work(), 1.0);
  }

  /// With `heavyApart`, light units get stages of their own between those of the heavy ones. Then
  /// a light unit before one heavy unit does not put it a stage behind another.
  [[nodiscard]] Stages stagesOf(bool heavyApart) const {
    constexpr std::size_t kAfterAllLight = SIZE_MAX;
    using Rank = std::pair<std::size_t, std::size_t>;
    std::vector<Rank> ranks;
    for (const Unit& unit : region_.units)
      ranks.emplace_back(0, heavyApart && unit.heavy ? kAfterAllLight : 0);
    forEachWait([&](std::size_t from, std::size_t to) {
      const auto [round, step] = ranks[from];
      Rank next = step == kAfterAllLight ? Rank(round + 1, 0) : Rank(round, step + 1);
      if (ranks[to].second == kAfterAllLight) next.second = kAfterAllLight;
      ranks[to] = std::max(ranks[to], next);
    });
    std::map<Rank, std::vector<std::size_t>> byRank;
    for (std::size_t unit = 0; unit < ranks.size(); ++unit)
      if (isTask(unit)) byRank[ranks[unit]].push_back(unit);
    Stages stages;
    for (auto& [rank, units] : byRank) stages.push_back(std::move(units));
    return stages;
  }

  /// How long the stages take with a core for each heavy unit. The light ones run in turn.
  template <typename Length>
  [[nodiscard]] double timeOf(const Stages& stages, Length length) const {
    double time = 0;
    for (const std::vector<std::size_t>& stage : stages) {
      double longest = 0;
      for (const std::size_t unit : stage) {
        if (region_.units[unit].heavy)
          longest = std::max(longest, length(unit));
        else
          time += length(unit);
      }
      time += longest;
    }
    return time;
  }

  [[nodiscard]] double shareOf(const Stages& stages) const {
    return timeOf(stages, [&](std::size_t unit) { return region_.units[unit].share; });
  }

  void chooseStages() {
    constexpr double kNoticeable = 0.01;
    region_.stages = stagesOf(false);
    if (Stages apart = stagesOf(true); shareOf(apart) < shareOf(region_.stages) - kNoticeable)
      region_.stages = std::move(apart);
  }

  void addRenamings() {
    std::vector<std::size_t> stageOf(merged_.size());
    for (std::size_t stage = 0; stage < region_.stages.size(); ++stage)
      for (const std::size_t unit : region_.stages[stage]) stageOf[unit] = stage;
    std::set<std::string_view> handedOn;
    for (const UnitEdge& edge : region_.edges)
      handedOn.insert(edge.variables.begin(), edge.variables.end());

    std::set<std::string> privates;
    std::set<std::pair<std::size_t, std::string_view>> renamed;
    for (const StatementEdge& edge : statements_.region.edges) {
      const std::size_t from = unitOf_[edge.from];
      const std::size_t to = unitOf_[edge.to];
      if (edge.carried || from == to || !isTask(from) || !isTask(to) || stageOf[from] < stageOf[to])
        continue;
      if (edge.scalar && !handedOn.contains(edge.variable))
        privates.insert(edge.variable);
      else if (renamed.emplace(to, edge.variable).second)
        region_.renamings.push_back({edge.variable, edge.kind, from, to});
    }
    region_.privates = {privates.begin(), privates.end()};
  }

  template <typename Counts> [[nodiscard]] std::size_t forksOf(Counts isBranch) const {
    return std::ranges::count_if(region_.stages, [&](const std::vector<std::size_t>& stage) {
      return std::ranges::count_if(stage, isBranch) > 1;
    });
  }

  [[nodiscard]] bool recurses(std::size_t unit) const {
    return std::ranges::any_of(merged_[unit].statements,
                               [&](std::uint32_t at) { return statements_.counts(at).recurses(); });
  }

  /// Takes the longest run of each statement at each level, so no real chain is longer.
  [[nodiscard]] double spanOfOneRun() const {
    double below = work();
    for (std::size_t level = counts().byLevel.size(); level-- > 0;) {
      below = timeOf(region_.stages, [&](std::size_t unit) {
        double length = 0;
        for (const std::uint32_t at : merged_[unit].statements) {
          const std::vector<StatementExtremes>& byLevel = statements_.counts(at).byLevel;
          if (level >= byLevel.size()) continue;
          const auto [longest, longestOwn, mostCalls] = byLevel[level];
          length +=
              std::min(static_cast<double>(longest),
                       static_cast<double>(longestOwn) + static_cast<double>(mostCalls) * below);
        }
        return length;
      });
    }
    return below;
  }

  [[nodiscard]] Recursion recursion() const {
    const std::vector<LevelCounts>& levels = counts().byLevel;
    const std::uint64_t runs = levels.front().activations;
    const auto cutOff = std::ranges::find_if(levels, [&](const LevelCounts& level) {
      return static_cast<double>(level.instructions) <
                 kTaskGrain * static_cast<double>(level.activations) ||
             level.activations >= kEnoughTasks * runs;
    });
    return {work(), std::clamp(spanOfOneRun() * static_cast<double>(runs), 1.0, work()),
            static_cast<std::uint32_t>(levels.size()),
            static_cast<std::uint32_t>(cutOff - levels.begin())};
  }

  void predict() {
    const auto isHeavy = [&](std::size_t unit) { return region_.units[unit].heavy; };
    const auto runs = static_cast<double>(statements_.whole().activations);
    auto forks = static_cast<double>(forksOf(isHeavy));
    if (forks == 0) return;
    double time = work() * std::max(shareOf(region_.stages), 1 / region_.selfParallelism);
    if (forksOf([&](std::size_t unit) { return isHeavy(unit) && recurses(unit); }) > 0) {
      const Recursion& found = region_.recursion.emplace(recursion());
      // Below the cut-off the calls run in turn.
      const std::vector<LevelCounts>& levels = counts().byLevel;
      const LevelCounts& leaves =
          levels[std::min<std::size_t>(found.cutOffDepth, levels.size() - 1)];
      time = std::min(time, found.span + runs * static_cast<double>(leaves.instructions) /
                                             static_cast<double>(leaves.activations));
      forks *= std::max(1U, found.cutOffDepth);
    }
    region_.speedUp = std::max(1.0, work() / (time + forks * runs * forkJoin_));
    region_.trivial = region_.speedUp < kLeastSpeedUp;
  }

  double forkJoin_;
  Statements statements_;
  CuGraph graph_;
  std::vector<MergedUnit> merged_;
  std::vector<std::size_t> unitOf_;
  Region region_;
};

const LoopFinding* loopOf(const RegionProfile& region, const Profile& profile,
                          const std::vector<LoopFinding>& loops) {
  const auto placeOf = [](const auto& subject) { return std::tie(subject.where, subject.ordinal); };
  const auto loop = std::ranges::lower_bound(profile.loops, placeOf(region), {}, placeOf);
  return region.isLoopBody && loop != profile.loops.end() && placeOf(*loop) == placeOf(region)
             ? &loops[loop - profile.loops.begin()]
             : nullptr;
}

} // namespace

std::vector<Region> judgeRegions(const Profile& profile, const std::vector<LoopFinding>& loops,
                                 double forkJoin) {
  std::vector<Region> regions;
  for (const RegionProfile& region : profile.regions)
    if (!region.counts.abandoned && region.counts.byLevel.front().instructions > 0)
      regions.push_back(RegionJudge(region, profile.instructions, forkJoin)
                            .judge(loopOf(region, profile, loops)));
  std::ranges::stable_sort(regions, std::greater(), &Region::instructions);
  return regions;
}

} // namespace dp
