#include "instrument/event_path.h"

#include "model/channel.h"
#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/errno_reads.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

namespace {

constexpr std::uint64_t kMaxPieces = 4;
constexpr std::size_t kFullWords = 64;
constexpr std::size_t kFullSteps = 256;
constexpr std::size_t kShortRoutes = 8;
constexpr std::size_t kShortWords = 10;
constexpr std::size_t kShortSteps = 80;
constexpr unsigned kFewCopies = 4;
constexpr std::size_t kStepsOfManyCopies = 4;
constexpr std::uint32_t kShortInstructions = 160;
static_assert(kFullWords * 2 < channel::kMaxEventWords);

/// The word that each predecessor gives, or for one that gives none, any.
Value* joinValues(BasicBlock& block, const DenseMap<const BasicBlock*, Value*>& values) {
  Value* any = values.begin()->second;
  if (all_of(predecessors(&block), [&](auto* from) { return values.lookup(from) == any; }))
    return any;
  IRBuilder<> ir(&block, block.begin());
  PHINode* joined = ir.CreatePHI(ir.getInt64Ty(), pred_size(&block));
  for (BasicBlock* from : predecessors(&block)) {
    ir.SetInsertPoint(from->getTerminator());
    Value* value = values.lookup(from);
    if (joined->getBasicBlockIndex(from) >= 0)
      value = joined->getIncomingValueForBlock(from);
    else if (value == nullptr)
      value = PoisonValue::get(joined->getType());
    else if (value->getType()->isPointerTy())
      value = ir.CreatePtrToInt(value, joined->getType());
    joined->addIncoming(ir.CreateZExtOrTrunc(value, joined->getType()), from);
  }
  return joined;
}

} // namespace

EventPath EventPath::join(BasicBlock& block, const DenseMap<const BasicBlock*, EventPath>& paths) {
  EventPath joined;
  if (all_of(make_second_range(paths), [](const EventPath& path) { return path.isEmpty(); }))
    return joined;
  joined.routes_.clear();
  DenseMap<const BasicBlock*, Value*> routes;
  std::size_t words = 0;
  for (BasicBlock* from : predecessors(&block)) {
    if (routes.contains(from)) continue;
    const EventPath path = paths.lookup(from);
    IRBuilder<> ir(from->getTerminator());
    Value* first = ir.getInt64(joined.routes_.size());
    routes[from] = path.route_ != nullptr ? ir.CreateAdd(path.route_, first) : first;
    append_range(joined.routes_, path.routes_);
    words = std::max(words, path.words_.size());
  }
  joined.route_ = joinValues(block, routes);
  for (std::size_t word = 0; word < words; ++word) {
    DenseMap<const BasicBlock*, Value*> values;
    for (const auto& [from, path] : paths)
      if (word < path.words_.size()) values[from] = path.words_[word];
    joined.words_.push_back(joinValues(block, values));
  }
  return joined;
}

void EventPath::countInstruction() {
  for (EventFacts& route : routes_) ++route.instructions;
}

void EventPath::coverLine(Index line) {
  for (EventFacts& route : routes_)
    if (route.lines.empty() || route.lines.back() != line) route.lines.push_back(line);
}

void EventPath::endAtCall(Place call) {
  for (EventFacts& route : routes_) route.call = call;
}

void EventPath::add(Step step) {
  for (EventFacts& route : routes_) route.steps.emplace_back(step).time = route.instructions;
}

std::uint8_t EventPath::slotOf(Value& word) {
  const auto position = static_cast<std::size_t>(
      find_if(words_, [&](const Value* known) { return equivalent(*known, word); }) -
      words_.begin());
  if (position == words_.size()) words_.push_back(&word);
  return position + 1;
}

void EventPath::add(StepKind kind, Index subject) { add({kind, subject}); }

void EventPath::add(StepKind kind, Index subject, Value& word) {
  add({kind, subject, slotOf(word)});
}

void EventPath::addRange(StepKind kind, Index subject, Value& address, Value& extent,
                         Value* destination) {
  const std::uint8_t slot = slotOf(address);
  if (destination == nullptr) return add({kind, subject, slot, slotOf(extent)});
  words_.append({&extent, destination});
  add({kind, subject, slot, static_cast<std::uint8_t>(words_.size() - 1)});
}

