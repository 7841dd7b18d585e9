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
               earlier->offset == next.offset && spanOf(earlier->delta) == spanOf(next.delta)) {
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
  using enum RegisterOp::Kind;
  const auto same = [&](const RegisterOp& op) { return op.number == next.number; };
  const auto write =
      std::ranges::find_if(ops, [&](const RegisterOp& op) { return same(op) && op.kind >= Write; });
  if (write != ops.end()) {
    if (next.kind == Write) write->lastWrite = next.delta;
    if (next.kind == Write || write->readAfter == 0)
      write->readAfter = next.kind == Write ? 0 : next.delta;
    return;
  }
  const auto twin = std::ranges::find_if(
      ops, [&](const RegisterOp& op) { return same(op) && sameSite(op.delta, next.delta); });
  if (next.kind == Read) {
    if (twin != ops.end()) return;
    if (std::ranges::any_of(ops, same)) next.kind = Reread;
  } else {
    next.lastWrite = next.delta;
    next.watch = twin != ops.end() ? 1 : 0;
    if (twin != ops.end()) {
      ops.erase(twin);
      next.kind = Modify;
    }
    for (RegisterOp& op : ops)
      if (same(op)) op.kind = Reread;
  }
  ops.push_back(next);
}

/// Bounds the records and iterations that a step adds to a batch.
std::uint32_t weightOf(StepKind kind) {
  using enum StepKind;
  const bool addsSeveral =
      kind == Iterate || kind == Statement || kind == Reallocate || kind == Leave;
  return addsSeveral ? Batch::kStepsPerIteration : 1;
}

void finish(Segment& segment) {
  for (MemoryOp& access : segment.accesses) {
    if (!countsAsWrite(access.code, access.delta)) continue;
    access.suspectBits = access.strayBits();
    segment.writes.emplace_back(access.slot, access.offset);
  }
  if (segment.registers.empty()) return;
  segment.registers.back().last = true;
  segment.firstRegisterOp = segment.registers.data();
}

} // namespace

Segment* EventTable::compile(std::uint64_t id) {
  if (program_.moduleOfEvent(id) == nullptr) loadModules_();
  LinkedModule* module = program_.moduleOfEvent(id);
  if (module == nullptr) return nullptr;

  const EventFacts& facts = module->facts.events[id - module->firstEvent];
  std::vector<Segment>& segments = segments_.emplace_back();
  std::uint32_t steps = 0;
  for (const Step& step : facts.steps) {
    // A loop that has finished needs no leaving.
    if (step.kind == StepKind::Leave && !segments.empty() &&
        segments.back().op.kind == StepKind::Finish &&
        step.subject + 1 == depthOf(module->facts, segments.back().op.subject - module->firstLoop))
      continue;
    const Op op = link(step, *module);
    if (step.kind == StepKind::Statement) {
      if (omitsAll_ || omitted_.contains(op.subject)) continue;
      eventsOfRegion_[op.subject].push_back(id);
    }
    steps += weightOf(step.kind);
    const bool isAccess = step.kind <= StepKind::Write;
    if (!isAccess || segments.empty()) segments.push_back({isAccess ? Op{} : op});
    if (isAccess && step.slot == kFrameSlot)
      addRegisterAccess(
          segments.back().registers,
          {.delta = op.delta,
           .number = static_cast<std::uint32_t>(step.offset / 8),
           .object = op.code.subject(),
           .kind = step.kind == StepKind::Read ? RegisterOp::Kind::Read : RegisterOp::Kind::Write});
    else if (isAccess)
      addAccess(segments.back().accesses,
                {.delta = op.delta, .code = op.code, .offset = step.offset, .slot = step.slot});
  }
  if (segments.empty()) segments.emplace_back();
  std::ranges::for_each(segments, finish);
  Segment& last = segments.back();
  last.words = facts.words;
  last.accessCount = std::ranges::count_if(facts.steps, [](const Step& step) {
    return step.kind <= StepKind::WriteRange && step.slot != kFrameSlot;
  });
  last.duration = stampAt(facts.instructions);
  last.steps = steps;
  growTo(events_, id) = segments.data();
  eventCount_ = events_.size();
  ran_.resize(eventCount_);
  ran_[id] = true;
  return segments.data();
}

void EventTable::omit(RegionId region) {
  omitted_.insert(region);
  for (const std::uint64_t id : std::exchange(eventsOfRegion_[region], {})) events_[id] = nullptr;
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
    if (!writes && facts.update != Operator::None) op.code = op.code.inUpdate();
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
  case ChangeErrno:
  case Iterate:
  case Finish: op.subject += module.firstLoop; break;
  case Statement:
    op.subject += module.firstRegion;
    op.symbol = step.offset;
    break;
  case Enter:
  case Resume: op.subject += module.firstFunction; break;
  case Obstacle:
  case ObstacleToAll:
  case ReadErrno: op.subject += module.firstObstacle; break;
  case BeginNest:
  case Nest: op.symbol = module.firstEvent; break;
  case Gather:
  case Death:
  case Allocate:
  case Leave:
  case SetErrno:
  case Return: break;
  }
  return op;
}

} // namespace dp
