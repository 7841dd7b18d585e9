#include "speculation/models.h"

#include <algorithm>
#include <numeric>

namespace dp {
namespace {

/// When an iteration reaches each of its offsets.
class Timeline {
public:
  struct Wait {
    double offset;
    double until;
    double cost = 0;
  };

  /// `waits` are in the order of their offsets. `pace` is the time for one instruction.
  void run(double start, double pace, std::span<const Wait> waits) {
    start_ = start;
    pace_ = pace;
    delays_.clear();
    double origin = start;
    for (const Wait& wait : waits) {
      const double later = std::max(origin, wait.until - wait.offset * pace) + wait.cost;
      if (later > origin) delays_.push_back({wait.offset, origin = later});
    }
  }

  /// After any wait at that offset.
  [[nodiscard]] double at(double offset) const {
    const auto next = std::ranges::upper_bound(delays_, offset, {}, &Delay::offset);
    return (next == delays_.begin() ? start_ : next[-1].origin) + offset * pace_;
  }
  [[nodiscard]] double start() const { return start_; }

private:
  /// From `offset` on, the iteration runs as if it had started at `origin` and never waited.
  struct Delay {
    double offset;
    double origin;
  };

  double start_ = 0;
  double pace_ = 1;
  std::vector<Delay> delays_;
};

/// Those of the iterations that a flow or a core can reach back to.
class RecentTimelines {
public:
  Timeline& operator[](std::uint32_t iteration) { return ring_[iteration % ring_.size()]; }
  double timeOfSource(const Flow& flow) {
    return (*this)[flow.iteration - flow.distance].at(static_cast<double>(flow.source));
  }

private:
  std::array<Timeline, std::size_t{2} * kMaxCores> ring_;
};

void sortByOffset(std::vector<Timeline::Wait>& waits) {
  std::ranges::sort(waits, {}, &Timeline::Wait::offset);
}

class InOrderRun {
public:
  InOrderRun(const Workload& workload, const Policy& policy, const Machine& machine)
      : workload_(workload), policy_(policy), machine_(machine),
        pace_(policy.speculates ? machine.slowdown : 1) {
    outcome_.abortsBy.resize(policy.irrevocable.size());
    blamedIn_.resize(policy.irrevocable.size(), ~0U);
  }

  Outcome run() {
    double iterations = 0;
    for (const Workload::Invocation& invocation : workload_.invocations) {
      weight_ = invocation.weight;
      coreFree_.assign(machine_.cores, 0);
      done_ = 0;
      for (std::uint32_t index = invocation.begin; index < invocation.end; ++index)
        runIteration(index, index == invocation.begin);
      // The iterations that were started past the exit are thrown away.
      if (policy_.speculates && policy_.exitOffset) done_ += machine_.squash;
      outcome_.time += weight_ * done_;
      iterations += weight_ * (invocation.end - invocation.begin);
    }
    if (iterations == 0) return outcome_;
    outcome_.aborts /= iterations;
    outcome_.overflows /= iterations;
    for (double& aborts : outcome_.abortsBy) aborts /= iterations;
    return std::move(outcome_);
  }

private:
  void runIteration(std::uint32_t index, bool first) {
    const double length = workload_.lengths[index];
    const double written = length * workload_.bytesWrittenPerInstruction;
    double& coreFree = coreFree_[index % machine_.cores];
    waits_.clear();
    for (const Segment& segment : policy_.segments)
      waits_.push_back(
          {segment[index].first,
           first ? 0 : recent_[index - 1].at(segment[index - 1].last) + machine_.signal,
           machine_.synchronise});
    if (policy_.speculates) addWaitsToBeOldest(index, length, written);
    sortByOffset(waits_);

    Timeline& timeline = recent_[index];
    timeline.run(first ? 0 : std::max(coreFree, earliestStart(index)), pace_, waits_);
    if (!policy_.speculates) {
      done_ = std::max(done_, coreFree = timeline.at(length));
      return;
    }
    if (const std::optional<double> restart = restartOf(index))
      timeline.run(*restart, pace_, waits_);
    done_ = coreFree =
        std::max(done_, timeline.at(length)) + machine_.commit + machine_.commitPerByte * written;
  }

