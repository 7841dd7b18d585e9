#include "parallel-analysis/shared_accesses.h"

#include <bit>

namespace dp {

constexpr unsigned kThreadBits = 32 - kSiteBits;

struct Touch {
  std::uint32_t thread : kThreadBits = 0; ///< 0 for nobody. The numbers wrap round.
  SiteId site : kSiteBits = 0;
};

struct Touches {
  Touch write;
  Touch read;
  Touch otherRead; ///< The latest by another thread than that of `read`.
};

/// Its cells are as wide as the narrowest access so far.
struct TouchedPage {
  unsigned widthBits = 3;
  std::vector<Touches> cells{kPageBytes >> widthBits};

  std::span<Touches> cellsOf(std::uint64_t offset, std::uint64_t bytes) {
    if (const unsigned needed = std::countr_zero(offset | bytes); needed < widthBits) {
      std::vector<Touches> finer(kPageBytes >> needed);
      for (std::size_t i = 0; i < finer.size(); ++i) finer[i] = cells[i >> (widthBits - needed)];
      cells = std::move(finer);
      widthBits = needed;
    }
    return std::span(cells).subspan(offset >> widthBits, bytes >> widthBits);
  }
};

class SharedAccesses::AddressSpace {
public:
  explicit AddressSpace(std::array<PairSet, 3>& sitePairs) : sitePairs_(sitePairs) {}

  std::uint32_t addThread() { return 1 + threads_++ % ((1U << kThreadBits) - 1); }

  void consume(const Batch& batch, std::uint32_t thread) {
    shardMask_ = batch.records.size() - 1;
    for (shard_ = 0; shard_ <= shardMask_; ++shard_)
      for (const Record& record : std::span(batch.records[shard_], batch.ends[shard_]))
        consume(record, {thread, siteOf(record.stamp)}, batch);
  }

private:
  void consume(const Record& record, Touch touch, const Batch& batch) {
    const RecordKind kind = record.code.kind();
    if (kind == RecordKind::LoopEnd) return;
    if (kind <= RecordKind::ClearCell)
      return apply(record.address, spanOf(record.stamp), kind, touch);
    const Range& range = batch.ranges[record.code.subject()];
    if (range.stride == 0 || range.stride == spanOf(record.stamp))
      return apply(range.address, range.bytes, kind == RecordKind::Range ? range.code.kind() : kind,
                   touch);
    for (std::uint64_t done = 0; done < range.bytes; done += range.stride)
      apply(range.address + done, spanOf(record.stamp), range.code.kind(), touch);
  }

  /// Each shard has a record of a range, in order with the other accesses to its own pages.
  void apply(std::uint64_t address, std::uint64_t bytes, RecordKind kind, Touch touch) {
    for (std::uint64_t part = 0; bytes > 0; address += part, bytes -= part) {
      const std::uint64_t offset = address % kPageBytes;
      const std::uint64_t number = address >> kPageBits;
      part = std::min(bytes, kPageBytes - offset);
      if ((number & shardMask_) != shard_) continue;
      if (kind < RecordKind::ClearCell) {
        for (Touches& cell : page(number).cellsOf(offset, part)) access(cell, kind, touch);
      } else if (part == kPageBytes) {
        pages_.erase(number);
        lastPage_ = {};
      } else if (pages_.contains(number)) {
        std::ranges::fill(page(number).cellsOf(offset, part), Touches{});
      }
    }
  }

  TouchedPage& page(std::uint64_t number) {
    auto& [known, found] = lastPage_[number % lastPage_.size()];
    if (found == nullptr || known != number) found = &pages_[known = number];
    return *found;
  }

  void access(Touches& cell, RecordKind kind, Touch touch) {
    const auto note = [&](DependenceKind dependence, Touch source) {
      if (source.thread != 0 && source.thread != touch.thread)
        sitePairs_[static_cast<std::size_t>(dependence)].add(source.site, touch.site);
    };
    if (kind != RecordKind::Write) note(DependenceKind::Raw, cell.write);
    if (kind == RecordKind::Read) {
      if (cell.read.thread != touch.thread) cell.otherRead = cell.read;
      cell.read = touch;
      return;
    }
    note(DependenceKind::Waw, cell.write);
    note(DependenceKind::War, cell.read);
    note(DependenceKind::War, cell.otherRead);
    cell = {touch};
  }

  std::array<PairSet, 3>& sitePairs_;
  std::unordered_map<std::uint64_t, TouchedPage> pages_;
  std::array<std::pair<std::uint64_t, TouchedPage*>, 16> lastPage_{};
  std::uint32_t threads_ = 0;
  std::uint64_t shard_ = 0;
  std::uint64_t shardMask_ = 0;
};

void SharedAccesses::join(Thread& thread, std::uint32_t space) {
  if (thread.space != nullptr) return;
  thread.space = spaces_[space].lock();
  if (thread.space == nullptr)
    spaces_[space] = thread.space = std::make_shared<AddressSpace>(sitePairs_);
  thread.number = thread.space->addThread();
}

void SharedAccesses::consume(const Batch& batch, const Thread& thread) {
  thread.space->consume(batch, thread.number);
}

std::set<ThreadSharing> SharedAccesses::findings(const Program& program) {
  const auto lineAt = [&](SiteId id) {
    const Linked<SiteFacts>& site = program.sites[id];
    Location line = site.module->locate(site->place);
    line.column = 0;
    return line;
  };
  std::set<ThreadSharing> found;
  for (const auto kind : {DependenceKind::Raw, DependenceKind::War, DependenceKind::Waw}) {
    std::unordered_set<std::uint64_t> pairs;
    sitePairs_[static_cast<std::size_t>(kind)].handOver(pairs);
    for (const std::uint64_t pair : pairs)
      found.insert(
          {program.sites[lowOf(pair)]->variable, kind, lineAt(highOf(pair)), lineAt(lowOf(pair))});
  }
  return found;
}

} // namespace dp
