// Gives the decoder what a proved nest did, from the one event that it wrote.
//
// The replay goes through the nest's graph as the program did, and at each loop takes the quickest
// exact way: it sweeps a steady innermost loop, acts out the solution of a large one, and iterates
// any other.
#pragma once

#include "model/channel.h"
#include "parallel-analysis/nest_solutions.h"
#include "parallel-analysis/strides.h"

namespace dp {

class Decoder;

class NestReplay {
public:
  explicit NestReplay(Decoder& decoder);

  void begin(const Op& op) { unfinished_.emplace_back(&op, gathered_.size()); }
  void gather(std::span<const channel::Word> addresses) {
    for (const channel::Word address : addresses) gathered_.push_back(address);
  }
  /// Returns false if the batch has filled before the nest's end; it must then be called again.
  bool replay(const Op& op, const channel::Word* words);
  /// Starts the loops that the program never came out of.
  void endStream();
  /// Once the stream has ended.
  void handOver(DataObservations& seen);

  NestSolutions solutions;

private:
  /// Only the total is known of a node's detours, so each of its runs takes an equal share.
  struct DetourTime {
    std::uint64_t runs = 0;
    std::uint64_t instructions = 0;
    std::uint64_t carry = 0;
  };

  channel::Word nextGathered() {
    return nextGathered_ < gathered_.size() ? gathered_[nextGathered_++] : 0;
  }
  void locate(const Op& op);
  void start(const Op& op, const channel::Word* words);
  [[nodiscard]] std::int64_t valueOf(Index form, unsigned depth) const;
  [[nodiscard]] bool holds(const NestNode& node, unsigned depth) const;
  /// How often the loop's test holds in the current invocation.
  [[nodiscard]] std::uint64_t passesOf(const NestLoop& loop) const;
  Segment& segmentOf(Index node);
  /// The time that so many runs of the node take. Counts their accesses.
  Stamp spend(Index node, std::uint64_t runs);

  /// Returns false if the loop's solution takes over.
  bool enter(Index loop);
  void visit();
  void leave(Index loop, Index next);
  bool findSteadyPath(Index loop, std::uint64_t passes);
  [[nodiscard]] bool gathersMissWrites(std::uint64_t passes) const;
  void sweep(const NestLoop& loop);
  void addSweptGathers();
  void addRange(Stamp stamp, const Range& range);

  const NestSolution* solve(Index loop);
  void adopt(const NestSolution& solution, Index root);
  void perform(const Act& act);

  Decoder& decoder_;
  /// With where their gathered addresses start. A signal handler's nest may come within another.
  std::vector<std::pair<const Op*, std::size_t>> unfinished_;
  std::vector<channel::Word> gathered_;
  std::size_t firstGathered_ = 0;
  std::size_t nextGathered_ = 0;
  NestInstance nest_;
  std::vector<DetourTime> detours_; ///< By node.
  Form counters_{1};                ///< After a 1, for the constant.
  Index node_ = kNone;              ///< The next to run.
  bool goesRound_ = false;          ///< It is a header that has been reached from within.

  std::uint64_t swept_ = 0; ///< Iterations that the next one stands for.
  std::vector<Index> steadyPath_;
  std::vector<StridedAccess> strided_;
  /// The path's other reads, with a slot for each gathered word of an iteration.
  std::vector<MemoryOp> gathers_;
  std::size_t gatheredWords_ = 0;
  std::uint64_t sweptGathers_ = 0; ///< Iterations whose gathered reads are still to be added.

  std::span<const Act> acts_; ///< Still to be performed.
  Stamp waitUntil_ = 0;
};

} // namespace dp
