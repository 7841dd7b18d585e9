// A stretch of one stream, decoded. It passes through the shards one after another, so they share
// it without locks; each shard works on a different batch meanwhile.
#pragma once

#include "parallel-analysis/stamp.h"

#include <memory>
#include <vector>

namespace dp {

/// One iteration of a running loop. Number 0 of a batch stands for the code outside all loops, and
/// has no stamps. A source stamp before `start` but not before `loopStart` is carried by this loop.
struct Iteration {
  Stamp start = 0;
  Stamp loopStart = 0;
  Stamp previousStart = 0;
  std::uint64_t logIndex = 0;
  std::uint32_t parent = 0;
  std::uint32_t farAncestor = 0; ///< Keeps a search short under deep recursion.
  std::uint32_t outerLoop = 0;   ///< The nearest ancestor that no run of its own loop encloses.
  LoopId loop = 0;
  std::uint32_t depth = 0;
  std::uint32_t registerEnd = 0; ///< The registers from this one on belong to callees.
};

/// The latest starts of iterations at one depth, as a ring.
struct StartLog {
  const Stamp* starts = nullptr;
  std::uint64_t mask = 0;
};

enum class RecordKind : std::uint8_t { Read, Write, ReadRange, WriteRange, Clear, Free, LoopEnd };

struct Record {
  static constexpr unsigned kKindBits = 3;
  static constexpr std::uint32_t kBoundBit = 1U << kKindBits;
  static constexpr unsigned kSubjectShift = kKindBits + 1;

  std::uint64_t address; ///< For a loop's end, the start of its final iteration.
  Stamp stamp;
  std::uint32_t iteration;
  /// The kind, whether a loop's bound is read, and the named object or the index of a Range.
  std::uint32_t code;

  static constexpr std::uint32_t encode(RecordKind kind, std::uint32_t subject, bool bound = false) {
    return static_cast<std::uint32_t>(kind) | (bound ? kBoundBit : 0) | subject << kSubjectShift;
  }
  [[nodiscard]] RecordKind kind() const { return static_cast<RecordKind>(code & (kBoundBit - 1)); }
  [[nodiscard]] bool readsBound() const { return (code & kBoundBit) != 0; }
  [[nodiscard]] std::uint32_t subject() const { return code >> kSubjectShift; }
};
static_assert(sizeof(Record) == 24);

struct Range {
  std::uint64_t bytes;
  ObjectId object;
};

/// Which of a batch's iterations each dependence hit: a bit each, so that an iteration that
/// conflicts in two shards counts once.
class HitRows {
public:
  void reset(std::size_t iterations) {
    for (const DependenceId dependence : active_) rowOf_[dependence] = 0;
    active_.clear();
    rowWords_ = (iterations / 64 + 1) * 2;
    bits_.assign(1, 0);
  }

  /// Where the dependence's bits start. Near and far hits have alternate words.
  std::uint32_t rowOf(DependenceId dependence) {
    if (dependence >= rowOf_.size()) rowOf_.resize(dependence + 1);
    if (rowOf_[dependence] == 0) {
      rowOf_[dependence] = bits_.size();
      bits_.resize(bits_.size() + rowWords_);
      active_.push_back(dependence);
    }
    return rowOf_[dependence];
  }

  void hit(std::uint32_t row, std::uint32_t iteration, bool far) {
    bits_[row + iteration / 64 * 2 + (far ? 1 : 0)] |= std::uint64_t{1} << (iteration % 64);
  }

  [[nodiscard]] const std::vector<DependenceId>& active() const { return active_; }
  [[nodiscard]] const std::uint64_t* bitsOf(DependenceId dependence) const {
    return &bits_[rowOf_[dependence]];
  }

private:
  std::vector<std::uint32_t> rowOf_;
  std::vector<DependenceId> active_;
  std::vector<std::uint64_t> bits_;
  std::size_t rowWords_ = 0;
};

struct Batch {
  /// A batch is cut at the first event that reaches one of these.
  static constexpr std::size_t kRecords = 32'768;
  static constexpr std::size_t kIterations = 8192;
  /// What one more event may add, and what a shard may look ahead.
  static constexpr std::size_t kSlack = 2048;

  explicit Batch(unsigned shards) : ends(shards) {
    for (unsigned shard = 0; shard < shards; ++shard)
      records.push_back(std::make_unique_for_overwrite<Record[]>(kRecords + kSlack));
  }

  std::uint64_t serial = 0;
  std::vector<std::unique_ptr<Record[]>> records; ///< For each shard, in time order.
  std::vector<Record*> ends;
  std::vector<Range> ranges;
  /// First those that were running when the batch began, each at its depth.
  std::vector<Iteration> iterations;
  std::uint32_t inherited = 0;
  std::vector<std::uint32_t> stillRunning; ///< At the batch's end, by depth.
  std::vector<StartLog> logs;              ///< By depth.
  HitRows hits;
};

/// The deepest iteration around `from` whose loop was already running at `source`.
inline const Iteration* commonAncestor(const Iteration* all, const Iteration* from, Stamp source) {
  constexpr unsigned kNearSteps = 12;
  for (unsigned steps = 0; source < from->loopStart; ++steps) {
    if (steps > kNearSteps && source < all[from->farAncestor].loopStart) [[unlikely]]
      from = &all[from->farAncestor];
    else
      from = &all[from->parent];
  }
  return from;
}

} // namespace dp
