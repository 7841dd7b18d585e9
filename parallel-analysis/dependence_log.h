// Notes one shard's carried dependences: which sites, how far apart, and in which iterations.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

namespace dp {

class DependenceLog {
public:
  explicit DependenceLog(Program& program) : program_(program) {}

  void beginBatch(Batch& batch);

  /// `carrier` is the current iteration of the loop in an earlier one of which `source` lies.
  Link& note(DependenceKind kind, Stamp source, Stamp sink, const Iteration& carrier,
             ObjectId object);

  void handOver(DataObservations& seen) const;

private:
  /// A link that has been hit in this batch.
  struct Recent {
    std::uint64_t key;
    ObjectId object;
    std::uint32_t row;
    Link* link;
  };

  static constexpr unsigned kRecentBits = 12;
  /// Marks every key, so that none equals an empty slot's.
  static constexpr std::uint64_t kUsed = std::uint64_t{1} << 63U;
  static constexpr unsigned kLoopShift = 2 * kSiteBits + kSpanBits;

  void recall(Recent& recent, std::uint64_t key, ObjectId object);
  /// Widens the link's range of distances, and says whether this one is far.
  [[nodiscard]] bool measure(Link& link, Stamp source, const Iteration& carrier) const;

  Program& program_;
  Batch* batch_ = nullptr;
  const Iteration* iterations_ = nullptr;
  SparseTable<Recent, 1U << kRecentBits> recent_;
  std::vector<Recent*> used_;
  std::unordered_map<std::uint64_t, std::map<ObjectId, Link>> links_;
};

[[gnu::always_inline]] inline Link& DependenceLog::note(DependenceKind kind, Stamp source,
                                                        Stamp sink, const Iteration& carrier,
                                                        ObjectId object) {
  const std::uint64_t key = kUsed | std::uint64_t{carrier.invocation->loop} << kLoopShift |
                            (source & kSiteMask) << kSiteBits | (sink & kSiteMask) |
                            static_cast<unsigned>(kind);
  Recent& recent = recent_[(key + object) * 0x9E37'79B9'7F4A'7C15U >> (64 - kRecentBits)];
  if (recent.key != key || recent.object != object) [[unlikely]]
    recall(recent, key, object);
  Link& link = *recent.link;
  if (source >= carrier.previousStart) {
    link.minDistance = 1;
    batch_->hits.hit(recent.row, &carrier - iterations_, false);
  } else {
    batch_->hits.hit(recent.row, &carrier - iterations_, measure(link, source, carrier));
  }
  return link;
}

} // namespace dp
