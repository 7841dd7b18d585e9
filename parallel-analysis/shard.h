// Keeps the shadow memory of one set of pages, and finds the dependences there, except that it
// leaves most RAW and WAW to a FlowFinder. A shard shares nothing that needs a lock per access.
#pragma once

#include "parallel-analysis/cell_rules.h"
#include "parallel-analysis/page_runs.h"
#include "parallel-analysis/shadow_memory.h"

namespace dp {

class Shard {
public:
  Shard(Program& program, unsigned index, unsigned shards)
      : index_(index), rules_(program), shadow_(index, shards, rules_.earlierReads) {}

  void consume(Batch& batch);
  void handOver(DataObservations& seen) { rules_.handOver(seen); }

private:
  static constexpr std::size_t kBlock = CellRules::kMostWaiting;
  /// A cell is found and fetched this many records before its own. The reference waits in the
  /// record's place in `Batch::lastWrites`.
  static constexpr std::size_t kAhead = 32;

  [[nodiscard, gnu::always_inline]] std::uint64_t lookUp(const Record& record) const {
    const CellRef cell = shadow_.findCell(record.address);
    cell.prefetch();
    return std::bit_cast<std::uint64_t>(cell);
  }
  [[nodiscard]] ObjectId ownerOf(const Record& record) const {
    return shadow_.pageOrBlank(record.address).ownerOf(record.address);
  }
  [[nodiscard]] const Iteration& iterationOf(const Record& record) const {
    return Batch::iterationAt(iterations_, record.iteration);
  }
  /// Whether the cell covers just the bytes of the access.
  static bool fits(const Cell& cell, const Record& record) {
    return ((cell.write ^ record.stamp) & kSpanMask) == 0;
  }
  void markWrittenPages();
  /// A loop that ends in this batch can have no WAR on what the batch does not write.
  void rememberUnwritten(Cell& cell, Stamp read);
  /// These leave the dependence on the last write to their caller. This returns the object.
  ObjectId accessAny(CellRef found, const Record& record);
  /// These return false, having changed no cell, unless the record is of a usual sort.
  template <RecordKind Kind, std::uint32_t Traits, bool HasObject>
  bool accessUsual(Cell& cell, Stamp& slot, const Record& record, ObjectId object);
  template <bool HasObject>
  bool readUnwritten(Cell& cell, Stamp& slot, const Record& record, ObjectId object);
  template <bool HasObject>
  bool accessUsual(std::uint32_t form, Stamp& slot, const Record& record, ObjectId object);
  bool accessVariable(CellRef found, Stamp& slot, Record& record);
  bool clearUsual(CellRef found, const Record& record);
  void accessCell(CellRef found, const Record& record);
  void consumeBlock(Record* next, const Record* end, Stamp* slot);
  /// Moves `lasting_` on to the first record, and returns the first that it does not suit.
  const Record* passLoopStarts(const Record* next, const Record* end);
  void consumeRare(Record* record, Stamp* slot);
  /// These return true if cells have moved.
  bool consumeRange(const Record& record);
  bool consumeClear(const Range& range);
  bool clear(Page& page, std::uint64_t begin, std::uint64_t end);
  void accessElement(const Record& record);
  void sweep(Record record, const Range& range);
  void leaveQuietly(Cell& cell, const Record& record);
  /// For a page without cells. Returns false if it is to have them, and the access is still to do.
  bool accessRuns(Page& page, Record record, std::uint64_t end, unsigned element, bool quiet);
  void clearRuns(Page& page, std::uint64_t begin, std::uint64_t end);
  void turnRunsIntoCells(Page& page, std::uint64_t start);
  std::vector<PageRuns::Run> takeRuns(Page& page);
  void accessCellOfRange(CellRef found, const Record& record, ObjectId owner);
  void accessCells(Page& page, const Record& whole, std::uint64_t end);

  unsigned index_;
  const Batch* batch_ = nullptr;
  const Iteration* iterations_ = nullptr;
  CellRules rules_;
  ShadowMemory shadow_;
  std::vector<Page*> writtenPages_;
  std::unordered_map<const Page*, PageRuns> runs_;
  std::uint64_t runsTaken_ = 0;
  /// The latest of the batch's lasting invocations to have begun, and when it and the next do.
  const Invocation* const* lasting_ = nullptr;
  Stamp lastingStart_ = 0;
  Stamp nextLastingStart_ = 0;
};

} // namespace dp
