#include "parallel-analysis/nest_geometry.h"

#include "parallel-analysis/point_sets.h"

#include <boost/pending/disjoint_sets.hpp>
#include <isl/local_space.h>

#include <numeric>
#include <optional>

namespace dp {
namespace {

isl::set notNegative(const isl::aff& function) {
  return isl::manage(isl_pw_aff_nonneg_set(isl::pw_aff(function).release()));
}

isl::set zero(const isl::aff& function) {
  return isl::manage(isl_aff_zero_basic_set(function.copy()));
}

std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  return (value % divisor + divisor) % divisor;
}

struct Interval {
  std::int64_t low;
  std::int64_t high;
};

Interval valuesOf(const Form& form, const NestAccess& access, const NestDomains& domains) {
  const isl::aff function = domains.on(access.iterations, form);
  return {integerOf(access.iterations.min_val(function)),
          integerOf(access.iterations.max_val(function))};
}

/// Of the counters' factors.
std::int64_t commonStride(const Form& form) {
  return std::accumulate(form.begin() + 1, form.end(), std::int64_t{0},
                         std::gcd<std::int64_t, std::int64_t>);
}

/// Their ranges of addresses overlap, and they do not pass each other as two fields of an array of
/// structs do.
bool mayMeet(const NestAccess& a, Interval x, const NestAccess& b, Interval y) {
  if (x.high + spanOf(a.site) <= y.low || y.high + spanOf(b.site) <= x.low) return false;
  const std::int64_t stride = std::gcd(commonStride(a.address), commonStride(b.address));
  const std::int64_t past = stride == 0 ? 0 : modulo(y.low - x.low, stride);
  return past < spanOf(a.site) || stride - past < spanOf(b.site);
}

/// isl is quick only with small factors. So the numbers of an array's elements are split into
/// digits, which gives the rows and columns of the source's subscripts. Any split in which no digit
/// overflows is exact.
class DigitSplitter {
public:
  DigitSplitter(NestArray& array, const NestDomains& domains) : array_(array), domains_(domains) {
    for (const NestAccess& access : array.accesses) {
      Form& number = rest_.emplace_back(access.address);
      number[0] -= static_cast<std::int64_t>(array.lowest);
      weight_ = std::gcd(weight_, std::gcd(number[0], commonStride(number)));
    }
    const unsigned bytes = spanOf(array.accesses.front().site);
    weight_ = weight_ == 0 ? bytes : weight_;
    if (weight_ % bytes != 0 || array.lowest % bytes != 0 ||
        std::ranges::any_of(array.accesses,
                            [&](const NestAccess& access) { return spanOf(access.site) != bytes; }))
      isl::exception::throw_invalid("accesses overlap in part", __FILE__, __LINE__);
    for (Form& number : rest_)
      for (std::int64_t& term : number) term /= weight_;
    array.origin = array.lowest;
  }

  void run() {
    while (std::ranges::any_of(radices(), [&](std::int64_t radix) { return splitOff(radix); })) {
    }
    addDigit(rest_);
  }

private:
  static constexpr std::int64_t kLeastRadix = 4;

  static std::int64_t nearestRest(std::int64_t factor, std::int64_t radix) {
    return modulo(factor + radix / 2, radix) - radix / 2;
  }

  /// The likeliest first. A diagonal's stride is one more than the length of a row.
  [[nodiscard]] std::vector<std::int64_t> radices() const {
    std::set<std::int64_t> factors;
    for (const Form& number : rest_)
      for (const std::int64_t factor : std::span(number).subspan(1))
        factors.insert(std::abs(factor));
    const auto untidiness = [&](std::int64_t radix) {
      std::int64_t sum = 0;
      for (const std::int64_t factor : factors) sum += std::abs(nearestRest(factor, radix));
      return sum;
    };
    std::vector<std::int64_t> radices;
    for (auto factor = factors.lower_bound(kLeastRadix); factor != factors.end(); ++factor) {
      std::array near{*factor, *factor - 1, *factor + 1};
      std::ranges::stable_sort(near, {}, untidiness);
      radices.insert(radices.end(), near.begin(), near.end());
    }
    return radices;
  }

  bool splitOff(std::int64_t radix) {
    std::vector<Form> digits = rest_;
    std::vector<Interval> values;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      for (std::int64_t& factor : std::span(digits[i]).subspan(1))
        factor = nearestRest(factor, radix);
      values.push_back(valuesOf(digits[i], array_.accesses[i], domains_));
      if (values[i].high - values[i].low >= radix) return false;
    }
    const auto start = std::ranges::find_if(values, [&](const Interval& first) {
      return std::ranges::all_of(values, [&](const Interval& other) {
        return modulo(other.low - first.low, radix) + other.high - other.low < radix;
      });
    });
    if (start == values.end()) return false;

