#include "parallel-analysis/strides.h"

#include <cstdlib>

namespace dp {
namespace {

/// Past this, finding a sweep's pages would cost more than its accesses.
constexpr std::int64_t kMaxStride = 16 * kPageBytes;

} // namespace

Range Strides::rangeOf(const MemoryOp& op, std::uint64_t first, std::uint64_t iterations) const {
  const std::int64_t stride = strideOf(op);
  const auto step = static_cast<std::uint32_t>(std::abs(stride));
  return {wordAt(op.slot, stride < 0 ? first + iterations - 1 : first) + op.offset,
          step * (iterations - 1) + spanOf(op.delta), op.code, step};
}

bool Strides::meetAcrossIterations(const MemoryOp& a, const MemoryOp& b) const {
  // What follows the last back edge is one more iteration, or the start of one.
  const Range x = rangeOf(a, 0, count() + 1);
  const Range y = rangeOf(b, 0, count() + 1);
  if (x.address + x.bytes <= y.address || y.address + y.bytes <= x.address) return false;
  if (strideOf(a) != strideOf(b)) return true;
  if (x.stride == 0) return false;

  // Where b's bytes lie after a's, and after those of a's next element.
  const auto distance = static_cast<std::int64_t>(y.address - x.address);
  const std::int64_t stride = x.stride;
  const std::int64_t past = (distance % stride + stride) % stride;
  return (past < spanOf(a.delta) && distance != past) ||
         (stride - past < spanOf(b.delta) && distance != past - stride);
}

bool Strides::isSteady(std::span<const MemoryOp> accesses) const {
  const auto isRegular = [&](const MemoryOp& op) {
    const std::int64_t stride = strideOf(op);
    const std::uint64_t first = wordAt(op.slot, 0) + op.offset;
    return stride == 0 || (stride >= -kMaxStride && stride <= kMaxStride &&
                           ((first | (first + stride)) & op.strayBits()) == 0);
  };
  return std::ranges::all_of(accesses, isRegular) &&
         std::ranges::none_of(accesses, [&](const MemoryOp& a) {
           return a.code.kind() != RecordKind::Read &&
                  std::ranges::any_of(
                      accesses, [&](const MemoryOp& b) { return meetAcrossIterations(a, b); });
         });
}

} // namespace dp
