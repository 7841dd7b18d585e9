// A dependence joins an access to a stamp in its cell. Among the running loops, the deepest that
// began before that stamp encloses both ends, and carries the dependence if its current iteration
// began after the stamp.
#include "parallel-analysis/shard.h"

namespace dp {
namespace {

/// How many records ahead a cell is fetched; about one trip to memory.
constexpr std::ptrdiff_t kPrefetchDistance = 12;

} // namespace

Shard::Shard(Program& program, unsigned index, unsigned shards)
    : index_(index), shadow_(index, shards), dependences_(program), purity_(program),
      evidence_(program) {}

[[gnu::always_inline]] inline ObjectId Shard::objectOf(const Access& access, const Page& page,
                                                       std::uint64_t address) {
  if (access.named != 0) return access.named;
  const ObjectId owner = page.ownerOf(address);
  if (owner != 0) evidence_.notePointerAccess(owner, access.iteration);
  return owner;
}

[[gnu::always_inline]] inline const Iteration* Shard::carrierOf(Stamp source, const Access& access,
                                                                std::uint64_t address) const {
  if (source >= access.iteration.start || source < kFirstStamp) return nullptr;
  const Iteration* common = commonAncestor(iterations_, &access.iteration, source);
  // A callee's registers are new in each call, though their addresses are not.
  const bool live = address < kRegisterSpace + common->registerEnd * std::uint64_t{8};
  return source < common->start && live ? common : nullptr;
}

[[gnu::always_inline]] inline void Shard::rememberRead(Cell& cell, const Access& access) {
  // An earlier read in the same invocation is a witness for all that this one would be.
  if (cell.read >= access.iteration.loopStart) return;
  const Stamp last = std::exchange(cell.read, access.stamp);
  if (last == 0) return;
  EarlierReads& earlier = shadow_.earlierReads;
  const Iteration* common = commonAncestor(iterations_, &access.iteration, last);
  const bool carried = last < common->start;
  // Reads that no running loop can tell from `last` any more are dropped, but for one witness.
  const Stamp alike = std::max(carried ? common->loopStart : common->start, kFirstStamp);
  Stamp witness = last;
  for (Stamp top = 0; (top = earlier.top(cell.earlier)) >= alike; earlier.pop(cell.earlier))
    witness = top;
  if (carried) earlier.push(cell.earlier, witness);
}

[[gnu::always_inline]] inline void Shard::read(Cell& cell, const Access& access, const Page& page,
                                               std::uint64_t address) {
  const ObjectId object = objectOf(access, page, address);
  if (const Iteration* carrier = carrierOf(cell.write, access, address))
    dependences_.note<DependenceKind::Raw>(cell.write, access.stamp, *carrier, object);
  if (object != 0) evidence_.noteRead(object, cell.write, access.iteration);
  if (((cell.write | cell.read | access.stamp) & kUpdateBit) != 0) {
    purity_.compare(cell.write, access.stamp, access.iteration);
    purity_.compare(cell.read, access.stamp, access.iteration);
  }
  if (access.readsBound && cell.write >= access.iteration.loopStart) [[unlikely]]
    writtenBounds_.insert(pairOf(access.iteration.loop, siteOf(access.stamp)));
  rememberRead(cell, access);
}

[[gnu::always_inline]] inline void Shard::write(Cell& cell, const Access& access, const Page& page,
                                                std::uint64_t address) {
  const ObjectId object = objectOf(access, page, address);
  if (const Iteration* carrier = carrierOf(cell.write, access, address))
    dependences_.note<DependenceKind::Waw>(cell.write, access.stamp, *carrier, object);
  if (((cell.write | cell.read | access.stamp) & kUpdateBit) != 0) {
    purity_.compare(cell.write, access.stamp, access.iteration);
    purity_.compare(cell.read, access.stamp, access.iteration);
  }
  EarlierReads& earlier = shadow_.earlierReads;
  for (Stamp read = cell.read;; read = earlier.top(cell.earlier), earlier.pop(cell.earlier)) {
    if (const Iteration* carrier = carrierOf(read, access, address))
      dependences_.note<DependenceKind::War>(read, access.stamp, *carrier, object, cell.write);
    if (cell.earlier == 0) break;
  }
  cell.write = (access.stamp & ~kSpanMask) | (cell.write & kSpanMask);
  cell.read = 0;
}

void Shard::accessCells(bool writes, const Access& access, Page& page, std::uint64_t begin,
                        std::uint64_t end) {
  Stamp neighbour = 0;
  shadow_.forEachCell(page, begin, end, [&](Cell& cell, std::uint64_t address) {
    const Stamp latest = std::max(neighbour, cell.write);
    if ((access.stamp & latest & kUpdateBit) != 0 && address != begin &&
        timeOf(neighbour) != timeOf(cell.write))
      purity_.noteOverlap(latest, access.stamp, access.iteration);
    neighbour = cell.write;
    if (writes)
      write(cell, access, page, address);
    else
      read(cell, access, page, address);
  });
  if (writes) shadow_.join(page, begin, end);
}

void Shard::consumeRange(const Record& record, const Batch& batch) {
  using enum RecordKind;
  const Iteration& iteration = iterations_[record.iteration];
  const RecordKind kind = record.kind();
  if (kind == LoopEnd) return evidence_.noteLoopEnd(iteration, record.address, record.stamp);

  const Range& range = batch.ranges[record.subject()];
  const Access access{record.stamp, iteration, range.object, record.readsBound()};
  const bool ends = kind == Clear || kind == Free;
  shadow_.forEachPage(record.address, range.bytes, !ends || range.object != 0,
                      [&](Page& page, std::uint64_t begin, std::uint64_t end) {
                        if (!ends) return accessCells(kind == WriteRange, access, page, begin, end);
                        if (kind == Free && iteration.depth > 0 && page.planes[0] != nullptr)
                          accessCells(true, access, page, begin, end);
                        shadow_.clear(page, begin, end);
                        if (range.object != 0) shadow_.setOwner(page, begin, end, range.object);
                      });
}

void Shard::consume(Batch& batch) {
  iterations_ = batch.iterations.data();
  dependences_.beginBatch(batch);
  purity_.beginBatch(batch);
  evidence_.beginBatch(batch);

  const Record* const end = batch.ends[index_];
  for (const Record* record = batch.records[index_].get(); record != end; ++record) {
    if (end - record > kPrefetchDistance) {
      const std::uint64_t ahead = record[kPrefetchDistance].address;
      if (const Page* page = shadow_.findPage(ahead))
        __builtin_prefetch(page->planes[ahead % 8] + Page::wordOf(ahead));
    }
    if (record->kind() > RecordKind::Write) [[unlikely]] {
      consumeRange(*record, batch);
      continue;
    }
    const std::uint64_t address = record->address;
    const Access access{record->stamp, iterations_[record->iteration], record->subject(),
                        record->readsBound()};
    const bool writes = record->kind() == RecordKind::Write;
    Page& page = shadow_.pageOf(address);
    Cell* cell = page.exactCell(address, access.stamp);
    if (cell == nullptr) [[unlikely]]
      accessCells(writes, access, page, address, address + spanOf(access.stamp));
    else if (writes)
      write(*cell, access, page, address);
    else
      read(*cell, access, page, address);
  }
}

void Shard::handOver(DataObservations& seen) {
  dependences_.handOver(seen);
  purity_.handOver(seen);
  seen.writtenBounds.merge(writtenBounds_);
}

} // namespace dp
