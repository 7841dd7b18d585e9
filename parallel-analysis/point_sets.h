// Goes through the integer points of bounded sets, a row at a time.
#pragma once

#include <isl/cpp.h>

#include <cstdint>
#include <span>
#include <vector>

namespace dp {

/// Addresses at equal distances, in rising order.
struct Row {
  std::uint64_t address = 0;
  std::uint64_t count = 0;
  std::uint64_t stride = 0; ///< 0 if it has only one.
};

/// Throws an isl::exception for anything but an integer that fits.
std::int64_t integerOf(const isl::val& value);

/// The same points in fewer pieces, if isl finds such. Use these, and not its `coalesce`: in
/// release 0.25, that may add points when it merges pieces with a division in their constraints.
isl::set simplified(const isl::set& set);
isl::map simplified(const isl::map& map);

std::uint64_t countPoints(const isl::set& set);

/// The address of a point is `origin` plus its coordinates times the weights.
std::vector<Row> rowsOf(const isl::set& set, std::uint64_t origin,
                        std::span<const std::int64_t> weights);

} // namespace dp
