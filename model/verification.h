// What `dp-hybrid verify` measured.
#pragma once

#include "model/terms.h"

#include <tuple>
#include <vector>

namespace dp {

struct MeasuredChange {
  Location where;
  std::string function;
  std::string directive; ///< Its main pragma, without `#pragma omp`.
  double predicted = 1;  ///< The speed-up of the code that it changes.
  double measured = 0;   ///< 0 if it was dropped before it was timed.
  std::string dropped;   ///< The reason; empty if it was kept.

  auto fields() { return std::tie(where, function, directive, predicted, measured, dropped); }
};

struct Verification {
  unsigned threads = 0;
  std::vector<MeasuredChange> changes;
  /// Of the whole program, with the changes that were kept.
  double predicted = 1;
  double plainSeconds = 0;
  double patchedSeconds = 0;
  std::vector<std::string> notes; ///< What was compared, and what was set aside.

  [[nodiscard]] double measured() const {
    return patchedSeconds > 0 ? plainSeconds / patchedSeconds : 1;
  }
  auto fields() {
    return std::tie(threads, changes, predicted, plainSeconds, patchedSeconds, notes);
  }
};

} // namespace dp
