// One invocation at a time, the entries become intervals of addresses. Those that overlap in a
// chain form a cluster. Within it each side (a node's reads, or its writes) has an interval tree,
// and Dynamic-GCD settles the overlaps of two sides, until both directions of the edge are known.
#include "speculation/oracle.h"

#include "speculation/interval_tree.h"
#include "speculation/iteration_map.h"

namespace dp {
namespace {

struct Entry {
  Strided row;
  std::uint32_t side = 0;
  std::uint32_t instruction = 0;
  std::uint64_t firstExecution = 0;
  /// With a stride of 0, these are all that matters of when it ran.
  std::uint64_t firstIteration = 0;
  std::uint64_t lastIteration = 0;

  [[nodiscard]] std::uint64_t low() const { return row.low(); }
  [[nodiscard]] std::uint64_t end() const { return row.end(); }
};

class Oracle {
public:
  explicit Oracle(const LoopTrace& trace)
      : trace_(trace), summaries_(summarisePatterns(trace)), maps_(trace.instructions.size()) {
    std::map<std::pair<Location, bool>, std::uint32_t> known;
    for (const TracedInstruction& instruction : trace.instructions) {
      const auto [side, isNew] =
          known.try_emplace({instruction.node, instruction.writes}, sides_.size());
      if (isNew) sides_.push_back(&instruction);
      sideOf_.push_back(side->second);
      readers_.emplace_back(instruction.addresses);
    }
    follows_.resize(sides_.size() * sides_.size());
  }

  Ddg run() {
    const std::vector<IterationRun>& runs = trace_.control.runs;
    for (auto begin = runs.begin(), end = begin; begin != runs.end(); begin = end) {
      end = std::ranges::find(begin + 1, runs.end(), true, &IterationRun::opensInvocation);
      gather({begin, end});
      dropRepeats();
      forEachCluster();
    }
    Ddg edges;
    for (std::uint32_t source = 0; source < sides_.size(); ++source)
      for (std::uint32_t sink = 0; sink < sides_.size(); ++sink)
        if (follows(source, sink))
          edges.push_back({sides_[source]->node, sides_[sink]->node,
                           kindBetween(sides_[source]->writes, sides_[sink]->writes)});
    std::ranges::sort(edges);
    return edges;
  }

private:
  std::vector<bool>::reference follows(std::uint32_t source, std::uint32_t sink) {
    return follows_[source * sides_.size() + sink];
  }

  void gather(std::span<const IterationRun> invocation) {
    for (const std::uint32_t instruction : active_) maps_[instruction].clear();
    active_.clear();
    std::uint64_t iteration = 0;
    for (const IterationRun& run : invocation) {
      for (const auto& [instruction, each] : summaries_[run.pattern].executions) {
        if (trace_.instructions[instruction].inRegister) continue;
        if (maps_[instruction].executions() == 0) active_.push_back(instruction);
        maps_[instruction].add(iteration, run.iterations, each);
      }
      iteration += run.iterations;
    }
    entries_.clear();
    for (const std::uint32_t instruction : active_) {
      const std::uint64_t executions = maps_[instruction].executions();
      for (std::uint64_t done = 0; done < executions;) {
        const Strided row = readers_[instruction].take(executions - done);
        if (row.width > 0) addEntries(instruction, row, done);
        done += row.count;
      }
    }
  }

  /// A short row of scattered addresses would overlap nearly all others, and a wide one has many
  /// gaps to solve for. Both are quicker access by access.
  void addEntries(std::uint32_t instruction, const Strided& row, std::uint64_t firstExecution) {
    constexpr std::uint64_t kShortRow = 3;
    constexpr std::uint64_t kWideAccess = 256;
    const IterationMap& map = maps_[instruction];
    const auto add = [&](const Strided& part, std::uint64_t first, std::uint64_t count) {
      entries_.push_back({part, sideOf_[instruction], part.stride == 0 ? 0 : instruction, first,
                          map.iterationOf(first), map.iterationOf(first + count - 1)});
    };
    if (row.stride == 0)
      add({row.base, 0, 1, row.width}, firstExecution, row.count);
    else if (row.count > kShortRow && row.width < kWideAccess)
      add(row, firstExecution, row.count);
    else
      for (std::uint64_t index = 0; index < row.count; ++index)
        add({row.at(index), 0, 1, row.width}, firstExecution + index, 1);
  }

