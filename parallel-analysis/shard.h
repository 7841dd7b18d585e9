// Finds the dependences on one set of pages. A shard shares nothing that needs a lock per access.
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
  /// The cells of one block are found and fetched while the block before it is analysed.
  static constexpr std::size_t kBlock = 48;

  [[nodiscard]] const Iteration& iterationOf(const Record& record) const {
    return Batch::iterationAt(iterations_, record.iteration);
  }
  /// Whether the cell covers just the bytes of the access.
  static bool fits(const Cell& cell, const Record& record) {
    return ((cell.write ^ record.stamp) & kSpanMask) == 0;
  }
  void markWrittenPages();
  template <RecordKind Kind, bool Named>
  void access(CellRef found, const Record& record, ObjectId object);
  template <bool Named> void access(CellRef found, const Record& record, ObjectId object);
  void accessNamed(CellRef found, const Record& record);
  void rememberUnwritten(Cell& cell, Stamp read);
  void keepDisplacedReads();
  /// Moves `lasting_` on to the first record, and returns the first that it does not suit.
  const Record* passLoopStarts(const Record* next, const Record* end);
  /// Stops at the first record that is not an access of just one cell, and returns it.
  const Record* consumeUsual(const Record* next, const Record* end, const CellRef* cells);
  /// Returns how many records it took if it had to stop because cells have moved, and else 0.
  std::size_t consumeBlock(std::span<const Record> records, const CellRef* cells);
  void lookUp(const Record* records, CellRef* cells) const;
  /// Returns true if cells have moved.
  bool consumeRare(const Record& record);
  bool consumeRange(const Record& record);
  void accessElement(const Record& record);
  void sweep(Record record, const Range& range);
  void accessRun(CellRef run, const Record& record);
  void leaveQuietly(Cell& cell, const Record& record);
  /// For a page without cells. Returns false if it is to have them, and the access is still to do.
  bool accessRuns(Page& page, Record record, std::uint64_t end, unsigned element, bool quiet);
  void clearRuns(Page& page, std::uint64_t begin, std::uint64_t end);
  void turnRunsIntoCells(Page& page, std::uint64_t start);
  std::vector<PageRuns::Run> takeRuns(Page& page);
  void accessCells(Page& page, Record record, std::uint64_t end);

  unsigned index_;
  const Batch* batch_ = nullptr;
  const Iteration* iterations_ = nullptr;
  CellRules rules_;
  ShadowMemory shadow_;
  std::vector<Page*> writtenPages_;
  std::deque<PageRuns> runs_;
  std::vector<PageRuns*> spareRuns_;
  /// The latest of the batch's lasting invocations to have begun, and when it and the next do.
  const Invocation* const* lasting_ = nullptr;
  Stamp lastingStart_ = 0;
  Stamp nextLastingStart_ = 0;
  /// Reads that newer ones have replaced in their cells. They wait while their stacks are fetched.
  std::array<std::pair<Cell*, Stamp>, kBlock> displaced_{};
  std::pair<Cell*, Stamp>* nextDisplaced_ = displaced_.data();
};

} // namespace dp
