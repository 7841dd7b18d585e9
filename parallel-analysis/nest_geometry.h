// A nest's iterations and the cells that they touch, as sets of integer points.
//
// An iteration's coordinates are the counters from the root inwards. All of this throws an
// isl::exception if it runs out of budget, or meets what it cannot describe.
#pragma once

#include "parallel-analysis/event_table.h"
#include "parallel-analysis/nest_instance.h"

#include <isl/cpp.h>

namespace dp {

class NestDomains {
public:
  NestDomains(isl::ctx context, const NestInstance& nest);

  /// The iterations in which a node runs. Null outside the root.
  [[nodiscard]] const isl::set& ofNode(Index node) const { return nodes_[node]; }
  /// The iterations of the loops around a loop in which it is invoked. Null outside the root.
  [[nodiscard]] const isl::set& invocations(Index loop) const { return invocations_[loop]; }
  /// Those that enter the body.
  [[nodiscard]] isl::set iterations(Index loop) const;
  /// The part of a set within the loop that lies in the final iteration of an invocation.
  [[nodiscard]] isl::set inFinalIteration(const isl::set& set, Index loop) const;

  /// The form as a function on the set's points.
  [[nodiscard]] isl::aff on(const isl::set& set, const Form& form) const;

private:
  /// Where the loop's test holds, `ahead` iterations later.
  [[nodiscard]] isl::set passing(const isl::set& set, Index loop, int ahead) const;
  void follow(Index node);

  const NestInstance& nest_;
  std::vector<isl::set> nodes_;
  std::vector<isl::set> invocations_;
};

/// A read or a write, in all iterations.
struct NestAccess {
  Index node = 0;
  std::vector<Index> loops; ///< From the root inwards.
  Stamp site = 0;           ///< With its span.
  AccessCode code;
  Form address{};
  isl::set iterations;
  isl::map cells; ///< From its iterations. Cells have no coordinates until it is in an array.

  std::uint32_t registerNumber = kNone; ///< A register is an array of one cell.

  [[nodiscard]] bool writes() const { return code.kind() == RecordKind::Write; }
};

/// Accesses that may meet each other, and can meet no others.
struct NestArray {
  std::vector<NestAccess> accesses; ///< In the order of the text.
  std::uint64_t lowest = 0;         ///< Of their addresses.
  /// A cell's address is the origin plus its coordinates times the weights.
  std::uint64_t origin = 0;
  std::vector<std::int64_t> weights;

  [[nodiscard]] bool isRegister() const { return accesses.front().registerNumber != kNone; }
};

/// Sorts the accesses into arrays, and fills in their cells.
std::vector<NestArray> arraysOf(const std::vector<NestAccess>& accesses,
                                const NestDomains& domains);

} // namespace dp