  /// Of entries with the same addresses, the first and the last show every order that any does.
  void dropRepeats() {
    const auto identity = [](const Entry& entry) {
      return std::tuple(entry.low(), entry.side, entry.instruction, entry.row);
    };
    std::ranges::stable_sort(entries_, {}, identity);
    auto kept = entries_.begin();
    for (auto begin = entries_.begin(), end = begin; begin != entries_.end(); begin = end) {
      Entry first = *begin;
      for (; end != entries_.end() && identity(*end) == identity(first); ++end) {
        if (first.row.stride != 0) continue;
        first.firstIteration = std::min(first.firstIteration, end->firstIteration);
        first.lastIteration = std::max(first.lastIteration, end->lastIteration);
      }
      const Entry last = end[-1];
      *kept++ = first;
      if (first.row.stride != 0 && end - begin > 1) *kept++ = last;
    }
    entries_.erase(kept, entries_.end());
  }

  void forEachCluster() {
    for (auto begin = entries_.begin(), end = begin; begin != entries_.end(); begin = end) {
      std::uint64_t reach = begin->end();
      std::uint64_t lastIteration = 0;
      std::uint64_t firstIteration = begin->firstIteration;
      bool writes = false;
      for (; end != entries_.end() && end->low() < reach; ++end) {
        reach = std::max(reach, end->end());
        firstIteration = std::min(firstIteration, end->firstIteration);
        lastIteration = std::max(lastIteration, end->lastIteration);
        writes |= sides_[end->side]->writes;
      }
      if (writes && firstIteration < lastIteration) searchCluster({begin, end});
    }
  }

  void searchCluster(std::span<Entry> cluster) {
    std::ranges::stable_sort(cluster, {}, &Entry::side);
    std::vector<IntervalTree<Entry>> trees;
    for (auto begin = cluster.begin(), end = begin; begin != cluster.end(); begin = end) {
      end = std::ranges::upper_bound(begin, cluster.end(), begin->side, {}, &Entry::side);
      trees.emplace_back(std::span(begin, end));
    }
    std::ranges::sort(trees, {}, [](const auto& tree) { return tree.items().size(); });
    for (auto few = trees.begin(); few != trees.end(); ++few)
      for (auto many = few; many != trees.end(); ++many) searchPair(few->items(), *many);
  }

  void searchPair(std::span<const Entry> probes, const IntervalTree<Entry>& tree) {
    const std::uint32_t a = probes.front().side;
    const std::uint32_t b = tree.items().front().side;
    if (!sides_[a]->writes && !sides_[b]->writes) return;
    IterationMap::Orders orders{follows(a, b), follows(b, a)};
    const auto open = [&] { return !orders.aFirst || !orders.bFirst; };
    for (auto probe = probes.begin(); probe != probes.end() && open(); ++probe) {
      tree.forEachOverlap(*probe, [&](const Entry& other) {
        if ((!orders.aFirst && probe->firstIteration < other.lastIteration) ||
            (!orders.bFirst && other.firstIteration < probe->lastIteration))
          compare(*probe, other, orders);
        return open();
      });
    }
    if (orders.aFirst) follows(a, b) = true;
    if (orders.bFirst) follows(b, a) = true;
  }

  void compare(const Entry& a, const Entry& b, IterationMap::Orders& orders) const {
    dynamicGcd(a.row, b.row, [&](Conflicts conflicts) {
      conflicts.a.first += a.firstExecution;
      conflicts.b.first += b.firstExecution;
      if (conflicts.paired) {
        IterationMap::compare(maps_[a.instruction], maps_[b.instruction], conflicts, orders);
      } else {
        const auto [firstOfA, lastOfA] = iterationsOf(a, conflicts.a);
        const auto [firstOfB, lastOfB] = iterationsOf(b, conflicts.b);
        orders.aFirst |= firstOfA < lastOfB;
        orders.bFirst |= firstOfB < lastOfA;
      }
      return !orders.aFirst || !orders.bFirst;
    });
  }

  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t>
  iterationsOf(const Entry& entry, const Progression& executions) const {
    if (entry.row.stride == 0) return {entry.firstIteration, entry.lastIteration};
    const IterationMap& map = maps_[entry.instruction];
    return {map.iterationOf(executions.first), map.iterationOf(executions.last())};
  }

  const LoopTrace& trace_;
  std::vector<PatternSummary> summaries_;
  std::vector<const TracedInstruction*> sides_; ///< An instruction of each.
  std::vector<bool> follows_;
  // By instruction.
  std::vector<std::uint32_t> sideOf_;
  std::vector<StrideReader> readers_;
  std::vector<IterationMap> maps_;
  // Of the current invocation.
  std::vector<std::uint32_t> active_;
  std::vector<Entry> entries_;
};

} // namespace

Ddg oracleDdg(const LoopTrace& trace) { return Oracle(trace).run(); }

} // namespace dp
