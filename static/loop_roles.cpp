#include "static/loop_roles.h"

#include "static/bounds.h"
#include "static/clause_names.h"
#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/inductions.h"
#include "static/reductions.h"
#include "static/spellings.h"
#include "static/summed_types.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dp {

using namespace llvm;

namespace {

using RegisterOfMarker = DenseMap<const CallInst*, const Register*>;

bool neverCounter(const Value& /*value*/) { return false; }

std::string stepText(const Increment& step, std::uint64_t stepBytes) {
  const auto unit = static_cast<std::int64_t>(stepBytes);
  if (!step.terms.empty() || unit == 0 || step.constant % unit != 0) return {};
  return std::to_string(step.constant / unit);
}

/// An induction, in a register or in memory.
struct Counter {
  ScalarFacts* facts = nullptr;
  Index object = kNone;
  Increment step;
  SmallVector<const Instruction*, 1> assignments; ///< Those in the loop.
  const Value* start = nullptr;                   ///< Set if the `for` statement initialises it.
  bool jumps = true;
};

/// The value that a store or an assignment's marker gives; null for a copy.
const Value* assignedValue(const Instruction& assignment) {
  const auto* marker = dyn_cast<CallInst>(&assignment);
  return marker != nullptr && marker->arg_empty() ? nullptr : assignment.getOperand(0);
}

/// What a callee assigns through a pointer is judged by the run, whether or not it was inlined.
bool isAssignmentByCallee(const RegisterAccess& access) {
  const DILocation* at = userLocation(*access.marker);
  return access.kind == RegisterAccess::Kind::Assignment && at != nullptr &&
         at->getInlinedAt() != nullptr;
}

bool isZero(const Value& value) {
  return isa<Constant>(value) && cast<Constant>(value).isNullValue();
}

/// Whether the counter steps towards the bound while `counter relation bound` holds, and gets there
/// without wrapping round. OpenMP counts the iterations on that assumption.
bool approaches(const Counter& counter, const Type& type, CmpInst::Predicate relation,
                const Value& bound) {
  const Increment& step = counter.step;
  const bool byOne = counter.facts->step == "1" || counter.facts->step == "-1";
  const bool rises = step.terms.empty() ? step.constant > 0 : step.terms.front().second > 0;
  if (relation == CmpInst::ICMP_NE) {
    const auto* sum =
        dyn_cast_or_null<OverflowingBinaryOperator>(assignedValue(*counter.assignments.front()));
    if (type.isPointerTy()) return byOne || counter.facts->step.empty();
    return byOne &&
           ((sum != nullptr && sum->hasNoSignedWrap()) || isZero(rises ? *counter.start : bound));
  }
  if (type.isIntegerTy() && type.getIntegerBitWidth() < 32 && !byOne) return false;
  // The sign of a variable step is not known, but `i += step` suits either direction.
  if (!step.terms.empty() && rises) return relation != CmpInst::ICMP_EQ;
  return rises ? ICmpInst::isLT(relation) || ICmpInst::isLE(relation)
               : ICmpInst::isGT(relation) || ICmpInst::isGE(relation);
}

class LoopClassifier {
public:
  LoopClassifier(const SourceLoop& loop, FunctionAnalysis& analysis, FactsBuilder& builder,
                 const RegisterOfMarker& owners)
      : loop_(loop), analysis_(analysis), nest_(analysis.nest), builder_(builder), owners_(owners),
        facts_(builder.facts.loops[loop.id]), header_(analysis.headers.at(&loop)) {}

  /// Returns false if the register needs events in this loop.
  bool classify(const Register& scalar, const RegisterFlow& flow) {
    ScalarFacts role{.name = builder_.facts.objects[scalar.object].name};
    PHINode* carried = flow.probe != nullptr ? flow.carriedValue() : nullptr;
    const bool plain = builder_.facts.objects[scalar.object].copying == Copying::Any &&
                       none_of(scalar.accesses, isAssignmentByCallee);
    if (plain && flow.probe == nullptr && (flow.alwaysAssigned || !flow.readAfterLoop())) {
      role.role = flow.readAfterLoop() ? Role::LastPrivate : Role::Private;
      scalars_.push_back(role);
      return true;
    }
    if (carried != nullptr && (isReduction(*carried, scalar, role) ||
                               isInduction(*carried, scalar, flow.readAfterLoop(), role)))
      return true;
    candidates_.push_back({.object = scalar.object, .alwaysAssigned = flow.alwaysAssigned});
    return false;
  }

