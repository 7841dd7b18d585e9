#include "speculation/disjoint_choice.h"

#include <algorithm>

namespace dp {
namespace {

constexpr double kMostly = 0.5;

std::vector<Choice> chooseAmong(const std::vector<Contender>& all, auto isEligible) {
  std::vector<Choice> taken;
  for (std::size_t index = 0; index < all.size(); ++index) {
    double fresh = 1;
    for (const Choice& choice : taken) fresh -= all[index].shareUnder(all[choice.index]);
    if (fresh > kMostly && isEligible(all[index])) taken.push_back({index, fresh});
  }
  return taken;
}

bool isOutdone(const Contender& outer, const std::vector<Contender>& all) {
  double sum = 0;
  for (const auto& [index, fresh] : chooseAmong(all, [&](const Contender& one) {
         return one.shareInside(outer) > kMostly && outer.shareInside(one) == 0;
       }))
    sum += fresh * all[index].shareInside(outer) * all[index].merit;
  return sum > outer.merit;
}

} // namespace

Contender::Contender(const NestOverlap& nest, Location where, double shareOfProgram, double worth)
    : place(std::move(where)), coverage(shareOfProgram), merit(worth),
      inside(nest.sharesInside(place)) {
  inside[place] = 1;
}

double Contender::shareInside(const Contender& outer) const {
  const auto found = outer.inside.find(place);
  return found == outer.inside.end() ? 0 : found->second;
}

double Contender::shareUnder(const Contender& other) const {
  return std::max(shareInside(other), other.shareInside(*this) * other.coverage / coverage);
}

std::vector<Choice> chooseDisjoint(const std::vector<Contender>& bestFirst) {
  return chooseAmong(bestFirst, [&](const Contender& one) { return !isOutdone(one, bestFirst); });
}

} // namespace dp
