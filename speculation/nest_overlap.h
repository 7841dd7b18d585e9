#pragma once

#include "model/opportunities.h"

#include <map>

namespace dp {

/// How much of one loop's or region's time is spent inside another.
class NestOverlap {
public:
  explicit NestOverlap(const std::vector<Nesting>& nest);

  /// For everything that runs inside `outer`, the share of its time that does. Where a function
  /// has several callers, all that is in it is taken to divide among them alike.
  [[nodiscard]] std::map<Location, double> sharesInside(const Location& outer) const;

private:
  struct Parent {
    std::size_t node;
    double share;
  };

  std::vector<Location> places_; ///< Each after its parents, but for recursion.
  std::vector<std::vector<Parent>> parents_;
};

} // namespace dp
