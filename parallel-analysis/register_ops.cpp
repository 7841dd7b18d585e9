#include "parallel-analysis/register_ops.h"

#include <algorithm>
#include <ranges>

namespace dp {

RegisterOp::RegisterOp(std::uint32_t number, ObjectId object, Sink first)
    : tag(static_cast<unsigned>(first.kind), first.stamp, 0), number(number), object(object) {
  add(first);
}

void RegisterOp::add(Sink sink) {
  // A site keeps to one register, so the variant is free to name the second sink.
  if (!sinks.empty()) tag.variant = (sink.stamp & kSiteMask) | static_cast<unsigned>(sink.kind);
  sinks.push_back(sink);
  if (sink.kind == DependenceKind::Raw) {
    watch = 1;
  } else {
    kind = Kind::Write;
    lastWrite = sink.stamp;
  }
}

void addRegisterAccess(std::vector<RegisterOp>& ops, std::uint32_t number, ObjectId object,
                       Sink access) {
  using enum RegisterOp::Kind;
  const bool writes = access.kind == DependenceKind::Waw;
  RegisterOp* latest = nullptr;
  bool repeats = false;
  for (RegisterOp& op : ops) {
    if (op.number != number) continue;
    latest = &op;
    if (writes && op.kind == Read) op.kind = Reread;
    repeats |= std::ranges::any_of(
        op.sinks, [&](const Sink& sink) { return siteOf(sink.stamp) == siteOf(access.stamp); });
  }
  if (latest != nullptr && latest->kind == Write) {
    if (writes) latest->lastWrite = access.stamp;
    if (writes || latest->readAfter == 0) latest->readAfter = writes ? 0 : access.stamp;
    return;
  }
  if (repeats && !writes) return;
  if (latest != nullptr && latest->sinks.size() < latest->sinks.capacity())
    return latest->add(access);
  if (!ops.empty()) ops.back().last = false;
  RegisterOp& op = ops.emplace_back(number, object, access);
  if (latest != nullptr && !writes) op.kind = Reread;
}

} // namespace dp
