#pragma once

#include <tbb/parallel_for.h>

#include <atomic>

namespace dp {

/// Runs `body` for each index below `count`, each as a task of TBB's. The counter repeats the order
/// that TBB keeps within its own library, where ThreadSanitizer cannot see it.
template <typename Body> void forEachIndex(std::size_t count, const Body& body) {
  std::atomic<std::size_t> done;
  done.store(0, std::memory_order_release);
  tbb::parallel_for(
      std::size_t{0}, count,
      [&](std::size_t index) {
        done.load(std::memory_order_acquire);
        body(index);
        done.fetch_add(1, std::memory_order_release);
      },
      tbb::simple_partitioner());
  done.load(std::memory_order_acquire);
}

} // namespace dp