  double earliestStart(std::uint32_t index) {
    const Timeline& previous = recent_[index - 1];
    if (policy_.speculates) return previous.start() + machine_.spawn;
    if (!policy_.exitOffset) return 0;
    return previous.at(std::min(*policy_.exitOffset, workload_.lengths[index - 1])) +
           machine_.signal;
  }

  void addWaitsToBeOldest(std::uint32_t index, double length, double written) {
    if (written > machine_.bufferBytes) {
      waits_.push_back({length * machine_.bufferBytes / written, done_});
      outcome_.overflows += weight_;
    }
    for (const Flow& flow : workload_.flowsInto(index))
      if (policy_.irrevocable[flow.dependence])
        waits_.push_back({static_cast<double>(flow.sink), done_ + machine_.signal});
  }

  /// When the iteration starts for the last time, if it is ever squashed.
  std::optional<double> restartOf(std::uint32_t index) {
    violations_.clear();
    for (const Flow& flow : workload_.flowsInto(index)) {
      if (flow.distance >= machine_.cores) continue;
      const double written = recent_.timeOfSource(flow) + machine_.signal;
      if (recent_[index].at(static_cast<double>(flow.sink)) < written - kRounding)
        violations_.emplace_back(written, &flow);
    }
    if (violations_.empty()) return std::nullopt;
    outcome_.aborts += weight_;
    std::ranges::sort(violations_);
    double start = recent_[index].start();
    for (const auto& [written, flow] : violations_) {
      const double early = written - (start + static_cast<double>(flow->sink) * pace_);
      if (early <= 0) continue;
      // An iteration that trails its predecessor is not squashed again for how sources are rounded.
      if (start > recent_[index].start() &&
          early * kSourceGrains <=
              workload_.lengths[index - flow->distance] * flow->distance * pace_) {
        start += early;
        continue;
      }
      start = written + machine_.squash;
      if (std::exchange(blamedIn_[flow->dependence], index) != index)
        outcome_.abortsBy[flow->dependence] += weight_;
    }
    return start;
  }

  /// A sink that has waited for its source must not seem to be early.
  static constexpr double kRounding = 1e-3;

  const Workload& workload_;
  const Policy& policy_;
  const Machine& machine_;
  double pace_;
  double weight_ = 1;
  double done_ = 0; ///< When the iterations so far have all ended, or committed.
  std::vector<double> coreFree_;
  RecentTimelines recent_;
  std::vector<Timeline::Wait> waits_;
  std::vector<std::pair<double, const Flow*>> violations_;
  std::vector<std::uint32_t> blamedIn_;
  Outcome outcome_;
};

} // namespace

double doallTime(const Workload& workload, unsigned cores) {
  double time = 0;
  std::vector<double> inBlocks;
  std::vector<double> inTurn;
  for (const Workload::Invocation& invocation : workload.invocations) {
    const std::uint64_t count = invocation.end - invocation.begin;
    inBlocks.assign(cores, 0);
    inTurn.assign(cores, 0);
    for (std::uint64_t number = 0; number < count; ++number) {
      const double length = workload.lengths[invocation.begin + number];
      inBlocks[number * cores / count] += length;
      inTurn[number % cores] += length;
    }
    time += invocation.weight * std::min(std::ranges::max(inBlocks), std::ranges::max(inTurn));
  }
  return time;
}

DataflowLimit::DataflowLimit(const Workload& workload) {
  RecentTimelines recent;
  std::vector<Timeline::Wait> waits;
  for (const Workload::Invocation& invocation : workload.invocations) {
    double path = 0;
    for (std::uint32_t index = invocation.begin; index < invocation.end; ++index) {
      waits.clear();
      for (const Flow& flow : workload.flowsInto(index))
        if (flow.distance <= kMaxCores)
          waits.push_back({static_cast<double>(flow.sink), recent.timeOfSource(flow)});
      sortByOffset(waits);
      recent[index].run(0, 1, waits);
      path = std::max(path, recent[index].at(workload.lengths[index]));
    }
    workAndPath_.emplace_back(invocation.weight * workload.workOf(invocation),
                              invocation.weight * path);
  }
}

double DataflowLimit::time(unsigned cores) const {
  double time = 0;
  for (const auto& [work, path] : workAndPath_) time += std::max(work / cores, path);
  return time;
}

Outcome runInOrder(const Workload& workload, const Policy& policy, const Machine& machine) {
  return InOrderRun(workload, policy, machine).run();
}

} // namespace dp