    array_.origin += start->low * weight_;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      digits[i][0] += modulo(values[i].low - start->low, radix) - values[i].low;
      rest_[i][0] -= start->low;
      for (std::size_t term = 0; term < rest_[i].size(); ++term)
        rest_[i][term] = (rest_[i][term] - digits[i][term]) / radix;
    }
    addDigit(digits);
    weight_ *= radix;
    return true;
  }

  /// It becomes the cells' first coordinate.
  void addDigit(const std::vector<Form>& digits) {
    array_.weights.insert(array_.weights.begin(), weight_);
    for (std::size_t i = 0; i < digits.size(); ++i) {
      NestAccess& access = array_.accesses[i];
      const isl::map digit = domains_.on(access.iterations, digits[i]).as_map();
      access.cells = digit.range_product(access.cells).flatten_range();
    }
  }

  NestArray& array_;
  const NestDomains& domains_;
  std::vector<Form> rest_; ///< Of each access's element number, what has no digit yet.
  std::int64_t weight_ = 0;
};

} // namespace

NestDomains::NestDomains(isl::ctx context, const NestInstance& nest)
    : nest_(nest), nodes_(nest.facts->nodes.size()), invocations_(nest.facts->loops.size()) {
  nodes_[nest.loop(nest.root).header] = isl::set(context, "{ [] }");
  for (Index node = 0; node < nodes_.size(); ++node)
    if (!nodes_[node].is_null()) follow(node);
}

/// Nodes are in an order in which every edge but a loop's way round leads forwards.
void NestDomains::follow(Index index) {
  const NestNode& node = nest_.facts->nodes[index];
  const Index loop = node.position.loop;
  isl::set& domain = nodes_[index];
  if (index == nest_.loop(loop).header) {
    invocations_[loop] = domain = simplified(domain);
    Form counter{};
    counter[nest_.loop(loop).depth] = 1;
    domain = isl::manage(isl_set_add_dims(domain.release(), isl_dim_set, 1));
    domain = domain.intersect(notNegative(on(domain, counter)));
    domain = domain.intersect(zero(on(domain, counter))).unite(passing(domain, loop, -1));
  }
  domain = simplified(domain);

  const auto lead = [&](Index next, const isl::set& iterations) {
    if (next > index)
      nodes_[next] = nodes_[next].is_null() ? iterations : nodes_[next].unite(iterations);
  };
  if (node.test == kNone) return lead(node.next, domain);
  const isl::aff test = on(domain, nest_.forms[node.test]);
  const isl::set holds = node.equality ? zero(test) : notNegative(test);
  lead(node.next, domain.intersect(holds));
  if (!node.testsLoop)
    lead(node.otherwise, domain.subtract(holds));
  else if (loop != nest_.root)
    lead(node.otherwise, invocations_[loop]);
}

isl::aff NestDomains::on(const isl::set& set, const Form& form) const {
  isl::aff function = isl::aff::zero_on_domain(set.space()).add_constant(form[0]);
  const unsigned first = nest_.loop(nest_.root).depth;
  for (unsigned i = 0; i < set.tuple_dim(); ++i)
    function =
        isl::manage(isl_aff_set_coefficient_val(function.release(), isl_dim_in, static_cast<int>(i),
                                                isl::val(set.ctx(), form[first + i]).release()));
  return function;
}

isl::set NestDomains::passing(const isl::set& set, Index loop, int ahead) const {
  const Form& test = nest_.forms[nest_.loop(loop).test];
  return set.intersect(
      notNegative(on(set, test).add_constant(test[nest_.loop(loop).depth] * ahead)));
}

isl::set NestDomains::iterations(Index loop) const {
  const isl::set& begun = nodes_[nest_.loop(loop).header];
  return nest_.testsFirst(loop) ? passing(begun, loop, 0) : begun;
}

isl::set NestDomains::inFinalIteration(const isl::set& set, Index loop) const {
  return set.subtract(passing(set, loop, nest_.testsFirst(loop) ? 1 : 0));
}

std::vector<NestArray> arraysOf(const std::vector<NestAccess>& all, const NestDomains& domains) {
  std::vector<NestAccess> accesses;
  std::map<std::uint32_t, NestArray> registers;
  for (const NestAccess& access : all)
    (access.registerNumber == kNone ? accesses : registers[access.registerNumber].accesses)
        .push_back(access);

  std::vector<Interval> addresses;
  boost::disjoint_sets_with_storage<> meeting(accesses.size());
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    addresses.push_back(valuesOf(accesses[i].address, accesses[i], domains));
    const auto isWild = [](std::int64_t term) {
      return static_cast<std::uint64_t>(term) + kAddressLimit >= 2 * kAddressLimit;
    };
    if (addresses[i].low <= 0 || isWild(addresses[i].high) ||
        std::ranges::any_of(accesses[i].address, isWild))
      isl::exception::throw_invalid("not an address", __FILE__, __LINE__);
    for (std::size_t other = 0; other < i; ++other)
      if (mayMeet(accesses[i], addresses[i], accesses[other], addresses[other]))
        meeting.union_set(i, other);
  }

  std::vector<NestArray> arrays(accesses.size(), {.lowest = kAddressLimit});
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    NestArray& array = arrays[meeting.find_set(i)];
    array.accesses.push_back(accesses[i]);
    array.lowest = std::min<std::uint64_t>(array.lowest, addresses[i].low);
  }
  std::erase_if(arrays, [](const NestArray& array) { return array.accesses.empty(); });
  for (NestArray& array : arrays) DigitSplitter(array, domains).run();
  for (const auto& [number, array] : registers) arrays.push_back(array);
  return arrays;
}

} // namespace dp
