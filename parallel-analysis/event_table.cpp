#include "parallel-analysis/event_table.h"

#include "parallel-analysis/observations.h"

namespace dp {

const Event* EventTable::compile(std::uint64_t id) {
  if (program_.moduleOfEvent(id) == nullptr) loadModules_();
  LinkedModule* module = program_.moduleOfEvent(id);
  if (module == nullptr) return nullptr;

  const EventFacts& facts = module->facts.events[id - module->firstEvent];
  Op* ops = ops_.emplace_back(std::make_unique<Op[]>(facts.steps.size() + 1)).get();
  for (std::size_t i = 0; i < facts.steps.size(); ++i) ops[i] = link(facts.steps[i], *module);
  return &(growTo(events_, id) = {ops, static_cast<std::uint32_t>(facts.steps.size()), facts.words,
                                  stampAt(facts.instructions)});
}

Op EventTable::link(const Step& step, LinkedModule& module) {
  using enum StepKind;
  Op op{stampAt(step.time), step.offset, step.subject, step.kind, step.slot, step.extent};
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
    op.subject = Record::encode(writes ? RecordKind::Write : RecordKind::Read,
                                objectId(facts.object), facts.bound && !writes);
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
