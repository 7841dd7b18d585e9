#include "speculation/trace_replay.h"

#include "model/footprint.h"
#include "speculation/loop_model.h"

#include <bit>

namespace dp {
namespace {

constexpr std::uint64_t kWindowLength = 256;
constexpr std::uint64_t kMostWindows = 32;
constexpr std::uint64_t kMostAccesses = 30'000'000;

bool sameLine(const Location& a, const Location& b) { return a.line == b.line && a.file == b.file; }

/// The numbers of the iterations to model, as half-open ranges.
std::vector<std::pair<std::uint64_t, std::uint64_t>> chooseWindows(std::uint64_t iterations,
                                                                   std::uint64_t accesses) {
  const std::uint64_t all = (iterations + kWindowLength - 1) / kWindowLength;
  const std::uint64_t affordable =
      std::clamp<std::uint64_t>(kMostAccesses / (accesses / all + 1), 2, kMostWindows);
  const unsigned level = std::bit_width((all - 1) / affordable);
  if (level == 0) return {{0, iterations}};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> windows;
  for (std::uint64_t block = 0; block << level < all; ++block)
    if (const std::uint64_t first = windowKept(level, block) * kWindowLength; first < iterations)
      windows.emplace_back(first, std::min(iterations, first + kWindowLength));
  return windows;
}

/// The last write of each location, at the finest grain that the trace needs.
class LastWrites {
public:
  struct Write {
    std::uint64_t time : 42; ///< 0 for none.
    std::uint64_t instruction : 22;
  };

  explicit LastWrites(const LoopTrace& trace) {
    std::uint64_t bits = 8;
    for (const TracedInstruction& instruction : trace.instructions)
      for (const Strided& entry : instruction.addresses.entries())
        bits |= entry.base | entry.stride | entry.width;
    grainBits_ = std::countr_zero(bits);
  }

  void clear() { lines_.clear(); }

  template <typename Visit> void forEach(const Strided& access, bool create, Visit visit) {
    const std::uint64_t end = (access.base + access.width) >> grainBits_;
    for (std::uint64_t grain = access.base >> grainBits_; grain < end;) {
      const std::uint64_t line = grain / kLineGrains;
      const std::uint64_t lineEnd = std::min(end, (line + 1) * kLineGrains);
      const auto found = create ? lines_.try_emplace(line).first : lines_.find(line);
      for (; found != lines_.end() && grain < lineEnd; ++grain)
        visit(found->second[grain % kLineGrains]);
      grain = lineEnd;
    }
  }

private:
  static constexpr std::uint64_t kLineGrains = 32;

  int grainBits_;
  std::unordered_map<std::uint64_t, std::array<Write, kLineGrains>> lines_;
};

class Replayer {
public:
  Replayer(const LoopTrace& trace, const LoopFinding& loop)
      : trace_(trace), loop_(loop), summaries_(summarisePatterns(trace)), writes_(trace),
        run_(trace.control.runs.begin()) {
    std::set<Location> nodes;
    for (const TracedInstruction& instruction : trace.instructions) nodes.insert(instruction.node);
    result_.nodes.assign(nodes.begin(), nodes.end());
    result_.endpoints.resize(2 * nodes.size());
    for (const TracedInstruction& instruction : trace.instructions) {
      readers_.emplace_back(instruction.addresses);
      endpointOf_.push_back(*result_.endpointOf(instruction.node, instruction.writes));
      irrevocableAt_.push_back(kUnreported);
      for (std::uint32_t index = 0; index < loop.dependences.size(); ++index)
        if (loop.dependences[index].sink == instruction.place &&
            isIrrevocable(loop.dependences[index], loop))
          irrevocableAt_.back() = index;
    }
    shares_.resize(trace.instructions.size());
    stretches_.resize(trace.instructions.size());
  }

  Replay run() {
    LoopSample& sample = result_.sample;
    std::uint64_t iterations = 0;
    std::uint64_t accesses = 0;
    const std::vector<IterationRun>& runs = trace_.control.runs;
    for (auto run = runs.begin(); run != runs.end(); ++run) {
      const PatternSummary& summary = summaries_[run->pattern];
      iterations += run->iterations;
      accesses += run->iterations * summary.accesses;
      sample.instructions += run->iterations * summary.length;
      if (run + 1 == runs.end() ? !trace_.truncated : run[1].opensInvocation)
        sample.exitOffset = std::max(sample.exitOffset, summary.length);
    }
    const auto windows = chooseWindows(iterations, accesses);
    for (const auto& [first, end] : windows) {
      skipTo(first - std::min<std::uint64_t>(first, kMaxCores));
      while (number_ < end) replayIteration(number_ >= first);
    }
    sample.windows = sample.iterations.size() == iterations ? 0 : windows.size();
    sample.bytesWrittenPerInstruction = bytesWritten_ / std::max(1.0, instructionsSampled_);
    placeEndpoints();
    placeDependences();
    return std::move(result_);
  }

private:
  static constexpr std::uint32_t kUnreported = ~0U;