void EventPath::addAccess(bool writes, Index site, Value& address, Value& extent,
                          const DataLayout& layout) {
  const auto* constant = dyn_cast<ConstantInt>(&extent);
  const std::uint64_t bytes = constant != nullptr ? constant->getZExtValue() : 0;
  // A small struct or a vector goes piece by piece, which is far cheaper to analyse than a range.
  const std::uint64_t piece = MinAlign(bytes, sizeof(channel::Word));
  if (bytes == 0 || bytes / piece > kMaxPieces)
    return addRange(writes ? StepKind::WriteRange : StepKind::ReadRange, site, address, extent);

  APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
  Value* base = address.stripAndAccumulateConstantOffsets(layout, offset, true);
  const bool near = offset.isSignedIntN(31);
  const std::uint8_t slot = slotOf(near ? *base : address);
  for (std::uint64_t done = 0; done < bytes; done += piece)
    add({writes ? StepKind::Write : StepKind::Read, site, slot, static_cast<std::uint8_t>(piece),
         static_cast<std::int32_t>((near ? offset.getSExtValue() : 0) + done)});
}

void EventPath::addRegisterAccess(Index site, const TrackedAccess& access) {
  add({access.writes ? StepKind::Write : StepKind::Read, site, kFrameSlot, sizeof(channel::Word),
       static_cast<std::int32_t>(access.number * sizeof(channel::Word))});
}

void EventPath::addStatement(const StatementStart& start) {
  add({.kind = StepKind::Statement,
       .subject = start.region,
       .offset = static_cast<std::int32_t>(start.statement)});
}

bool EventPath::isEmpty() const {
  return all_of(routes_, [](const EventFacts& route) {
    return route.instructions == 0 && route.steps.empty() && route.lines.empty();
  });
}

std::size_t EventPath::steps() const {
  std::size_t steps = 0;
  for (const EventFacts& route : routes_) steps += route.steps.size();
  return steps;
}

bool EventPath::isFull() const { return words_.size() >= kFullWords || steps() >= kFullSteps; }

bool EventPath::isShort(unsigned copies) const {
  const bool fewCopies = copies <= kFewCopies;
  return routes_.size() <= (fewCopies ? kShortRoutes : 1) && words_.size() <= kShortWords &&
         steps() <= (fewCopies ? kShortSteps : kStepsOfManyCopies) &&
         all_of(routes_,
                [](const EventFacts& route) { return route.instructions <= kShortInstructions; });
}

void EventPath::flush(Instruction& before, std::vector<EventFacts>& events,
                      std::vector<PlannedEvent>& plan) {
  if (isEmpty()) return;
  plan.push_back({&before, static_cast<Index>(events.size()), words_, route_});
  for (EventFacts& route : routes_) events.emplace_back(std::move(route)).words = words_.size() + 1;
  *this = {};
}

Index SiteMaker::site(const Instruction& instruction, const Spelling& spelling) {
  if (analysis_.library) return kNone;
  const DILocation* at = userLocation(instruction);
  const AccessRole role = analysis_.roles.lookup(&instruction);
  const DILocation* own = ownLocation(instruction);
  SiteFacts site{.place = builder_.placeOf(at),
                 .function = analysis_.id,
                 .ownLine = own != nullptr ? own->getLine() : 0,
                 .variable = spelling.variable,
                 .record = spelling.record,
                 .object = spelling.object,
                 .indirect = spelling.indirect,
                 .inlined = at != nullptr && at->getInlinedAt() != nullptr,
                 .guessed = role.guessesName,
                 .bound = role.bound,
                 .update = role.update,
                 .fixedIn = role.fixedIn};
  if (role.update != Operator::None) {
    const Type* type = getLoadStoreType(const_cast<Instruction*>(&instruction));
    site.updateType = Log2_32_Ceil(type->getScalarSizeInBits()) * 4 +
                      (type->isIntegerTy() ? 2 : 0) + (role.unsignedOrder ? 1 : 0);
    if (role.update >= Operator::Min && type->isIntegerTy())
      site.order = role.unsignedOrder ? Signedness::Unsigned : Signedness::Signed;
  }
  return builder_.add(site);
}

Index SiteMaker::site(const Use& address) {
  const Spelling* spelling = analysis_.library ? nullptr : builder_.spellingOf(address);
  return site(*cast<Instruction>(address.getUser()), spelling != nullptr ? *spelling : Spelling{});
}

Index SiteMaker::obstacle(ObstacleKind kind, std::string subject, const Instruction& instruction) {
  const Place place = builder_.placeOf(analysis_.library ? nullptr : userLocation(instruction));
  return builder_.add(ObstacleFacts{kind, std::move(subject), place});
}

Index SiteMaker::call(CallFacts call) {
  builder_.facts.calls.push_back(call);
  return builder_.facts.calls.size() - 1;
}

bool SiteMaker::needsEvents(const Value& address) const {
  const Value* storage = getUnderlyingObject(&address, 0);
  if (const auto* local = dyn_cast<AllocaInst>(storage))
    return analysis_.locals.contains(const_cast<AllocaInst*>(local));
  if (const auto* global = dyn_cast<GlobalVariable>(storage)) return !global->isConstant();
  return !isErrno(*storage);
}

} // namespace dp
