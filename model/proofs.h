// What the static pre-pass achieved. This is all that `run --no-static` changes in the findings.
#pragma once

#include "model/terms.h"

#include <tuple>

namespace dp {

/// What kept a loop from being proved. Where runs or copies of a loop differ, the last one wins.
enum class Hindrance : std::uint8_t {
  None,
  NotAdmitted, ///< It has a proof, but a guard failed or `--no-static` was given.
  TooLarge,    ///< The proof gave up.
  Lifetime,    ///< A variable in memory begins or ends its life in the loop.
  Branch,      ///< The data decide whether an access happens.
  Address,     ///< An address of the subject is not affine.
  Bound,       ///< The bound or step of the loop, or of one in it, is not affine.
  Effect,      ///< It calls the subject, or does something else than plain reads and writes.
  Shape,       ///< It, or a loop in it, is not counted or has another way out.
};

/// For machines.
constexpr std::string_view nameOf(Hindrance hindrance) {
  return std::array{"",        "not-admitted", "too-large", "lifetime", "branch",
                    "address", "bound",        "effect",    "shape"}
      .at(static_cast<std::size_t>(hindrance));
}

struct LoopProof {
  /// Those that ran without events. The loop is proved if these are all, and are not 0.
  std::uint64_t iterations = 0;
  Hindrance hindrance{}; ///< None for a proved loop.
  std::string subject;   ///< A variable or function, where one is to blame. It may be empty.
  Location where;        ///< Of what stood in the way; else of the loop.

  void add(const LoopProof& other) {
    iterations += other.iterations;
    if (std::tie(hindrance, where, subject) < std::tie(other.hindrance, other.where, other.subject))
      std::tie(hindrance, where, subject) = std::tie(other.hindrance, other.where, other.subject);
  }
};

/// The reads and writes of memory that a profile accounts for.
struct AccessCounts {
  std::uint64_t all = 0;
  std::uint64_t saved = 0; ///< Those that ran without events, thanks to a proof.

  void add(const AccessCounts& other) {
    all += other.all;
    saved += other.saved;
  }
  /// From 0 to 1.
  [[nodiscard]] double savedShare() const {
    return all == 0 ? 0 : static_cast<double>(saved) / static_cast<double>(all);
  }
};

} // namespace dp
