#include "parallel-analysis/event_table.h"

#include "parallel-analysis/observations.h"

namespace dp {
namespace {

bool sameSite(Stamp a, Stamp b) { return siteOf(a) == siteOf(b); }

std::uint32_t depthOf(const ModuleFacts& module, Index loop) {
  return loop == kNone ? 0 : 1 + depthOf(module, module.loops[loop].parent);
}

bool mayOverlap(const MemoryOp& a, const MemoryOp& b) {
  const std::int64_t ahead = std::int64_t{a.offset} - b.offset;
  return a.slot != b.slot || (ahead < spanOf(b.delta) && -ahead < spanOf(a.delta));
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

} // namespace

std::span<Segment> EventTable::finish(std::vector<Draft> drafts) {
  std::pmr::polymorphic_allocator<> allocator(&memory_);
  Segment* const first = allocator.allocate_object<Segment>(drafts.size());
  Segment* next = first;
  for (auto& [op, accesses, registers] : drafts) {
    Segment& segment = *new (next++) Segment{.op = op};
    segment.accessOps = accesses.size();
    for (MemoryOp& access : accesses) {
      if (!countsAsWrite(access.code, access.delta)) continue;
      access.suspectBits = access.strayBits();
      access.sequel = MemoryOp::kNoteWrite;
    }
    if (!accesses.empty()) {
      accesses.back().sequel |= MemoryOp::kEndSegment;
      segment.firstAccess = allocator.allocate_object<MemoryOp>(accesses.size());
      std::uninitialized_copy(accesses.begin(), accesses.end(), segment.firstAccess);
    }
    segment.registerOps = registers.size();
    if (!registers.empty())
      segment.firstRegisterOp = registerOps_.emplace_back(std::move(registers)).data();
  }
  return {first, next};
}

Segment* EventTable::compile(std::uint64_t id) {
  if (program_.moduleOfEvent(id) == nullptr) loadModules_();
  LinkedModule* module = program_.moduleOfEvent(id);
  if (module == nullptr) return nullptr;

  const EventFacts& facts = module->facts.events[id - module->firstEvent];
  std::vector<Draft> drafts;
  std::uint32_t steps = 0;
  for (const Step& step : facts.steps) {
    // A loop that has finished needs no leaving.
    if (step.kind == StepKind::Leave && !drafts.empty() &&
        drafts.back().op.kind == StepKind::Finish &&
        step.subject + 1 == depthOf(module->facts, drafts.back().op.subject - module->firstLoop))
      continue;
    const Op op = link(step, *module);
    if (step.kind == StepKind::Statement) {
      if (omitsAll_ || omitted_.contains(op.subject)) continue;
      eventsOfRegion_[op.subject].push_back(id);
    }
    steps += weightOf(step.kind);
    const bool isAccess = step.kind <= StepKind::Write;
    if (!isAccess || drafts.empty()) drafts.push_back({isAccess ? Op{} : op});
    if (isAccess && step.slot == kFrameSlot)
      addRegisterAccess(
          drafts.back().registers, step.offset / 8, op.code().subject(),
          {step.kind == StepKind::Read ? DependenceKind::Raw : DependenceKind::Waw, op.delta});
    else if (isAccess)
      addAccess(drafts.back().accesses,
                {.delta = op.delta, .code = op.code(), .offset = step.offset, .slot = step.slot});
  }
  if (drafts.empty()) drafts.emplace_back();
  const std::span<Segment> segments = finish(std::move(drafts));
  Segment& last = segments.back();
  last.isLast = true;
  last.accessCount = std::ranges::count_if(facts.steps, [](const Step& step) {
    return step.kind <= StepKind::WriteRange && step.slot != kFrameSlot;
  });
  last.duration = stampAt(facts.instructions);
  last.steps = steps;
  growTo(entries_, id) = {segments.data(), facts.words};
  hasRun_.resize(entryCount_ = entries_.size());
  hasRun_[id] = true;
  return segments.data();
}

void EventTable::omit(RegionId region) {
  omitted_.insert(region);
  for (const std::uint64_t id : std::exchange(eventsOfRegion_[region], {})) entries_[id] = {};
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
    op.symbol = AccessCode(writes ? RecordKind::Write : RecordKind::Read, objectId(facts.object),
                           (facts.bound && !writes ? AccessCode::kBound : 0) |
                               (facts.update != Operator::None ? AccessCode::kUpdate : 0))
                    .bits();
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