  /// Sums over the iterations in which an instruction ran.
  struct Shares {
    double first = 0;
    double last = 0;
    double iterations = 0;

    [[nodiscard]] Stretch mean() const {
      return iterations == 0 ? Stretch{} : Stretch{first / iterations, last / iterations};
    }
    void add(Stretch stretch, double length) {
      first += stretch.first / length;
      last += stretch.last / length;
      ++iterations;
    }
  };

  void advance(std::uint64_t iterations) {
    number_ += iterations;
    if ((inRun_ += iterations) < run_->iterations) return;
    ++run_;
    inRun_ = 0;
  }

  void skipTo(std::uint64_t number) {
    if (number <= number_) return;
    writes_.clear();
    starts_.clear();
    while (number_ < number) {
      const std::uint64_t count = std::min(number - number_, run_->iterations - inRun_);
      for (const auto& [instruction, each] : summaries_[run_->pattern].executions)
        readers_[instruction].skip(each * count);
      advance(count);
    }
  }

  /// One that is not `sampled` only leaves its writes behind.
  void replayIteration(bool sampled) {
    const bool opens = run_->opensInvocation && inRun_ == 0;
    if (opens) starts_.clear();
    starts_.push_back(now_);
    Footprint written;
    trace_.control.expand(run_->pattern, [&](std::uint32_t index) {
      const TracedBlock& block = trace_.blocks[index];
      for (const auto& [instruction, offset] : block.accesses) {
        const Strided access = readers_[instruction].take(1);
        const std::uint64_t time = now_ + offset;
        const auto at = static_cast<double>(time - starts_.back());
        if (sampled) stretches_[instruction].include({at, at});
        if (trace_.instructions[instruction].writes) {
          writes_.forEach(access, true, [&](auto& last) { last = {time, instruction}; });
          written.add(access.base, access.width);
        } else if (sampled) {
          read(instruction, access, time - starts_.back());
        }
      }
      now_ += block.length;
    });
    if (sampled) finishIteration(opens, written);
    // An access may stand at the very end of its iteration.
    ++now_;
    advance(1);
  }

  void read(std::uint32_t instruction, const Strided& access, std::uint64_t offset) {
    const auto index = static_cast<std::uint32_t>(result_.sample.iterations.size());
    // The call before may lie outside the window.
    if (irrevocableAt_[instruction] != kUnreported)
      addFlow({index, irrevocableAt_[instruction], kMaxCores + 1, 0, offset});
    std::uint64_t seen = 0;
    writes_.forEach(access, false, [&](const LastWrites::Write& last) {
      const std::uint64_t time = last.time;
      if (time < starts_.front() || time >= starts_.back() || std::exchange(seen, time) == time)
        return;
      const std::uint32_t dependence = dependenceOf(last.instruction, instruction);
      if (dependence == kUnreported) return;
      const auto after = std::ranges::upper_bound(starts_, time);
      addFlow({index, dependence, static_cast<std::uint32_t>(starts_.end() - after),
               time - after[-1], offset});
    });
  }

  void addFlow(const Flow& flow) {
    flows_.try_emplace(flow.dependence, flow).first->second.add(flow);
  }

  /// Reports may know the variable by another name than the instruction does.
  std::uint32_t dependenceOf(std::uint32_t source, std::uint32_t sink) {
    const auto [known, isNew] =
        dependences_.try_emplace(std::uint64_t{source} << 32U | sink, kUnreported);
    if (!isNew) return known->second;
    const TracedInstruction& reader = trace_.instructions[sink];
    if (isExcused(reader.variable)) return kUnreported;
    for (std::uint32_t index = 0; index < loop_.dependences.size(); ++index) {
      const Dependence& reported = loop_.dependences[index];
      if (reported.kind == DependenceKind::Raw && isAt(reported.sink, sink) &&
          isAt(reported.source, source) &&
          (known->second == kUnreported || reported.variable == reader.variable))
        known->second = index;
    }
    if (known->second != kUnreported && reader.inRegister)
      result_.registerFlows.emplace(endpointOf_[source], endpointOf_[sink]);
    return known->second;
  }

