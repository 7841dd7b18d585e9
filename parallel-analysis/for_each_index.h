#pragma once

#include <tbb/parallel_for.h>

#include <atomic>
#include <exception>
#include <vector>

namespace dp {

/// Runs `body` for each index below `count`, each as a task of TBB's. If some throw, the first
/// index's exception goes on, whatever the scheduling. The counter repeats the order that TBB keeps
/// within its own library, where ThreadSanitizer cannot see it.
template <typename Body> void forEachIndex(std::size_t count, const Body& body) {
  std::vector<std::exception_ptr> faults(count);
  std::atomic<std::size_t> done;
  done.store(0, std::memory_order_release);
  tbb::parallel_for(
      std::size_t{0}, count,
      [&](std::size_t index) {
        done.load(std::memory_order_acquire);
        try {
          body(index);
        } catch (...) {
          faults[index] = std::current_exception();
        }
        done.fetch_add(1, std::memory_order_release);
      },
      tbb::simple_partitioner());
  done.load(std::memory_order_acquire);
  for (const std::exception_ptr& fault : faults)
    if (fault) std::rethrow_exception(fault);
}

} // namespace dp
