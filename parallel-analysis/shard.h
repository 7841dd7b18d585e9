// Finds the dependences on one set of pages. A shard shares nothing that needs a lock per access.
#pragma once

#include "parallel-analysis/cell_rules.h"
#include "parallel-analysis/shadow_memory.h"

namespace dp {

class Shard {
public:
  Shard(Program& program, unsigned index, unsigned shards)
      : index_(index), rules_(program), shadow_(index, shards, rules_.earlierReads) {}

  void consume(Batch& batch);
  void handOver(DataObservations& seen) { rules_.handOver(seen); }

private:
  void access(Cell& cell, const Page& page, const Record& record);
  /// Returns true if cells have been taken away.
  bool consumeRare(const Record& record);
  void accessCells(Page& page, Record record, std::uint64_t end);

  unsigned index_;
  const Batch* batch_ = nullptr;
  const Iteration* iterations_ = nullptr;
  CellRules rules_;
  ShadowMemory shadow_;
};

} // namespace dp
