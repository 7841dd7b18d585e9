#include "parallel-analysis/event_table.h"

#include "parallel-analysis/observations.h"

namespace dp {
namespace {

bool sameSite(Stamp a, Stamp b) { return siteOf(a) == siteOf(b); }

std::uint32_t depthOf(const ModuleFacts& module, Index loop) {
  return loop == kNone ? 0 : 1 + depthOf(module, module.loops[loop].parent);
}

bool mayOverlap(const MemoryOp& a, const MemoryOp& b) {
  return a.slot != b.slot ||
         (a.offset < b.offset + spanOf(b.delta) && b.offset < a.offset + spanOf(a.delta));
}

/// A site's read of an address adds nothing to its earlier one, and merges with its later write,
/// unless something may have written there in between.
void addAccess(std::vector<MemoryOp>& accesses, MemoryOp next) {
  for (auto earlier = accesses.rbegin(); earlier != accesses.rend(); ++earlier) {
    if (earlier->code.kind() != RecordKind::Read) {
      if (mayOverlap(*earlier, next)) break;
    } else if (sameSite(earlier->delta, next.delta) && earlier->slot == next.slot &&
               earlier->offset == next.offset && earlier->strayBits == next.strayBits) {
      if (next.code.kind() == RecordKind::Read) return;
      next.code = earlier->code.as(RecordKind::Modify);
      accesses.erase(std::next(earlier).base());
      break;
    }
  }
  accesses.push_back(next);
}

/// Nothing else can touch a register, so within one iteration only these accesses tell anything:
/// the reads before the first write, the first and the last write, and one read after that.
void addRegisterAccess(std::vector<RegisterOp>& ops, RegisterOp next) {
  const auto same = [&](const RegisterOp& op) { return op.number == next.number; };
  const auto firstWrite = std::ranges::find_if(
      ops, [&](const RegisterOp& op) { return same(op) && op.code.kind() != RecordKind::Read; });
  const auto twin = std::ranges::find_if(
      ops, [&](const RegisterOp& op) { return same(op) && sameSite(op.delta, next.delta); });
  if (next.code.kind() == RecordKind::Read) {
    const auto latest = std::find_if(ops.rbegin(), ops.rend(), same);
    if (firstWrite == ops.end() ? twin != ops.end() : latest->code.kind() == RecordKind::Read) return;
  } else if (firstWrite != ops.end()) {
    ops.erase(std::remove_if(firstWrite + 1, ops.end(), same), ops.end());
  } else if (twin != ops.end()) {
    ops.erase(twin);
    next.code = next.code.as(RecordKind::Modify);
  }
  ops.push_back(next);
}

} // namespace

Event* EventTable::compile(std::uint64_t id) {
  if (program_.moduleOfEvent(id) == nullptr) loadModules_();
  LinkedModule* module = program_.moduleOfEvent(id);
  if (module == nullptr) return nullptr;

  const EventFacts& facts = module->facts.events[id - module->firstEvent];
  auto event = std::make_unique<Event>(Event{
      {}, static_cast<std::uint32_t>(facts.steps.size()), facts.words, stampAt(facts.instructions)});
  std::vector<Segment>& segments = event->segments;
  for (const Step& step : facts.steps) {
    // A loop that has finished needs no leaving.
    if (step.kind == StepKind::Leave && !segments.empty() &&
        segments.back().op.kind == StepKind::Finish &&
        step.subject + 1 == depthOf(module->facts, segments.back().op.subject - module->firstLoop))
      continue;
    const Op op = link(step, *module);
    const bool isAccess = step.kind <= StepKind::Write;
    if (!isAccess || segments.empty()) segments.push_back({isAccess ? Op{} : op});
    if (isAccess && step.slot == kFrameSlot)
      addRegisterAccess(segments.back().registers,
                        {op.delta, op.code, static_cast<std::uint16_t>(step.offset / 8), false});
    else if (isAccess)
      addAccess(segments.back().accesses, {op.delta, step.offset, (step.extent - 1U) | -kAddressLimit, op.code, step.slot});
  }
  if (segments.empty()) segments.emplace_back();
  for (Segment& segment : segments) {
    if (segment.registers.empty()) continue;
    segment.registers.back().last = true;
    segment.firstRegisterOp = segment.registers.data();
  }
  return (growTo(events_, id) = std::move(event)).get();
}

Op EventTable::link(const Step& step, LinkedModule& module) {
  using enum StepKind;
  Op op{stampAt(step.time), step.kind, step.slot, step.extent, step.subject};
  const auto objectId = [&](Index object) { return object == kNone ? 0 : module.objects[object]; };
  switch (step.kind) {
  case Read:
  case Write: op.delta |= spanCode(step.extent); [[fallthrough]];
  case ReadRange:
  case WriteRange: {
    const SiteId site = program_.siteId(module, step.subject);
    const SiteFacts& facts = *program_.sites[site].facts;
    const bool writes = step.kind == Write || step.kind == WriteRange;
    op.delta |= stampOfSite(site);
    op.code = {writes ? RecordKind::Write : RecordKind::Read, objectId(facts.object),
               facts.bound && !writes};
    break;
  }
  case Birth: op.subject = objectId(step.subject); break;
  case Free:
  case Reallocate:
  case Call:
  case IndirectCall: {
    const CallFacts& call = module.facts.calls[step.subject];
    op.delta |= stampOfSite(program_.siteId(module, call.site));
    op.subject = call.obstacle == kNone ? kNone : module.firstObstacle + call.obstacle;
    op.symbol = call.symbol;
    break;
  }
  case Iterate:
  case Finish: op.subject += module.firstLoop; break;
  case Enter:
  case Resume: op.subject += module.firstFunction; break;
  case Obstacle: op.subject += module.firstObstacle; break;
  case Death:
  case Allocate:
  case Leave:
  case Return: break;
  }
  return op;
}

} // namespace dp
