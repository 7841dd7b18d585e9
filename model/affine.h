// Affine functions of a loop nest's counters, and the guards that a proof about them rests on. The
// runtime checks the guards, so this needs libc alone.
//
// Each loop has a counter that starts at 0 and goes up by 1, whatever the source's variable does.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>

namespace dp {

inline constexpr unsigned kMaxNestDepth = 7;
inline constexpr std::uint32_t kOutsideNest = ~std::uint32_t{0};

/// A constant, then a factor for the counter at each depth.
using Form = std::array<std::int64_t, kMaxNestDepth + 1>;

/// One term of a form: a constant plus a word of the nest's event, unless that is 0.
struct Coefficient {
  std::uint64_t word = 0;
  std::uint64_t constant = 0;

  auto fields() { return std::tie(word, constant); }
  auto operator<=>(const Coefficient&) const = default;
};

/// The form whose `width` coefficients start here.
inline Form formOf(const Coefficient* terms, unsigned width, const std::uint64_t* words) {
  Form form{};
  for (unsigned i = 0; i < width; ++i)
    form[i] = static_cast<std::int64_t>((terms[i].word != 0 ? words[terms[i].word] : 0) +
                                        terms[i].constant);
  return form;
}

struct NestPosition {
  std::uint32_t loop = kOutsideNest;
  std::uint32_t pastTest = 0; ///< If not, it is also reached in the iteration whose test fails.

  auto fields() { return std::tie(loop, pastTest); }
  auto operator<=>(const NestPosition&) const = default;
};

struct NestLoop {
  std::uint32_t source = 0; ///< Among the module's loops.
  std::uint32_t depth = 1;
  NestPosition position;
  std::uint32_t test = 0;   ///< The loop goes on while this form is not negative.
  std::uint32_t header = 0; ///< Its first node.

  auto fields() { return std::tie(source, depth, position, test, header); }
};

struct NestGuard {
  enum class Kind : std::uint32_t {
    Falls,   ///< The form falls as the counter of its loop rises.
    Divides, ///< That counter's factor divides all the others, and the constant.
    Within,  ///< The form stays between `low` and `high`.
    Avoids,  ///< The form less form `other` never comes between them.
  };
  Kind kind{};
  std::uint32_t form = 0;
  NestPosition position;
  std::uint64_t other = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// Bounds on a form's values. `formAt` gives a form by its index.
template <typename FormAt> class FormBounds {
public:
  FormBounds(const NestLoop* loops, FormAt formAt) : loops_(loops), formAt_(formAt) {}

  std::int64_t greatest(Form form, NestPosition at) {
    for (; at.loop != kOutsideNest; at = loops_[at.loop].position) {
      const NestLoop& loop = loops_[at.loop];
      const std::int64_t factor = form[loop.depth];
      if (factor <= 0) continue;
      const Form atFirst = form;
      const Form last = lastCounter(loop, at.pastTest != 0);
      for (unsigned i = 0; i < loop.depth; ++i) form[i] = plus(form[i], times(factor, last[i]));
      if (at.pastTest == 0)
        return std::max(greatest(form, loop.position), greatest(atFirst, loop.position));
    }
    return form[0];
  }

  std::int64_t least(Form form, NestPosition at) {
    for (std::int64_t& term : form) term = times(term, -1);
    return times(greatest(form, at), -1);
  }

  /// No bound that has been given since is of any use.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

private:
  /// At least the counter's last value, in terms of the outer counters.
  Form lastCounter(const NestLoop& loop, bool pastTest) {
    Form last = formAt_(loop.test);
    if (const std::int64_t step = times(last[loop.depth], -1); step > 1) {
      const std::int64_t room = greatest(last, loop.position);
      last = {room < 0 ? -1 : room / step};
    }
    last[0] = plus(last[0], pastTest ? 0 : 1);
    return last;
  }

  std::int64_t plus(std::int64_t a, std::int64_t b) {
    overflowed_ |= __builtin_add_overflow(a, b, &a);
    return a;
  }
  std::int64_t times(std::int64_t a, std::int64_t b) {
    overflowed_ |= __builtin_mul_overflow(a, b, &a);
    return a;
  }

  const NestLoop* loops_;
  FormAt formAt_;
  bool overflowed_ = false;
};

} // namespace dp