  void classifyMemory() {
    std::map<Index, SmallVector<Instruction*>> accesses;
    for (BasicBlock* block : loop_.blocks)
      for (Instruction& instruction : *block)
        for (const Use* address : addressOperands(instruction))
          if (const Spelling* spelling = builder_.spellingOf(*address))
            accesses[spelling->object].push_back(&instruction);

    for (const auto& [object, naming] : analysis_.namings[&loop_]) {
      if (!naming.mayWrite || !isVisibleAt(loop_, object, builder_) ||
          header_.condition.lent.contains(object))
        continue;
      CandidateFacts& candidate =
          candidates_.emplace_back(CandidateFacts{.object = object,
                                                  .namedByCallee = naming.byCallee,
                                                  .leavesPointer = naming.leavesPointer});
      candidate.alwaysAssigned = !builder_.facts.objects[object].aggregate &&
                                 any_of(accesses[object], [&](const Instruction* access) {
                                   return isa<StoreInst>(access) && runsOncePerIteration(*access);
                                 });
      candidate.summedParts = partsSummedWhole(accesses[object]);
      if (accesses[object].empty()) continue;
      if (naming.mayWriteThroughPointer && !isDeclaredByHeader(*accesses[object].front())) continue;
      if (!naming.takesAddress) candidate.soleUpdate = soleUpdate(accesses[object]);
      if (candidate.soleUpdate == Operator::None) findCounter(candidate, accesses[object]);
      candidate.lentToWriters = candidate.counter && naming.mayWriteThroughPointer;
    }
  }

  void finish() {
    classifyCondition();
    facts_.testCalls = header_.condition.calls;
    facts_.scalars.assign(scalars_.begin(), scalars_.end());
    facts_.candidates.assign(candidates_.begin(), candidates_.end());
  }

private:
  bool isReduction(PHINode& carried, const Register& scalar, ScalarFacts& role) {
    if (scalar.reducedAs.empty()) return false;
    role.op =
        registerReduction(carried, *loop_.natural, scalar.signedness, [&](const CallInst& marker) {
          const Register* holder = owners_.lookup(&marker);
          return holder == nullptr || holder == &scalar ||
                 none_of(holder->flows, [&](const RegisterFlow& flow) {
                   return flow.loop == &loop_ && flow.readAfterLoop();
                 });
        });
    if (role.op == Operator::None) return false;
    role.name = scalar.reducedAs;
    role.role = Role::Reduction;
    role.enumeration = scalar.enumeration;
    scalars_.push_back(role);
    return true;
  }

  bool isInduction(PHINode& carried, const Register& scalar, bool readAfterLoop,
                   ScalarFacts& role) {
    std::optional<Increment> step = incrementPerIteration(carried, *loop_.natural);
    if (!step || !isSteady(*step)) return false;
    role.role = Role::Induction;
    role.step = stepText(*step, scalar.enumeration ? 0 : scalar.stepBytes);
    role.readAfterLoop = readAfterLoop;
    Counter& counter =
        counters_.emplace_back(Counter{&scalars_.emplace_back(role), scalar.object, *step});
    counter.jumps = scalar.jumps;
    counterOf_[&carried] = &counter;
    for (const RegisterAccess& access : scalar.accesses)
      if (access.kind == RegisterAccess::Kind::Assignment) noteAssignment(counter, *access.marker);
    return true;
  }

  /// Whether the step is the same each time. The run checks what it loads, other than the counter.
  bool isSteady(const Increment& step, ArrayRef<Instruction*> counterAccesses = {}) {
    SmallVector<LoadInst*> loads;
    for (const auto& [term, factor] : step.terms) {
      const Ingredients ingredients = ingredientsOf(*term, loop_, nest_, neverCounter);
      if (!ingredients.invariant()) return false;
      append_range(loads, ingredients.loads);
    }
    if (any_of(loads, [&](const LoadInst* load) { return is_contained(counterAccesses, load); }))
      return false;
    for (const LoadInst* load : loads) analysis_.roles[load].bound = true;
    return step.constant != 0 || !step.terms.empty();
  }

  void noteAssignment(Counter& counter, const Instruction& assignment) {
    const DILocation* at = ownLocation(assignment);
    if (loop_.natural->contains(&assignment))
      counter.assignments.push_back(&assignment);
    else if (at != nullptr && at->getLine() <= facts_.lastLine &&
             std::pair(at->getLine(), at->getColumn()) >=
                 std::pair(facts_.place.line, facts_.place.column))
      counter.start =
          assignedValue(assignment) != nullptr ? assignedValue(assignment) : &assignment;
  }

