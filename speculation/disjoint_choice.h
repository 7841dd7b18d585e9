// Of changes that lie in or around each other, only one can count.
#pragma once

#include "speculation/nest_overlap.h"

namespace dp {

/// Something worth doing, with its place in the nest.
struct Contender {
  Contender(const NestOverlap& nest, Location where, double shareOfProgram, double worth);

  /// The share of its time that is spent inside the other.
  [[nodiscard]] double shareInside(const Contender& outer) const;
  /// The share of its time that the other covers too, from within or from around it.
  [[nodiscard]] double shareUnder(const Contender& other) const;

  Location place;
  double coverage;
  double merit;
  std::map<Location, double> inside;
};

struct Choice {
  std::size_t index; ///< Among the contenders.
  double fresh;      ///< The share of its time that no earlier choice covers.
};

/// Takes, in their order, those that lie mostly outside the ones taken before. It passes over one
/// that those inside it outdo together.
std::vector<Choice> chooseDisjoint(const std::vector<Contender>& bestFirst);

} // namespace dp
