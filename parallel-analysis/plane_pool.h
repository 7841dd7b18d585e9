#pragma once

#include "parallel-analysis/mapping.h"

#include <future>
#include <vector>

namespace dp {

/// Hands out zeroed blocks of one size, a multiple of the system's pages, and returns dead ones to
/// the system.
class PlanePool {
public:
  explicit PlanePool(std::size_t blockBytes) : blockBytes_(blockBytes) {}

  void* take();
  void give(void* block);

private:
  void addSlab();
  void returnToSystem();

  std::size_t blockBytes_;
  std::vector<Mapping> slabs_;
  std::future<Mapping> nextSlab_;
  std::vector<char*> dirty_; ///< Recently dead, and likely to be in the cache.
  std::vector<char*> zeroed_;
};

} // namespace dp
