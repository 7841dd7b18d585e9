// A shard's inline paths, for the accesses that fit their cells and tell updates and clauses
// nothing new. Any call that they make is their last step, so that nothing needs saving around it.
#pragma once

#include "parallel-analysis/shard.h"

namespace dp {

[[gnu::always_inline]] inline void Shard::rememberUnwritten(Cell& cell, Stamp read) {
  if (const Stamp last = cell.keepRead(read, lastingStart_);
      last != 0 && !rules_.isWitnessed(cell, last, read))
    rules_.displace(cell, last, **lasting_);
}

template <RecordKind Kind, std::uint32_t Traits, bool HasObject>
[[gnu::always_inline]] inline bool Shard::accessUsual(Cell& cell, Stamp& slot, const Record& record,
                                                      ObjectId object) {
  const MemoryAccess access{record.stamp, iterationOf(record), object};
  fetchAhead(&access.iteration);
  if (isUpdate(access.stamp) != (Traits == AccessCode::kUpdate)) __builtin_unreachable();
  if (!fits(cell, record) || !rules_.knows<Kind, HasObject>(cell, access)) [[unlikely]]
    return false;
  slot = cell.write;
  if (Kind == RecordKind::Read)
    rules_.remember(cell, access.stamp, access.iteration);
  else
    rules_.overwrite(cell, access);
  return true;
}

template <bool HasObject>
[[gnu::always_inline]] inline bool Shard::readUnwritten(Cell& cell, Stamp& slot,
                                                        const Record& record, ObjectId object) {
  const Stamp write = cell.write;
  const Stamp stamp = record.stamp;
  if (isUpdate(stamp)) __builtin_unreachable();
  if ((HasObject || (((write ^ stamp) | cell.read) & (kSpanMask | kUpdateBit)) != 0) &&
      (!fits(cell, record) || !rules_.knows<RecordKind::Read, HasObject>(
                                  cell, {stamp, iterationOf(record), object}))) [[unlikely]]
    return false;
  slot = write;
  rememberUnwritten(cell, stamp);
  return true;
}

/// `form` is the record's code with its page's flags, as if the page had no variables.
template <bool HasObject>
[[gnu::always_inline]] inline bool Shard::accessUsual(std::uint32_t form, Stamp& slot,
                                                      const Record& record, ObjectId object) {
  using enum RecordKind;
  constexpr std::uint32_t kUpdate = AccessCode::kUpdate;
  constexpr std::uint32_t kOnUnwrittenPage = CellRef::kExists | CellRef::kAnonymous;
  constexpr std::uint32_t kOnWrittenPage = kOnUnwrittenPage | CellRef::kWritten;
  const auto found = std::bit_cast<CellRef>(slot);
  const auto is = [&](RecordKind kind, std::uint32_t traits) {
    return form == (AccessCode(kind, 0, traits).bits() | kOnWrittenPage);
  };
  if (form == kOnUnwrittenPage) return readUnwritten<HasObject>(found.cell(), slot, record, object);
  if (is(Read, 0)) return accessUsual<Read, 0, HasObject>(found.cell(), slot, record, object);
  if (is(Write, 0)) return accessUsual<Write, 0, HasObject>(found.cell(), slot, record, object);
  if (is(Modify, kUpdate))
    return accessUsual<Modify, kUpdate, HasObject>(found.cell(), slot, record, object);
  return is(Modify, 0) && accessUsual<Modify, 0, HasObject>(found.cell(), slot, record, object);
}

} // namespace dp