  [[nodiscard]] Operator soleUpdate(ArrayRef<Instruction*> accesses) const {
    const Operator op = analysis_.roles.lookup(accesses.front()).update;
    const auto agrees = [&](Instruction* access) {
      return analysis_.roles.lookup(access).update == op;
    };
    return all_of(accesses, agrees) ? op : Operator::None;
  }

  [[nodiscard]] std::vector<std::string> partsSummedWhole(ArrayRef<Instruction*> accesses) const {
    for (const Instruction* access : accesses) {
      if (!isa<StoreInst>(access) || analysis_.roles.lookup(access).update == Operator::None)
        continue;
      const Use& address = access->getOperandUse(1);
      if (builder_.spellingOf(address)->whole) return summedParts(*getUnderlyingObject(address, 0));
    }
    return {};
  }

  /// A global, or a local whose address is taken, can count a loop too.
  void findCounter(CandidateFacts& candidate, ArrayRef<Instruction*> accesses) {
    const ObjectFacts& object = builder_.facts.objects[candidate.object];
    const auto writes = to_vector(make_filter_range(
        accesses, IsaPred<StoreInst, MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>));
    auto* store = writes.size() == 1 ? dyn_cast<StoreInst>(writes.front()) : nullptr;
    if (object.aggregate || store == nullptr || !runsOncePerIteration(*store)) return;
    for (Instruction* load : accesses) {
      if (!isa<LoadInst>(load) || load->getParent() != store->getParent()) continue;
      std::optional<Increment> step =
          incrementBetween(*load, *store->getValueOperand(), *loop_.natural);
      if (!step || !isSteady(*step, accesses)) continue;
      candidate.counter = true;
      candidate.induction = {.name = object.name,
                             .step = stepText(*step, load->getType()->isIntegerTy() ? 1 : 0),
                             .readAfterLoop = mayBeReadAfterLoop(*store->getPointerOperand())};
      Counter& counter =
          counters_.emplace_back(Counter{&candidate.induction, candidate.object, *step, {store}});
      for (const Instruction* access : accesses)
        if (!isa<CallBase>(access)) counterOf_[access] = &counter;
      if (const BasicBlock* before = loop_.natural->getLoopPredecessor())
        for (const Instruction& earlier : *before)
          if (isa<StoreInst>(earlier) && earlier.getOperand(1) == store->getPointerOperand())
            noteAssignment(counter, earlier);
      return;
    }
  }

  /// Whether the access is of a variable that the `for` declares, so that no pointer to it can
  /// outlive the loop. Clang gives that one a scope which starts at the keyword.
  [[nodiscard]] bool isDeclaredByHeader(const Instruction& access) const {
    const Value* address = getLoadStorePointerOperand(&access);
    const DIVariable* variable = address != nullptr ? variableOf(*address) : nullptr;
    const auto* scope =
        dyn_cast_or_null<DILexicalBlock>(variable != nullptr ? variable->getScope() : nullptr);
    return loop_.isFor && scope != nullptr && scope->getLine() == facts_.place.line &&
           scope->getColumn() == facts_.place.column;
  }

  /// No clause can name a counter that the `for` itself declares.
  [[nodiscard]] bool mayBeReadAfterLoop(const Value& counter) const {
    return !isa<AllocaInst>(counter) || any_of(counter.uses(), [&](const Use& use) {
      const auto& user = *cast<Instruction>(use.getUser());
      return !nest_.contains(loop_, user.getParent()) && !user.isLifetimeStartOrEnd() &&
             !(isa<StoreInst>(user) && use.getOperandNo() == 1);
    });
  }

  [[nodiscard]] bool runsOncePerIteration(const Instruction& instruction) const {
    SmallVector<BasicBlock*> latches;
    loop_.natural->getLoopLatches(latches);
    return nest_.naturalLoops[instruction.getParent()] == loop_.natural &&
           all_of(latches, [&](const BasicBlock* latch) {
             return nest_.dominators.dominates(instruction.getParent(), latch);
           });
  }

