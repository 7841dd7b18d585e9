#include "parallel-analysis/nest_replay.h"

#include "model/error.h"
#include "parallel-analysis/decoder.h"

#include <algorithm>
#include <ranges>

namespace dp {

using channel::Word;

namespace {

/// A shorter loop is quicker to go through than to check.
constexpr std::uint64_t kMinSweptIterations = 8;
/// What a sweep's element counts for in the size of a batch.
constexpr std::uint64_t kElementsPerStep = 16;

/// The optimiser may have done in no time what the clock cannot count.
Stamp onClock(unsigned __int128 time, Stamp now) {
  if (time > kForever - now)
    throw Error(
        "a loop nest takes the run past {} instructions, which is the limit; use a smaller input",
        timeOf(kForever));
  return static_cast<Stamp>(time);
}

} // namespace

NestReplay::NestReplay(Decoder& decoder)
    : solutions(decoder.program_, decoder.events_), decoder_(decoder) {}

void NestReplay::locate(const Op& op) {
  if (nest_.module == nullptr || nest_.module->firstEvent != op.symbol)
    nest_.module = decoder_.program_.moduleOfEvent(op.symbol);
  nest_.facts = &nest_.module->facts.nests[op.subject];
}

void NestReplay::endStream() {
  for (const auto& [op, gathered] : unfinished_ | std::views::take(Batch::kSlack / 2)) {
    locate(*op);
    decoder_.regions_.iterate(nest_.idOf(0), decoder_.now_);
  }
}

void NestReplay::handOver(DataObservations& seen) {
  DataObservations& solved = solutions.seen;
  for (DependenceId dependence = 0; dependence < solved.hits.size(); ++dependence)
    growTo(seen.hits, dependence) += solved.hits[dependence];
  seen.links.insert(seen.links.end(), solved.links.begin(), solved.links.end());
  seen.impureUpdates.merge(solved.impureUpdates);
  seen.relatedUpdates.merge(solved.relatedUpdates);
}

void NestReplay::start(const Op& op, const Word* words) {
  nextGathered_ = firstGathered_ = unfinished_.empty() ? 0 : unfinished_.back().second;
  if (!unfinished_.empty()) unfinished_.pop_back();
  locate(op);
  const NestFacts& facts = *nest_.facts;
  nest_.forms.clear();
  for (std::size_t first = 0; first < facts.coefficients.size(); first += facts.width)
    nest_.forms.push_back(formOf(&facts.coefficients[first], facts.width, words));
  for (Index index = 0; index < facts.nodes.size(); ++index) {
    const NestNode& node = facts.nodes[index];
    if (node.detours.empty()) continue;
    DetourTime& time = growTo(detours_, index) = {words[node.runs]};
    for (const auto& [event, runs] : node.detours)
      if (words[runs] > 0)
        time.instructions +=
            words[runs] * timeOf(decoder_.events_.find(nest_.module->firstEvent + event)->duration);
  }
  node_ = 0;
  goesRound_ = false;
}

bool NestReplay::replay(const Op& op, const Word* words) {
  if (node_ == kNone && acts_.empty()) start(op, words);
  while (node_ != kNone || !acts_.empty()) {
    if (decoder_.batchIsFull()) return false;
    if (sweptGathers_ > 0) {
      addSweptGathers();
    } else if (acts_.empty()) {
      visit();
    } else {
      perform(acts_.front());
      acts_ = acts_.subspan(1);
    }
  }
  gathered_.resize(firstGathered_);
  return true;
}

inline std::int64_t NestReplay::valueOf(Index form, unsigned depth) const {
  const Form& terms = nest_.forms[form];
  std::uint64_t sum = terms[0];
  for (unsigned i = 1; i <= depth; ++i) sum += static_cast<std::uint64_t>(terms[i]) * counters_[i];
  return static_cast<std::int64_t>(sum);
}

inline bool NestReplay::holds(const NestNode& node, unsigned depth) const {
  if (node.test == kNone) return true;
  const std::int64_t value = valueOf(node.test, depth);
  return node.equality ? value == 0 : value >= 0;
}

std::uint64_t NestReplay::passesOf(const NestLoop& loop) const {
  const std::int64_t room = valueOf(loop.test, loop.depth - 1);
  const std::int64_t step = -nest_.forms[loop.test][loop.depth];
  return room < 0 ? 0 : (step <= 1 ? room : room / step) + 1;
}

inline Segment& NestReplay::segmentOf(Index node) {
  return *decoder_.events_.find(nest_.module->firstEvent + nest_.facts->nodes[node].event);
}

inline Stamp NestReplay::spend(Index node, std::uint64_t runs) {
  const Segment& segment = segmentOf(node);
  const std::uint64_t accesses = segment.accessCount * runs;
  decoder_.seen_.accesses.add({accesses, accesses - nest_.facts->nodes[node].gatheredReads * runs});
  auto time = static_cast<unsigned __int128>(segment.duration) * runs;
  if (!nest_.facts->nodes[node].detours.empty()) {
    DetourTime& detour = detours_[node];
    const auto due = static_cast<unsigned __int128>(detour.instructions) * runs + detour.carry;
    const auto share = due / std::max<std::uint64_t>(detour.runs, 1);
    detour.carry = static_cast<std::uint64_t>(due - share * detour.runs);
    time += share << kTimeShift;
  }
  return onClock(time, decoder_.now_);
}

void NestReplay::visit() {
  const NestNode& node = nest_.facts->nodes[node_];
  const NestLoop& loop = nest_.loop(node.position.loop);
  if (node_ == loop.header) {
    if (goesRound_)
      ++counters_[loop.depth];
    else if (!enter(node.position.loop))
      return;
    decoder_.regions_.iterate(nest_.idOf(node.position.loop), decoder_.now_);
    decoder_.steps_ += Batch::kStepsPerIteration;
    if (goesRound_ && swept_ > 0) return sweep(loop);
  }

  Segment& segment = segmentOf(node_);
  if (segment.steps > 0) {
    Word words[channel::kMaxEventWords];
    for (std::size_t slot = 0; slot < node.addresses.size(); ++slot)
      words[slot + 1] = node.addresses[slot] == kNone ? nextGathered()
                                                      : valueOf(node.addresses[slot], loop.depth);
    decoder_.replay(segment, words, decoder_.now_);
    decoder_.steps_ += segment.steps;
  }
  decoder_.now_ += spend(node_, 1);

  if (const bool goesOn = holds(node, loop.depth); goesOn || !node.testsLoop) {
    node_ = goesOn ? node.next : node.otherwise;
    goesRound_ = node_ == loop.header;
  } else {
    leave(node.position.loop, node.otherwise);
  }
}

bool NestReplay::enter(Index index) {
  const NestLoop& loop = nest_.loop(index);
  counters_[loop.depth] = 0;
  const std::uint64_t passes = passesOf(loop);
  const bool innermost = index + 1 == nest_.facts->loops.size() ||
                         std::ranges::none_of(nest_.facts->loops, [&](const NestLoop& other) {
                           return other.position.loop == index;
                         });
  if (innermost && passes >= kMinSweptIterations && findSteadyPath(index, passes)) {
    // The last goes by itself, since it may be the final one, which `lastprivate` is about.
    swept_ = passes - 2;
    return true;
  }
  if (passes == 0 || nest_.facts->gathers || (innermost && passes < solutions.leastIterations()))
    return true;
  const NestSolution* solution = solve(index);
  if (solution != nullptr) adopt(*solution, index);
  return solution == nullptr;
}

void NestReplay::leave(Index loop, Index next) {
  decoder_.endLoop(decoder_.now_, true);
  if (!nest_.facts->gathers)
    decoder_.seen_.loops[nest_.idOf(loop)].provedIterations +=
        counters_[nest_.loop(loop).depth] + (nest_.testsFirst(loop) ? 0 : 1);
  ++decoder_.steps_;
  node_ = next;
  goesRound_ = false;
}

bool NestReplay::findSteadyPath(Index index, std::uint64_t passes) {
  const NestLoop& loop = nest_.loop(index);
  steadyPath_.clear();
  strided_.clear();
  gathers_.clear();
  gatheredWords_ = 0;
  Stamp duration = 0;
  Index next = loop.header;
  do {
    const NestNode& node = nest_.facts->nodes[next];
    if (node.test != kNone && !node.testsLoop && nest_.forms[node.test][loop.depth] != 0)
      return false;
    steadyPath_.push_back(next);
    for (const MemoryOp& op : segmentOf(next).accesses()) {
      const Index address = node.addresses[op.slot - 1];
      if (address == kNone)
        gathers_.emplace_back(op).slot =
            gatheredWords_ +
            std::count(node.addresses.begin(), node.addresses.begin() + op.slot - 1, kNone);
      else
        strided_.push_back({&op,
                            static_cast<std::uint64_t>(valueOf(address, loop.depth)) + op.offset,
                            nest_.forms[address][loop.depth], duration});
    }
    if (node.gatheredReads > 0) gatheredWords_ += std::ranges::count(node.addresses, kNone);
    duration += segmentOf(next).duration;
    next = holds(node, loop.depth) ? node.next : node.otherwise;
  } while (next != loop.header);
  // What follows the last way round is one more iteration, or the start of one.
  return isSteady(strided_, passes + 1) && (gatheredWords_ == 0 || gathersMissWrites(passes));
}

bool NestReplay::gathersMissWrites(std::uint64_t passes) const {
  const std::span<const Word> words = std::span(gathered_).subspan(nextGathered_);
  if (words.size() < passes * gatheredWords_) return false;
  return std::ranges::all_of(gathers_, [&](const MemoryOp& read) {
    Word lowest = ~Word{0};
    Word highest = 0;
    for (std::size_t at = read.slot; at < words.size(); at += gatheredWords_) {
      lowest = std::min(lowest, words[at] + read.offset);
      highest = std::max(highest, words[at] + read.offset);
    }
    return std::ranges::none_of(strided_, [&](const StridedAccess& access) {
      const Range row = access.rangeOf(0, passes + 1);
      return row.code.kind() != RecordKind::Read && lowest < row.address + row.bytes &&
             row.address < highest + spanOf(read.delta);
    });
  });
}

/// Outer loops cannot tell the times of these iterations apart, and this loop carries only what
/// runs from one iteration to the next through a fixed address.
void NestReplay::sweep(const NestLoop& loop) {
  const std::uint64_t count = std::exchange(swept_, 0);
  decoder_.regions_.standIn(count - 1);
  for (const StridedAccess& access : strided_)
    addRange(decoder_.now_ + access.start + access.op->delta, access.rangeOf(1, count));
  waitUntil_ = decoder_.now_;
  for (const Index node : steadyPath_) {
    const Segment& segment = segmentOf(node);
    decoder_.replayRegisters(segment, decoder_.now_);
    decoder_.now_ += segment.duration;
    decoder_.steps_ += segment.steps;
    waitUntil_ += onClock(spend(node, count), waitUntil_);
  }
  counters_[loop.depth] = static_cast<std::int64_t>(count);
  if (gatheredWords_ > 0)
    sweptGathers_ = count;
  else
    decoder_.now_ = waitUntil_;
}

void NestReplay::addSweptGathers() {
  for (MemoryOp& read : gathers_) read.sequel &= ~MemoryOp::kEndSegment;
  gathers_.back().sequel |= MemoryOp::kEndSegment;
  const Segment reads{.firstAccess = gathers_.data()};
  for (; sweptGathers_ > 0 && !decoder_.batchIsFull(); --sweptGathers_) {
    decoder_.replay(reads, &gathered_[nextGathered_], decoder_.now_);
    decoder_.steps_ += gathers_.size();
    nextGathered_ += gatheredWords_;
  }
  if (sweptGathers_ == 0) decoder_.now_ = waitUntil_;
}

void NestReplay::addRange(Stamp stamp, const Range& range) {
  decoder_.addRange(RecordKind::Range, stamp, range.address, range.bytes, range.code, range.stride,
                    range.quiet);
  decoder_.steps_ += 1 + (range.stride == 0 ? 0 : range.bytes / range.stride / kElementsPerStep);
}

const NestSolution* NestReplay::solve(Index root) {
  NestInstance instance = nest_;
  instance.root = root;
  const unsigned depth = nest_.loop(root).depth;
  for (Index index = 0; index < instance.forms.size(); ++index) {
    std::fill_n(instance.forms[index].begin(), depth, 0);
    instance.forms[index][0] = valueOf(index, depth - 1);
  }

  // No more than this, if each invocation is as long as the longest.
  constexpr double kCountless = 1e15;
  const std::vector<NestLoop>& loops = nest_.facts->loops;
  FormBounds bounds(loops.data(), [&](Index form) { return instance.forms[form]; });
  std::vector<double> iterations(loops.size());
  for (Index index = root; index < loops.size(); ++index) {
    const NestLoop& loop = loops[index];
    const double invocations = index == root ? 1 : iterations[loop.position.loop];
    Form counter{};
    counter[loop.depth] = 1;
    iterations[index] =
        std::clamp(invocations * (static_cast<double>(bounds.greatest(counter, {index, 1})) + 1),
                   0.0, kCountless);
  }
  const auto most = static_cast<std::uint64_t>(std::ranges::max(iterations));
  return most < solutions.leastIterations() ? nullptr
                                            : solutions.find(instance, most, decoder_.now_);
}

void NestReplay::adopt(const NestSolution& solution, Index root) {
  const NestFacts& facts = *nest_.facts;
  std::vector<LoopCounts> loops = solution.loops;
  for (Index index = 0; index < facts.nodes.size(); ++index) {
    if (solution.runs[index] == 0) continue;
    const NestNode& node = facts.nodes[index];
    const std::uint64_t time = timeOf(spend(index, solution.runs[index]));
    for (Index loop = node.position.loop; loop != facts.loops[root].position.loop;
         loop = facts.loops[loop].position.loop)
      loops[loop].instructions += time;
    if (node.testsLoop && node.position.loop == root) node_ = node.otherwise;
  }
  for (Index loop = 0; loop < loops.size(); ++loop) {
    LoopCounts& counts = growTo(decoder_.seen_.loops, nest_.idOf(loop));
    counts.solved |= loops[loop].invocations > 0;
    counts.invocations += loops[loop].invocations;
    counts.iterations += loops[loop].iterations;
    counts.provedIterations += loops[loop].iterations;
    counts.longestInvocation = std::max(counts.longestInvocation, loops[loop].longestInvocation);
    counts.instructions += loops[loop].instructions;
  }
  for (const auto& [dependence, hits] : solution.hits)
    growTo(solutions.seen.hits, dependence) += hits;

  const Iteration& current =
      Batch::iterationAt(decoder_.batch_->iterations.data(), decoder_.regions_.iteration());
  for (const SiteId update : solution.impureUpdates)
    for (const Invocation* around = current.invocation; around->depth > 0; around = around->parent)
      solutions.seen.impureUpdates.insert(pairOf(around->loop, update));

  acts_ = solution.acts;
  const auto time = static_cast<unsigned __int128>(loops[root].instructions) << kTimeShift;
  waitUntil_ = decoder_.now_ + onClock(time, decoder_.now_) - stampAt(solution.ticks);
  goesRound_ = false;
}

void NestReplay::perform(const Act& act) {
  switch (act.kind) {
  case Act::Kind::Access: return addRange(decoder_.now_ + act.site, act.range);
  case Act::Kind::Register:
    ++decoder_.steps_;
    return decoder_.replayRegisters({.firstRegisterOp = act.op}, decoder_.now_);
  case Act::Kind::Wait: decoder_.now_ = waitUntil_; return;
  case Act::Kind::Iterate: decoder_.regions_.iterate(act.loop, decoder_.now_ += stampAt(1)); break;
  case Act::Kind::End: {
    // The true counts are in already.
    const LoopCounts counts = decoder_.seen_.loops[act.loop];
    decoder_.endLoop(decoder_.now_ += stampAt(1), true);
    decoder_.seen_.loops[act.loop] = counts;
    break;
  }
  }
  decoder_.steps_ += Batch::kStepsPerIteration;
}

} // namespace dp
