// Notes one shard's carried dependences: which sites, how far apart, and in which iterations.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

#include <array>

namespace dp {

class DependenceLog {
public:
  explicit DependenceLog(Program& program) : program_(program) { recent_.fill(&nothing_); }

  void beginBatch(Batch& batch) { batch_ = &batch; }

  /// `carrier` is the current iteration of the loop in an earlier one of which `source` lies.
  /// For a WAR, `write` is the cell's last write.
  template <DependenceKind Kind>
  void note(Stamp source, Stamp sink, const Iteration& carrier, ObjectId object, Stamp write = 0);

  void handOver(DataObservations& seen) const;

private:
  struct Entry {
    std::uint64_t key = ~std::uint64_t{0};
    ObjectId object = 0;
    std::uint32_t row = 0;
    std::uint64_t rowSerial = 0; ///< The batch that `row` is for.
    Link link;
  };

  static constexpr unsigned kRecentBits = 12;

  Entry& find(std::uint64_t key, DependenceKind kind, Stamp source, Stamp sink, LoopId loop,
              ObjectId object);
  /// Widens the link's range of distances, and says whether this one is far.
  bool measure(Link& link, Stamp source, const Iteration& carrier) const;

  Program& program_;
  Batch* batch_ = nullptr;
  Entry nothing_;
  std::array<Entry*, 1U << kRecentBits> recent_{};
  std::unordered_map<std::uint64_t, std::map<ObjectId, Entry>> entries_;
};

template <DependenceKind Kind>
void DependenceLog::note(Stamp source, Stamp sink, const Iteration& carrier, ObjectId object,
                         Stamp write) {
  constexpr Stamp kSite = stampOfSite(kMaxSites - 1);
  const std::uint64_t key = std::uint64_t{carrier.loop} << (2 * kSiteBits + kSpanBits) |
                            (source & kSite) << kSiteBits | (sink & kSite) |
                            static_cast<unsigned>(Kind);
  Entry*& recent = recent_[(key + object) * 0x9E37'79B9'7F4A'7C15U >> (64 - kRecentBits)];
  if (recent->key != key || recent->object != object) [[unlikely]]
    recent = &find(key, Kind, source, sink, carrier.loop, object);
  Entry& entry = *recent;
  Link& link = entry.link;
  if (link.dependence == kNone) return;
  if (entry.rowSerial != batch_->serial) [[unlikely]] {
    entry.rowSerial = batch_->serial;
    entry.row = batch_->hits.rowOf(link.dependence);
  }

  bool far = false;
  if (source >= carrier.previousStart) {
    link.minDistance = 1;
  } else {
    far = measure(link, source, carrier);
  }
  if (Kind == DependenceKind::War && write < carrier.loopStart) link.overwritesInput = true;
  batch_->hits.hit(entry.row, &carrier - batch_->iterations.data(), far);
}

} // namespace dp
