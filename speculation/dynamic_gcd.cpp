// Access i of `a` and j of `b` overlap if the second starts `gap` bytes after the first, for some
// gap between their widths. Each gap gives the equation i * a.stride - j * b.stride = b.base -
// a.base - gap, whose solutions, if the strides' GCD divides the right side, are one progression.
#include "speculation/dynamic_gcd.h"

#include <boost/integer/mod_inverse.hpp>

#include <algorithm>
#include <numeric>

namespace dp {
namespace {

using Wide = __int128;

Wide floorOf(Wide numerator, Wide denominator) {
  const Wide quotient = numerator / denominator;
  return quotient - (numerator % denominator != 0 && (numerator < 0) != (denominator < 0) ? 1 : 0);
}

Wide modulo(Wide value, Wide modulus) { return value - floorOf(value, modulus) * modulus; }

/// The whole numbers from `low` to `high`.
struct Terms {
  Wide low;
  Wide high;

  /// Keeps each t for which `least <= origin + t * step <= most`. The step is not zero.
  void keepWhere(Wide origin, Wide step, Wide least, Wide most) {
    if (step < 0) std::swap(least, most);
    low = std::max(low, -floorOf(origin - least, step));
    high = std::min(high, floorOf(most - origin, step));
  }
  [[nodiscard]] Progression along(Wide origin, Wide step) const {
    return {static_cast<std::uint64_t>(origin + low * step), static_cast<std::int64_t>(step),
            static_cast<std::uint64_t>(std::max<Wide>(0, high - low + 1))};
  }
};

/// The accesses of `row` that touch the bytes which all of `fixed` touch.
Progression touching(const Strided& row, const Strided& fixed) {
  Terms terms{0, Wide{row.count} - 1};
  if (row.stride != 0)
    terms.keepWhere(row.base, row.stride, Wide{fixed.base} - row.width + 1,
                    Wide{fixed.base} + fixed.width - 1);
  return terms.along(0, 1);
}

} // namespace

void dynamicGcd(const Strided& a, const Strided& b,
                const std::function<bool(const Conflicts&)>& visit) {
  if (a.width == 0 || b.width == 0 || a.end() <= b.low() || b.end() <= a.low()) return;
  if (a.stride == 0 || b.stride == 0) {
    const Conflicts all = a.stride == 0 ? Conflicts{{0, 1, a.count}, touching(b, a)}
                                        : Conflicts{touching(a, b), {0, 1, b.count}};
    if (all.a.count > 0 && all.b.count > 0) visit(all);
    return;
  }

  const std::int64_t gcd = std::gcd(a.stride, b.stride);
  const std::int64_t p = a.stride / gcd;
  const std::int64_t q = b.stride / gcd;
  const std::int64_t period = std::abs(q);
  const Wide inverse =
      period == 1
          ? 0
          : boost::integer::mod_inverse(static_cast<std::int64_t>(modulo(p, period)), period);
  const Wide apart = Wide{b.base} - Wide{a.base};
  const Wide leastGap = 1 - Wide{b.width};
  for (Wide gap = leastGap + modulo(apart - leastGap, gcd); gap < Wide{a.width}; gap += gcd) {
    const Wide side = (apart - gap) / gcd;
    const Wide i = modulo(side, period) * inverse % period;
    const Wide j = (i * p - side) / q;
    const Wide stepOfJ = q < 0 ? -p : p;
    Terms terms{0, floorOf(Wide{a.count} - 1 - i, period)};
    terms.keepWhere(j, stepOfJ, 0, Wide{b.count} - 1);
    if (terms.low <= terms.high && !visit({terms.along(i, period), terms.along(j, stepOfJ), true}))
      return;
  }
}

} // namespace dp