  [[nodiscard]] bool isExcused(const std::string& variable) const {
    return std::ranges::count(loop_.dependences, variable, &Dependence::variable) == 0 &&
           std::ranges::count(loop_.reductions, variable, &Reduction::variable) +
                   std::ranges::count(loop_.inductions, variable, &Induction::variable) >
               0;
  }

  [[nodiscard]] bool isAt(const Location& line, std::uint32_t instruction) const {
    const Location& place = trace_.instructions[instruction].place;
    return sameLine(line, place.file.empty() ? loop_.where : place);
  }

  void finishIteration(bool opens, const Footprint& written) {
    LoopSample& sample = result_.sample;
    const PatternSummary& summary = summaries_[run_->pattern];
    const double length = std::max(1.0, static_cast<double>(summary.length));
    const auto index = static_cast<std::uint32_t>(sample.iterations.size());
    for (const auto& [instruction, each] : summary.executions) {
      const Stretch stretch = std::exchange(stretches_[instruction], {});
      shares_[instruction].add(stretch, length);
      auto& seen = result_.endpoints[endpointOf_[instruction]].seen;
      if (seen.empty() || seen.back().first != index) seen.emplace_back(index, stretch);
      seen.back().second.include(stretch);
    }
    sample.iterations.push_back({.length = summary.length, .opensInvocation = opens});
    for (const auto& [dependence, flows] : flows_) flows.appendTo(sample.flows);
    flows_.clear();
    bytesWritten_ += static_cast<double>(written.bytes());
    instructionsSampled_ += length;
  }

  void placeEndpoints() {
    for (Endpoint& endpoint : result_.endpoints) {
      Shares shares;
      for (const auto& [index, stretch] : endpoint.seen)
        shares.add(stretch,
                   std::max(1.0, static_cast<double>(result_.sample.iterations[index].length)));
      endpoint.usual = shares.mean();
    }
  }

  void placeDependences() {
    for (const Dependence& reported : loop_.dependences) {
      SampledDependence& dependence = result_.sample.dependences.emplace_back();
      const Stretch source =
          usualStretch(reported.source, reported.kind != DependenceKind::War, reported.variable);
      const Stretch sink =
          usualStretch(reported.sink, reported.kind != DependenceKind::Raw, reported.variable);
      if (!source.empty()) dependence.sourceAt = source.last;
      if (!sink.empty()) dependence.sinkAt = sink.first;
    }
  }

  /// Of the line's accesses to the variable, or else of all its accesses.
  [[nodiscard]] Stretch usualStretch(const Location& line, bool writes,
                                     const std::string& variable) const {
    Stretch named;
    Stretch any;
    for (std::uint32_t index = 0; index < trace_.instructions.size(); ++index) {
      const TracedInstruction& instruction = trace_.instructions[index];
      if (instruction.writes == writes && isAt(line, index))
        (instruction.variable == variable ? named : any).include(shares_[index].mean());
    }
    return named.empty() ? any : named;
  }

  const LoopTrace& trace_;
  const LoopFinding& loop_;
  std::vector<PatternSummary> summaries_;
  LastWrites writes_;
  // By instruction.
  std::vector<StrideReader> readers_;
  std::vector<std::uint32_t> endpointOf_;
  std::vector<std::uint32_t> irrevocableAt_;
  std::vector<Shares> shares_;
  std::vector<Stretch> stretches_;
  std::unordered_map<std::uint64_t, std::uint32_t> dependences_; ///< By source and sink.

  std::vector<IterationRun>::const_iterator run_;
  std::uint64_t inRun_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t now_ = 1;
  std::vector<std::uint64_t> starts_;            ///< Of the invocation's replayed iterations.
  std::map<std::uint32_t, CriticalFlows> flows_; ///< By dependence.
  double bytesWritten_ = 0;
  double instructionsSampled_ = 0;
  Replay result_;
};

} // namespace

std::optional<std::uint32_t> Replay::endpointOf(const Location& node, bool writes) const {
  const auto found = std::ranges::lower_bound(nodes, node);
  if (found == nodes.end() || *found != node) return std::nullopt;
  return 2 * (found - nodes.begin()) + (writes ? 1 : 0);
}

Replay replayTrace(const LoopTrace& trace, const LoopFinding& loop) {
  return Replayer(trace, loop).run();
}

} // namespace dp
