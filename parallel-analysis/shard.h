// Finds the dependences on one set of pages. A shard shares nothing that needs a lock per access.
#pragma once

#include "parallel-analysis/clause_evidence.h"
#include "parallel-analysis/dependence_log.h"
#include "parallel-analysis/shadow_memory.h"
#include "parallel-analysis/update_purity.h"

namespace dp {

class Shard {
public:
  Shard(Program& program, unsigned index, unsigned shards);

  void consume(Batch& batch);
  void handOver(DataObservations& seen);

private:
  struct Access {
    Stamp stamp;
    const Iteration& iteration;
    ObjectId named; ///< The variable that the code names, or 0.
    bool readsBound;
  };

  ObjectId objectOf(const Access& access, const Page& page, std::uint64_t address);
  [[nodiscard]] const Iteration* carrierOf(Stamp source, const Access& access,
                                           std::uint64_t address) const;
  void read(Cell& cell, const Access& access, const Page& page, std::uint64_t address);
  void write(Cell& cell, const Access& access, const Page& page, std::uint64_t address);
  void rememberRead(Cell& cell, const Access& access);
  void consumeRange(const Record& record, const Batch& batch);
  void accessCells(bool writes, const Access& access, Page& page, std::uint64_t begin,
                   std::uint64_t end);

  unsigned index_;
  const Iteration* iterations_ = nullptr;
  ShadowMemory shadow_;
  DependenceLog dependences_;
  UpdatePurity purity_;
  ClauseEvidence evidence_;
  std::unordered_set<std::uint64_t> writtenBounds_;
};

} // namespace dp
