// Finds the bytes that pass between the threads of one process. Loops are judged within a stream,
// so this keeps a small shadow of its own, of who touched what last. Batches come to it in the
// order of the threads' synchronisation.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

namespace dp {

class SharedAccesses {
public:
  class AddressSpace;

  /// A stream's part in it, which keeps its process's shadow alive.
  struct Thread {
    std::shared_ptr<AddressSpace> space;
    std::uint32_t number = 0;
  };

  /// Does nothing for a thread that has joined already.
  void join(Thread& thread, std::uint32_t space);
  static void consume(const Batch& batch, const Thread& thread);
  [[nodiscard]] std::set<ThreadSharing> findings(const Program& program);

private:
  std::unordered_map<std::uint32_t, std::weak_ptr<AddressSpace>> spaces_;
  std::array<PairSet, 3> sitePairs_; ///< Source and sink, by DependenceKind.
};

} // namespace dp
