#include "parallel-analysis/write_probe.h"

#include <algorithm>
#include <span>

namespace dp {

void WriteProbe::addRange(const Range& range) {
  if (range.stride <= 8) return written_.add(range.address, range.bytes);
  const std::uint64_t elements = range.bytes / range.stride + 1;
  if (elements > kHalfInstructions) return written_.add(range.address, elements * 8);
  for (std::uint64_t offset = 0; offset < range.bytes; offset += range.stride)
    written_.add(range.address + offset, 1);
}

void WriteProbe::scanBetween(const Batch& batch, Stamp from, Stamp until) {
  // A range has a record in each shard that it touches, and counts in that of its first page.
  const std::size_t shards = batch.records.size();
  for (std::size_t shard = 0; shard < shards; ++shard) {
    const std::span<const Record> records(batch.records[shard], batch.ends[shard]);
    for (auto record = std::ranges::lower_bound(records, from, {}, &Record::stamp);
         record != records.end() && record->stamp < until; ++record) {
      const RecordKind kind = record->code.kind();
      if (kind == RecordKind::Write || kind == RecordKind::Modify) written_.add(record->address, 1);
      if (kind != RecordKind::Range || (record->address >> kPageBits) % shards != shard) continue;
      const Range& range = batch.ranges[record->code.subject()];
      if (range.code.kind() != RecordKind::Read) addRange(range);
    }
  }
}

void WriteProbe::scan(const Batch& batch, Stamp end) {
  const Stamp half = start_ + stampAt(kHalfInstructions);
  if (!pastFirstHalf_) {
    scanBetween(batch, start_, std::min(half, end));
    inFirstHalf_ = written_.bytes();
    pastFirstHalf_ = end >= half;
  }
  if (pastFirstHalf_) scanBetween(batch, half, std::min(half + stampAt(kHalfInstructions), end));
}

double WriteProbe::bytesIn(std::uint64_t length) const {
  const double halvesLeft = std::max(0.0, static_cast<double>(length) / kHalfInstructions - 2);
  const auto bytes = static_cast<double>(written_.bytes());
  // One long range at the start of the second half says little about the rest.
  const auto rate =
      static_cast<double>(std::min(written_.bytes() - inFirstHalf_, kHalfInstructions));
  return bytes + rate * halvesLeft;
}

} // namespace dp
