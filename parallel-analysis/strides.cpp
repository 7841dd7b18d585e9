#include "parallel-analysis/strides.h"

#include <algorithm>
#include <cstdlib>

namespace dp {
namespace {

bool meetAcrossIterations(const StridedAccess& a, const StridedAccess& b,
                          std::uint64_t iterations) {
  const Range x = a.rangeOf(0, iterations);
  const Range y = b.rangeOf(0, iterations);
  if (x.address + x.bytes <= y.address || y.address + y.bytes <= x.address) return false;
  if (a.stride != b.stride) return true;
  if (x.stride == 0) return false;

  // Where b's bytes lie after a's, and after those of a's next element.
  const auto distance = static_cast<std::int64_t>(y.address - x.address);
  const std::int64_t stride = x.stride;
  const std::int64_t past = (distance % stride + stride) % stride;
  return (past < spanOf(a.op->delta) && distance != past) ||
         (stride - past < spanOf(b.op->delta) && distance != past - stride);
}

bool isRegular(const StridedAccess& access) {
  const auto& [op, address, stride, start] = access;
  return stride == 0 || (stride >= -kMaxStride && stride <= kMaxStride &&
                         ((address | (address + stride)) & op->strayBits()) == 0);
}

} // namespace

Range StridedAccess::rangeOf(std::uint64_t first, std::uint64_t iterations) const {
  const auto step = static_cast<std::uint32_t>(std::abs(stride));
  return {address + stride * (stride < 0 ? first + iterations - 1 : first),
          step * (iterations - 1) + spanOf(op->delta), op->code, step};
}

bool isSteady(std::span<const StridedAccess> accesses, std::uint64_t iterations) {
  return std::ranges::all_of(accesses, isRegular) &&
         std::ranges::none_of(accesses, [&](const StridedAccess& a) {
           return a.op->code.kind() != RecordKind::Read &&
                  std::ranges::any_of(accesses, [&](const StridedAccess& b) {
                    return meetAcrossIterations(a, b, iterations);
                  });
         });
}

} // namespace dp