  void classifyCondition() {
    const auto reject = [&](ObstacleKind kind, const std::string& subject) {
      facts_.obstacles.push_back({kind, subject, facts_.place});
    };
    if (loop_.test == nullptr) {
      if (facts_.obstacles.empty()) reject(ObstacleKind::UncountedLoop, {});
      return;
    }
    const Ingredients condition =
        ingredientsOf(*loop_.test->getCondition(), loop_, nest_,
                      [&](const Value& value) { return counterOf_.contains(&value); });
    // A test at the top reads again after each body, so a write to what its callee reads shows
    // as a dependence. At the bottom, one in the last iteration would not.
    if (condition.varies || condition.counters.empty() ||
        (!condition.calls.empty() && !facts_.testsFirst))
      return reject(ObstacleKind::UncountedLoop, {});

    const Counter& counter = *counterOf_[condition.counters.front()];
    for (const Value* other : condition.counters)
      if (counterOf_[other] != &counter)
        return reject(ObstacleKind::BoundWritten, counterOf_[other]->facts->name);
    // The condition runs once more than the body, which no counted loop would repeat.
    if (!header_.condition.writesOnly(counter.object))
      return reject(ObstacleKind::UncountedLoop, {});
    counter.facts->controlsLoop = true;
    for (const LoadInst* load : condition.loads) analysis_.roles[load].bound = true;
    facts_.canonical = isCanonical(counter);
  }

  [[nodiscard]] bool isCanonical(const Counter& counter) const {
    if (!counter.jumps) return false;
    if (loop_.isFor && counter.facts->name.starts_with("__begin")) return true;
    const auto* compare = dyn_cast<ICmpInst>(loop_.test->getCondition());
    const auto inIncrement = [](const Instruction* assignment) {
      return assignment->getParent()->getName().starts_with("for.inc");
    };
    if (!loop_.isFor || compare == nullptr || counter.start == nullptr ||
        counter.assignments.size() != 1 || !inIncrement(counter.assignments.front()) ||
        header_.startOverwritten)
      return false;
    for (const HeaderPart* part : {&header_.initialiser, &header_.increment})
      if (part->calls || !part->writesOnly(counter.object)) return false;
    const auto isCounter = [&](const Value& value) { return counterOf_.contains(&value); };
    return any_of(compare->operands(), [&](const Use& side) {
      const Value* plain = isa<SExtInst, ZExtInst>(side) ? cast<User>(side)->getOperand(0) : side;
      Value& bound = *compare->getOperand(1 - side.getOperandNo());
      const auto relation =
          side.getOperandNo() == 0 ? compare->getPredicate() : compare->getSwappedPredicate();
      return isCounter(*plain) && ingredientsOf(bound, loop_, nest_, isCounter).counters.empty() &&
             approaches(counter, *plain->getType(), relation, bound);
    });
  }

