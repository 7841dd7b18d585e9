// isl would solve a linear program for each row. Here each convex piece is projected once onto its
// first one, two, ... coordinates, which gives the bounds of a plain loop nest.
#include "parallel-analysis/point_sets.h"

#include "parallel-analysis/strides.h"

#include <isl/mat.h>

#include <algorithm>
#include <limits>

namespace dp {
namespace {

/// Shards take a batch one after another, so a longer row would leave all but one of them idle.
constexpr std::uint64_t kLongestRow = 1U << 20U;

/// A constant and a factor for each coordinate, whose sum is not negative.
using Constraint = std::vector<std::int64_t>;

std::vector<Constraint> constraintsOf(const isl::basic_set& set) {
  std::vector<Constraint> all;
  for (const bool equalities : {false, true}) {
    const auto matrixOf =
        equalities ? isl_basic_set_equalities_matrix : isl_basic_set_inequalities_matrix;
    const std::unique_ptr<isl_mat, decltype(&isl_mat_free)> matrix(
        matrixOf(set.get(), isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div), isl_mat_free);
    if (matrix == nullptr) isl::exception::throw_last_error(set.ctx());
    for (int row = 0; row < isl_mat_rows(matrix.get()); ++row) {
      Constraint constraint;
      for (int column = 0; column < isl_mat_cols(matrix.get()); ++column)
        constraint.push_back(
            integerOf(isl::manage(isl_mat_get_element_val(matrix.get(), row, column))));
      all.push_back(constraint);
      if (!equalities) continue;
      std::ranges::transform(constraint, constraint.begin(), std::negate());
      all.push_back(constraint);
    }
  }
  return all;
}

class ConvexPiece {
public:
  /// What the piece's constraints divide or round becomes further coordinates.
  explicit ConvexPiece(const isl::basic_set& piece) {
    isl::basic_set set = isl::manage(isl_basic_set_lift(piece.copy())).flatten();
    levels_.resize(set.tuple_dim());
    point_.resize(levels_.size());
    for (std::size_t level = levels_.size(); level-- > 0;) {
      for (Constraint& constraint : constraintsOf(set)) {
        if (constraint[level + 1] == 0) continue;
        for (std::size_t outer = 0; outer < level; ++outer)
          levels_[outer].boundsOthers |= constraint[outer + 1] != 0;
        levels_[level].constraints.push_back(std::move(constraint));
      }
      set = isl::manage(isl_basic_set_remove_dims(set.release(), isl_dim_set, level, 1));
    }
  }

  std::uint64_t count(std::size_t level = 0) {
    if (level == levels_.size()) return 1;
    const auto [first, last] = boundsAt(level);
    if (first > last) return 0;
    if (!levels_[level].boundsOthers) return (last - first + 1) * count(level + 1);
    std::uint64_t sum = 0;
    for (point_[level] = first; point_[level] <= last; ++point_[level]) sum += count(level + 1);
    return sum;
  }

  void scan(std::uint64_t address, std::span<const std::int64_t> weights, auto& addRow,
            std::size_t level = 0) {
    const auto [first, last] = boundsAt(level);
    if (first > last) return;
    const std::uint64_t weight = level < weights.size() ? weights[level] : 0;
    if (level + 1 == levels_.size())
      return addRow(Row{address + weight * first, static_cast<std::uint64_t>(last - first + 1),
                        first == last ? 0 : weight});
    for (point_[level] = first; point_[level] <= last; ++point_[level])
      scan(address + weight * point_[level], weights, addRow, level + 1);
  }

private:
  struct Level {
    std::vector<Constraint> constraints; ///< On its coordinate and those before.
    bool boundsOthers = false;
  };

  [[nodiscard]] std::pair<std::int64_t, std::int64_t> boundsAt(std::size_t level) const {
    std::int64_t first = std::numeric_limits<std::int64_t>::min();
    std::int64_t last = std::numeric_limits<std::int64_t>::max();
    for (const Constraint& constraint : levels_[level].constraints) {
      __int128 room = constraint[0];
      for (std::size_t outer = 0; outer < level; ++outer)
        room += __int128{constraint[outer + 1]} * point_[outer];
      const std::int64_t factor = constraint[level + 1];
      if (const std::int64_t size = std::abs(factor); size != 1)
        room = (room < 0 ? room - size + 1 : room) / size;
      if (factor > 0)
        first = static_cast<std::int64_t>(std::max<__int128>(first, -room));
      else
        last = static_cast<std::int64_t>(std::min<__int128>(last, room));
    }
    return {first, last};
  }

  std::vector<Level> levels_;
  std::vector<std::int64_t> point_;
};

void forEachPiece(const isl::set& set, auto visit) {
  isl::manage(isl_set_make_disjoint(isl_set_compute_divs(simplified(set).release())))
      .foreach_basic_set([&](const isl::basic_set& piece) {
        if (!piece.is_empty()) visit(ConvexPiece(piece));
      });
}

/// Whether `next` goes on where `row` ends, and then adds it.
bool extend(Row& row, const Row& next) {
  const std::uint64_t gap = next.address - (row.address + (row.count - 1) * row.stride);
  if (gap == 0 || gap > kMaxStride || (row.count > 1 && gap != row.stride) ||
      (next.count > 1 && gap != next.stride) || row.count + next.count > kLongestRow)
    return false;
  row = {row.address, row.count + next.count, gap};
  return true;
}

} // namespace

std::int64_t integerOf(const isl::val& value) {
  if (!value.is_int() || value.abs().gt(std::numeric_limits<std::int64_t>::max()))
    isl::exception::throw_invalid("not a small integer", __FILE__, __LINE__);
  return value.num_si();
}

isl::set simplified(const isl::set& set) {
  const isl::set merged = set.coalesce();
  return set.n_basic_set() <= 1 || !set.involves_locals() || merged.is_equal(set) ? merged : set;
}

isl::map simplified(const isl::map& map) { return simplified(map.wrap()).unwrap(); }

std::uint64_t countPoints(const isl::set& set) {
  std::uint64_t count = 0;
  forEachPiece(set, [&](ConvexPiece piece) { count += piece.count(); });
  return count;
}

std::vector<Row> rowsOf(const isl::set& set, std::uint64_t origin,
                        std::span<const std::int64_t> weights) {
  std::vector<Row> rows;
  const auto addRow = [&](Row row) {
    const std::uint64_t most = row.stride > kMaxStride ? 1 : kLongestRow;
    while (row.count > 0) {
      const std::uint64_t count = std::min(row.count, most);
      const Row part{row.address, count, count > 1 ? row.stride : 0};
      if (rows.empty() || !extend(rows.back(), part)) rows.push_back(part);
      row.address += count * row.stride;
      row.count -= count;
    }
  };
  forEachPiece(set, [&](ConvexPiece piece) { piece.scan(origin, weights, addRow); });
  return rows;
}

} // namespace dp
