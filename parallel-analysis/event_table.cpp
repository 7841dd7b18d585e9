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

/// Bounds the records and iterations that a step adds to a batch.
std::uint32_t weightOf(StepKind kind) {
  using enum StepKind;
  const bool addsSeveral =
      kind == Iterate || kind == Statement || kind == Reallocate || kind == Leave;
  return addsSeveral ? Batch::kStepsPerIteration : 1;
}

void finish(Segment& segment) {
  for (MemoryOp& access : segment.accesses) {
    access.strayBits = (spanOf(access.delta) - 1) | -kAddressLimit;
    if (!countsAsWrite(access.code, access.delta)) continue;
    access.suspectBits = access.strayBits;
    segment.writes.emplace_back(access.slot, access.offset);
  }
  if (!segment.registers.empty()) segment.firstRegisterOp = segment.registers.data();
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
          segments.back().registers, step.offset / 8, op.code.subject(),
          {step.kind == StepKind::Read ? DependenceKind::Raw : DependenceKind::Waw, op.delta});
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
               (facts.bound && !writes ? AccessCode::kBound : 0) |
                   (facts.update != Operator::None ? AccessCode::kUpdate : 0)};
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
    if (const auto& symbols = module.facts.functions[step.subject].symbols; !symbols.empty())
      op.symbol = symbols.front();
    [[fallthrough]];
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