  const SourceLoop& loop_;
  FunctionAnalysis& analysis_;
  const LoopNest& nest_;
  FactsBuilder& builder_;
  const RegisterOfMarker& owners_;
  LoopFacts& facts_;
  const LoopHeader& header_;
  // Deques, since counters point into them.
  std::deque<ScalarFacts> scalars_;
  std::deque<CandidateFacts> candidates_;
  std::deque<Counter> counters_;
  DenseMap<const Value*, const Counter*> counterOf_;
};

/// The outermost loop throughout which the store keeps its address, and shares it with all the
/// updates of its name. One local can then stand for them: not so for `sums[0]` beside `sums[1]`.
Index fixedIn(StoreInst& store, ArrayRef<StoreInst*> namesakes, FunctionAnalysis& analysis,
              FactsBuilder& builder) {
  Index outermost = kNone;
  for (const SourceLoop* loop = analysis.nest.innermost(store.getParent()); loop != nullptr;
       loop = loop->parent) {
    const Ingredients address =
        ingredientsOf(*store.getPointerOperand(), *loop, analysis.nest, neverCounter);
    // A write to any other pointer on the way would show as a dependence.
    const auto mayBePrivate = [&](LoadInst* load) {
      Value& storage = *getUnderlyingObject(load->getPointerOperand(), 0);
      auto* local = dyn_cast<AllocaInst>(&storage);
      const auto& named = analysis.namings[loop];
      const auto naming = named.find(builder.objectOf(storage));
      return naming != named.end()
                 ? naming->second.mayWrite
                 : local != nullptr && loop->encloses(analysis.locals.lookup(local));
    };
    const auto goesElsewhere = [&](const StoreInst* other) {
      return analysis.nest.contains(*loop, other->getParent()) &&
             !equivalent(*other->getPointerOperand(), *store.getPointerOperand());
    };
    if (!address.invariant() || any_of(address.loads, mayBePrivate) ||
        any_of(namesakes, goesElsewhere))
      break;
    const Index object = builder.objectOf(*getUnderlyingObject(store.getPointerOperand(), 0));
    if (object != kNone && !isVisibleAt(*loop, object, builder)) break;
    outermost = loop->id;
  }
  return outermost;
}

/// Neither `atomic` nor a local can stand in for an update of a whole object, so every loop that
/// carries one must have that object among its candidates.
bool mayBeSummedWhole(const StoreInst& store, const Spelling& spelling,
                      const FunctionAnalysis& analysis) {
  return storesSummedPart(store) && none_of(analysis.headers, [&](const auto& header) {
           return header.second.condition.lent.contains(spelling.object);
         });
}

void findUpdates(FunctionAnalysis& analysis, FactsBuilder& builder,
                 const RegisterOfMarker& owners) {
  const auto mayHold = [&](const CallInst& marker) {
    const Register* holder = owners.lookup(&marker);
    return holder != nullptr &&
           none_of(holder->flows, [](const RegisterFlow& flow) { return flow.readAfterLoop(); });
  };
  std::vector<std::pair<StoreInst*, MemoryUpdate>> updates;
  std::map<std::string, SmallVector<StoreInst*, 2>> byName;
  for (Instruction& instruction : instructions(analysis.function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr) continue;
    const Spelling* spelling = builder.spellingOf(store->getOperandUse(1));
    if (spelling == nullptr || (spelling->whole && !mayBeSummedWhole(*store, *spelling, analysis)))
      continue;
    MemoryUpdate update =
        memoryUpdate(*store, analysis.nest.naturalLoops, spelling->signedness, mayHold);
    // `z += 1.0` copies the imaginary part, which is to add nothing to it.
    if (spelling->whole && update.loads.size() == 1 && update.loads.front()->hasOneUse() &&
        update.loads.front() == store->getValueOperand())
      update.op = Operator::Add;
    if (update.op == Operator::None || (spelling->whole && update.op != Operator::Add)) continue;
    updates.emplace_back(store, update);
    byName[spelling->variable].push_back(store);
  }
  for (const auto& [store, update] : updates) {
    const auto& namesakes = byName[builder.spellingOf(store->getOperandUse(1))->variable];
    const AccessRole role{.update = update.op,
                          .fixedIn = fixedIn(*store, namesakes, analysis, builder),
                          .unsignedOrder = update.unsignedOrder};
    analysis.roles[store] = role;
    for (const LoadInst* load : update.loads) analysis.roles[load] = role;
  }
}

/// Gives events to the register's accesses in these loops, to the later uses of what they assign,
/// and to every assignment that those uses may read.
void track(const Register& scalar, ArrayRef<const RegisterFlow*> flows, std::uint32_t number,
           FunctionAnalysis& analysis) {
  SmallPtrSet<const CallInst*, 16> uses;
  std::vector<CallInst*> assignments;
  for (const RegisterFlow* flow : flows) {
    uses.insert(flow->laterUses.begin(), flow->laterUses.end());
    for (const RegisterAccess& access : scalar.accesses) {
      if (!analysis.nest.contains(*flow->loop, access.marker->getParent())) continue;
      if (access.kind == RegisterAccess::Kind::Use) uses.insert(access.marker);
      if (access.kind == RegisterAccess::Kind::Assignment) assignments.push_back(access.marker);
    }
  }
  append_range(assignments, scalar.assignmentsReaching(uses));
  for (const CallInst* use : uses) analysis.tracked[use] = {scalar.object, number, false};
  for (const CallInst* assignment : assignments)
    analysis.tracked[assignment] = {scalar.object, number, true};
}

} // namespace

void assignLoopRoles(FunctionAnalysis& analysis, FactsBuilder& builder) {
  RegisterOfMarker owners;
  for (const Register& scalar : analysis.registers)
    for (const RegisterAccess& access : scalar.accesses) owners[access.marker] = &scalar;
  findUpdates(analysis, builder, owners);

  std::map<Index, LoopClassifier> classifiers;
  for (const SourceLoop& loop : analysis.nest.loops)
    classifiers.try_emplace(loop.id, loop, analysis, builder, owners);

  std::uint32_t& trackedCount = builder.facts.functions[analysis.id].registers;
  for (const Register& scalar : analysis.registers) {
    SmallVector<const RegisterFlow*> open;
    for (const RegisterFlow& flow : scalar.flows)
      if (!classifiers.at(flow.loop->id).classify(scalar, flow)) open.push_back(&flow);
    if (!open.empty()) track(scalar, open, trackedCount++, analysis);
  }
  for (auto& [id, classifier] : classifiers) {
    classifier.classifyMemory();
    classifier.finish();
  }
}

} // namespace dp
