// Decides whether a proved nest may run without events.
#include "model/affine.h"
#include "runtime/runtime.h"

#include <span>

namespace dp::runtime {

/// `words` are those of the nest's event. Each guard may assume the ones before it.
bool admit(const NestGuard* guards, std::size_t count, const NestLoop* loops,
           const Coefficient* coefficients, unsigned width, const channel::Word* words)
    DP_EXPORT("admit");

bool admit(const NestGuard* guards, std::size_t count, const NestLoop* loops,
           const Coefficient* coefficients, unsigned width, const channel::Word* words) {
  if (gChannel != nullptr && gChannel->everyIteration) return false;
  const auto formAt = [=](std::size_t index) {
    return formOf(coefficients + index * width, width, words);
  };
  FormBounds bounds(loops, formAt);
  const auto holds = [&](const NestGuard& guard) {
    Form form = formAt(guard.form);
    const NestPosition at = guard.position;
    switch (guard.kind) {
    case NestGuard::Kind::Falls: return form[loops[at.loop].depth] < 0;
    case NestGuard::Kind::Divides:
      return std::ranges::all_of(std::span(form).first(width), [&](std::int64_t term) {
        return term % form[loops[at.loop].depth] == 0;
      });
    case NestGuard::Kind::Within:
      return bounds.least(form, at) >= guard.low && bounds.greatest(form, at) <= guard.high;
    case NestGuard::Kind::Avoids:
      return !__builtin_sub_overflow(form[0], formAt(guard.other)[0], form.data()) &&
             (bounds.least(form, at) > guard.high || bounds.greatest(form, at) < guard.low);
    }
    return false;
  };
  return std::all_of(guards, guards + count, holds) && !bounds.overflowed();
}

} // namespace dp::runtime
