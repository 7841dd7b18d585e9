// A nest is a graph of nodes, each a straight run of blocks. Its branches are affine tests, but
// for detours: arms that touch no memory, and so need only be counted.
#include "instrument/nest_finder.h"

#include "instrument/library_calls.h"
#include "instrument/planner.h"
#include "model/channel.h"
#include "static/equivalence.h"
#include "static/spellings.h"

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace dp {

using namespace llvm;

namespace {

// These keep the time for a function linear in its size.
constexpr std::size_t kMaxNestInstructions = 6000;
constexpr std::size_t kMaxDetourBlocks = 32;
constexpr std::size_t kMaxNestAccesses = 512;
constexpr std::size_t kMaxGuards = 256;

// A shorter loop that gathers is quicker with plain events. The analyser holds all of its
// addresses.
constexpr std::int64_t kLeastGathering = 16;
constexpr std::int64_t kMostGathering = 1 << 22;

class NestProver {
public:
  NestProver(const SourceLoop& root, FunctionAnalysis& analysis, FactsBuilder& builder,
             AAResults& aliases, const PostDominatorTree& postDominators)
      : root_(root), analysis_(analysis), nest_(analysis.nest), builder_(builder),
        postDominators_(postDominators), forms_(root, nest_, aliases), proved_{&root} {}

  std::optional<ProvedNest> prove() {
    LoopBlocksRPO order(root_.natural);
    order.perform(&analysis_.nest.naturalLoops);
    if (!all_of(order, [&](BasicBlock* block) { return isPlain(*block); })) return std::nullopt;
    for (BasicBlock* block : order)
      if (!covered_.contains(block) && !addNode(*block)) return std::nullopt;
    if (!linkNodes() || !limitGathering() || !addGuards() || !addPreconditions())
      return std::nullopt;
    if (proved_.words.size() >= channel::kMaxEventWords || proved_.guards.size() > kMaxGuards) {
      fail(Hindrance::TooLarge, *root_.test);
      return std::nullopt;
    }
    proved_.parameters = forms_.parameters;
    append_range(proved_.invariants, forms_.invariants);
    return std::move(proved_);
  }

private:
  bool fail(Hindrance hindrance, Place place, std::string subject = {}) {
    builder_.facts.loops[root_.id].hindrance = {hindrance, std::move(subject), place};
    return false;
  }
  bool fail(Hindrance hindrance, const Instruction& at, std::string subject = {}) {
    return fail(hindrance, builder_.placeOf(userLocation(at)), std::move(subject));
  }

  /// Whether the block lies in counted source loops alone, and calls nothing that has events.
  bool isPlain(BasicBlock& block) {
    const SourceLoop& loop = *nest_.innermost(&block);
    const Place place = builder_.facts.loops[loop.id].place;
    instructions_ += block.size();
    if (instructions_ > kMaxNestInstructions || depthIn(loop) > kMaxNestDepth)
      return fail(Hindrance::TooLarge, place);
    if (&block == loop.header() && !isCounted(loop)) return fail(Hindrance::Shape, place);
    proved_.facts.width = std::max(proved_.facts.width, depthIn(loop) + 1);

    SiteMaker sites(analysis_, builder_);
    for (Instruction& instruction : block) {
      if (isa<AllocaInst>(instruction)) return fail(Hindrance::Lifetime, instruction);
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || isMarker(*call) || isa<IntrinsicInst>(call)) continue;
      if (isa<CallInst>(call) && isPureCall(*call) &&
          !LibraryCall(*call, *libraryEffects(*call), sites).interrupts())
        continue;
      const Function* callee = call->getCalledFunction();
      return fail(Hindrance::Effect, *call,
                  callee != nullptr ? displayName(callee->getName()) : "");
    }
    const Instruction& jump = *block.getTerminator();
    const bool stays = &jump == loop.test || all_of(successors(&block), [&](BasicBlock* next) {
      return loop.natural->contains(next);
    });
    return (stays && isa<BranchInst, SwitchInst>(jump) &&
            nest_.naturalLoops[&block] == loop.natural) ||
           fail(Hindrance::Shape, jump);
  }

  [[nodiscard]] bool isCounted(const SourceLoop& loop) const {
    return loop.test != nullptr && builder_.facts.loops[loop.id].obstacles.empty() &&
           loop.header()->hasNPredecessors(2) && loop.natural->getLoopLatch() != nullptr &&
           runsInEachIteration(*loop.test->getParent(), loop) &&
           loop.finish()->getSinglePredecessor() != nullptr &&
           nest_.innermost(loop.finish()) == loop.parent;
  }

  [[nodiscard]] bool runsInEachIteration(const BasicBlock& block, const SourceLoop& loop) const {
    return nest_.dominators.dominates(&block, loop.natural->getLoopLatch());
  }
  [[nodiscard]] unsigned depthIn(const SourceLoop& loop) const {
    return loop.depth - root_.depth + 1;
  }
  [[nodiscard]] NestPosition positionOf(const BasicBlock& block) const {
    if (!root_.natural->contains(&block)) return {};
    const SourceLoop& loop = *nest_.innermost(&block);
    return {loopIndex_.lookup(&loop),
            nest_.dominators.properlyDominates(loop.test->getParent(), &block)};
  }

  std::uint8_t addWord(Polynomial value) {
    proved_.words.push_back(std::move(value));
    return proved_.words.size();
  }

  Index indexOf(const Affine& form) {
    std::vector<Coefficient> terms;
    for (Polynomial term : ArrayRef(form.terms).take_front(proved_.facts.width)) {
      const auto constant = term.extract(std::vector<unsigned>());
      if (!term.empty() && !wordOf_.contains(term)) wordOf_[term] = addWord(term);
      terms.push_back(
          {term.empty() ? 0U : wordOf_[term], constant.empty() ? 0 : constant.mapped()});
    }
    const auto [entry, isNew] = formIndex_.try_emplace(terms, formIndex_.size());
    if (isNew) append_range(proved_.facts.coefficients, terms);
    return entry->second;
  }

  bool addNode(BasicBlock& first) {
    const SourceLoop& loop = *nest_.innermost(&first);
    NestFacts& facts = proved_.facts;
    nodeOf_[&first] = facts.nodes.size();
    if (&first == loop.header()) {
      loopIndex_[&loop] = facts.loops.size();
      facts.loops.push_back({.source = loop.id,
                             .depth = depthIn(loop),
                             .position = positionOf(*loop.natural->getLoopPredecessor()),
                             .header = nodeOf_[&first]});
    }
    SmallVector<BasicBlock*> run{&first};
    for (BasicBlock* next = nullptr; (next = run.back()->getSingleSuccessor()) != nullptr &&
                                     next->getSinglePredecessor() != nullptr;)
      run.push_back(next);
    covered_.insert(run.begin(), run.end());

    for (BlockEvent& part : describeBlocks(analysis_, builder_, run)) {
      facts.nodes.push_back(
          {.position = positionOf(first), .next = static_cast<Index>(facts.nodes.size() + 1)});
      if (!addAccesses(part, *run.back(), facts.nodes.back())) return false;
    }
    return addBranch(*run.back()->getTerminator(), loop);
  }

  bool addAccesses(BlockEvent& part, BasicBlock& block, NestNode& node) {
    node.addresses.resize(part.words.size(), kNone);
    for (const Step& step : part.facts.steps) {
      if (step.kind > StepKind::Write) return failAt(step, block);
      if (step.slot == kFrameSlot) continue;
      const SiteFacts& site = builder_.facts.sites[step.subject];
      if (++accesses_ > kMaxNestAccesses) return fail(Hindrance::TooLarge, site.place);
      const std::optional<Affine> address = forms_.of(*part.words[step.slot - 1], block);
      if (!address) {
        fail(Hindrance::Address, site.place, site.variable);
        if (step.kind == StepKind::Write || !mayGather()) return false;
        ++node.gatheredReads;
        continue;
      }
      moves_ |= !address->terms[1].empty();
      const Index form = node.addresses[step.slot - 1] = indexOf(*address);
      if (step.kind == StepKind::Write)
        writes_.emplace(form, node.position, step.offset, step.extent);
    }
    node.event = addEvent(std::move(part.facts));
    if (node.gatheredReads == 0) return true;
    proved_.facts.gathers = true;
    GatheredAddresses& gathered = proved_.gathered.emplace_back(GatheredAddresses{&block});
    for (const auto [form, word] : zip(node.addresses, part.words))
      if (form == kNone) gathered.words.push_back(word);
    return true;
  }

  /// Half a proof is not worth the loss of a pipeline or of tasks in the body.
  [[nodiscard]] bool mayGather() const {
    return root_.natural->isInnermost() && all_of(root_.blocks, [&](const BasicBlock* block) {
             return none_of(*block, [&](const Instruction& each) {
               return analysis_.statementStarts.contains(&each);
             });
           });
  }

  bool limitGathering() {
    if (!proved_.facts.gathers) return true;
    Affine room = iterationsOf_[&root_].front();
    const std::int64_t step = -room.knownTerm(1).value_or(0);
    if (!moves_ || step <= 0 || step > kMostGathering) return false;
    room.terms[1].clear();
    forms_.ranges.push_back(
        {room, root_.header(), (kLeastGathering - 1) * step, kMostGathering * step});
    return room.knownTerm(0).value_or(INT64_MAX) >= (kLeastGathering - 1) * step;
  }

  bool failAt(const Step& step, const BasicBlock& block) {
    const ModuleFacts& facts = builder_.facts;
    if (step.kind == StepKind::Obstacle)
      return fail(Hindrance::Effect, facts.obstacles[step.subject].place,
                  facts.obstacles[step.subject].subject);
    if (step.kind <= StepKind::WriteRange)
      return fail(Hindrance::Effect, facts.sites[step.subject].place);
    return fail(Hindrance::Lifetime, *block.getTerminator(),
                step.subject == kNone ? "" : facts.objects[step.subject].name);
  }

  Index addEvent(EventFacts event) {
    proved_.events.push_back(std::move(event));
    return proved_.events.size() - 1;
  }

  bool addBranch(Instruction& jump, const SourceLoop& loop) {
    const Index node = proved_.facts.nodes.size() - 1;
    const auto leadsTo = [&](const BasicBlock* next, const BasicBlock* otherwise = nullptr) {
      exits_.push_back({node, next, otherwise});
      return true;
    };
    if (jump.getNumSuccessors() == 1) return leadsTo(jump.getSuccessor(0));
    if (&jump == loop.test)
      return (addTest(loop) && leadsTo(jump.getSuccessor(0), jump.getSuccessor(1))) ||
             fail(Hindrance::Bound, jump);
    if (const BasicBlock* join = addDetours(*jump.getParent(), loop)) return leadsTo(join);

    const auto* branch = dyn_cast<BranchInst>(&jump);
    const auto condition = branch != nullptr ? forms_.conditionOf(*branch) : std::nullopt;
    if (!condition) return fail(Hindrance::Branch, jump);
    proved_.facts.nodes[node].test = indexOf(condition->form);
    proved_.facts.nodes[node].equality = condition->equality;
    return leadsTo(jump.getSuccessor(condition->negated ? 1 : 0),
                   jump.getSuccessor(condition->negated ? 0 : 1));
  }

  bool addTest(const SourceLoop& loop) {
    const std::size_t earlierRanges = forms_.ranges.size();
    const std::optional<Condition> condition = forms_.conditionOf(*loop.test);
    if (!condition || condition->equality != condition->negated) return false;
    Affine test = condition->form;
    const std::optional<std::int64_t> step = test.knownTerm(depthIn(loop));
    const NestPosition at = positionOf(*loop.test->getParent());
    if (condition->equality) {
      // `i != n` is `i < n`, provided that the counter starts below the bound and lands on it.
      if (step.value_or(0) == 0) return false;
      Affine distance = Affine().plus(test, *step < 0 ? 1 : -1);
      if (*step != 1 && *step != -1)
        proved_.guards.push_back({NestGuard::Kind::Divides, indexOf(distance), at});
      test = distance.plus(Affine::constant(-1));
      distance.terms[depthIn(loop)].clear();
      forms_.ranges.push_back({distance, loop.header(), 0, AffineForms::kLargest});
    } else if (!step) {
      proved_.guards.push_back({NestGuard::Kind::Falls, indexOf(test), at});
    } else if (*step >= 0) {
      return false;
    }
    proved_.facts.loops[at.loop].test = proved_.facts.nodes.back().test = indexOf(test);
    proved_.facts.nodes.back().testsLoop = true;

    std::vector<Affine>& holding = iterationsOf_[&loop] = {test};
    for (const AssumedRange& range : drop_begin(forms_.ranges, earlierRanges))
      holding.insert(holding.end(), {range.form.plus(Affine::constant(range.low), -1),
                                     Affine::constant(range.high).plus(range.form, -1)});
    return true;
  }

  /// If no arm of the block's branch touches memory, counts them and returns where they join.
  const BasicBlock* addDetours(BasicBlock& fork, const SourceLoop& loop) {
    const BasicBlock* join = postDominators_[&fork]->getIDom()->getBlock();
    SmallSetVector<BasicBlock*, 8> arms;
    std::vector<EventFacts> events;
    arms.insert(&fork);
    for (std::size_t done = 0; done < arms.size(); ++done) {
      for (BasicBlock* block : successors(arms[done])) {
        if (block == join || !arms.insert(block)) continue;
        if (arms.size() > kMaxDetourBlocks || nest_.innermost(block) != &loop ||
            block == loop.test->getParent() || !nest_.dominators.dominates(&fork, block))
          return nullptr;
        std::vector<BlockEvent> parts = describeBlocks(analysis_, builder_, block);
        if (!parts.front().facts.steps.empty()) return nullptr;
        events.push_back(std::move(parts.front().facts));
      }
    }
    covered_.insert(arms.begin(), arms.end());

    NestNode& node = proved_.facts.nodes.back();
    node.runs = addWord({});
    proved_.counts.push_back({&fork, node.runs});
    for (auto [arm, event] : zip(drop_begin(arms), events)) {
      const std::uint8_t word = addWord({});
      node.detours.push_back({addEvent(std::move(event)), word});
      // Of two arms, one need not be counted.
      const bool isRest = succ_size(&fork) == 2 && arm == fork.getTerminator()->getSuccessor(1) &&
                          node.detours.size() == 2;
      proved_.counts.push_back(isRest ? BlockCount{&fork, word, node.detours.front().runs}
                                      : BlockCount{arm, word});
    }
    return join;
  }

  bool linkNodes() {
    NestFacts& facts = proved_.facts;
    for (const auto& [index, next, otherwise] : exits_) {
      NestNode& node = facts.nodes[index];
      for (const auto& [block, target] :
           {std::pair(next, &node.next), {otherwise, &node.otherwise}}) {
        const auto found = nodeOf_.find(block);
        *target = found != nodeOf_.end() ? found->second : kNone;
        if (*target <= index && *target != facts.loops[node.position.loop].header)
          return fail(Hindrance::Shape, *block->getTerminator());
      }
    }
    return true;
  }

  bool addGuards() {
    std::set<std::tuple<Index, NestPosition, std::int64_t, std::int64_t>> ranges;
    for (const auto& [form, block, low, high] : forms_.ranges) {
      const bool known = std::ranges::all_of(drop_begin(form.terms), &Polynomial::empty) &&
                         form.knownTerm(0) >= low && form.knownTerm(0) <= high;
      if (!known) ranges.emplace(indexOf(form), positionOf(*block), low, high);
    }
    for (const auto& [form, position, low, high] : ranges)
      proved_.guards.push_back({NestGuard::Kind::Within, form, position, 0, low, high});

    for (LoadInst* load : to_vector(forms_.exposedLoads)) {
      const auto address = forms_.of(*load->getPointerOperand(), *load->getParent());
      if (!address) return fail(Hindrance::Address, *load);
      const std::int64_t bytes = load->getDataLayout().getTypeStoreSize(load->getType());
      for (const auto& [form, position, offset, extent] : writes_)
        proved_.guards.push_back({NestGuard::Kind::Avoids, form, position, indexOf(*address),
                                  1 - std::int64_t{offset} - extent, bytes - 1 - offset});
    }
    return true;
  }

  bool addPreconditions() {
    for (const Instruction* invariant : forms_.invariants) {
      if (isSafeToSpeculativelyExecute(invariant)) continue;
      auto& loops = proved_.preconditions[invariant].loops;
      for (const BasicBlock* block = invariant->getParent(); root_.natural->contains(block);) {
        const SourceLoop& loop = *nest_.innermost(block);
        if (!runsInEachIteration(*block, loop)) return fail(Hindrance::Branch, *invariant);
        loops.emplace(loops.begin(), positionOf(*block).pastTest != 0 ? iterationsOf_[&loop]
                                                                      : std::vector<Affine>());
        block = loop.natural->getLoopPredecessor();
      }
    }
    return true;
  }

  struct Exit {
    Index node;
    const BasicBlock* next;
    const BasicBlock* otherwise;
  };

  const SourceLoop& root_;
  FunctionAnalysis& analysis_;
  const LoopNest& nest_;
  FactsBuilder& builder_;
  const PostDominatorTree& postDominators_;
  AffineForms forms_;
  ProvedNest proved_;
  std::size_t instructions_ = 0;
  std::size_t accesses_ = 0;
  bool moves_ = false; ///< Some affine address does, with the root.
  SmallPtrSet<const BasicBlock*, 16> covered_;
  DenseMap<const BasicBlock*, Index> nodeOf_;
  DenseMap<const SourceLoop*, Index> loopIndex_;
  DenseMap<const SourceLoop*, std::vector<Affine>> iterationsOf_;
  std::map<Polynomial, std::uint8_t> wordOf_;
  std::map<std::vector<Coefficient>, Index> formIndex_;
  std::vector<Exit> exits_;
  /// Their forms, positions, offsets and extents.
  std::set<std::tuple<Index, NestPosition, std::int32_t, std::uint8_t>> writes_;
};

} // namespace

std::vector<ProvedNest> findNests(FunctionAnalysis& analysis, FactsBuilder& builder,
                                  AAResults& aliases) {
  const PostDominatorTree postDominators(analysis.function);
  std::vector<ProvedNest> nests;
  SmallPtrSet<const SourceLoop*, 16> proved;
  for (const SourceLoop& loop : analysis.nest.loops) {
    if (!proved.contains(loop.parent)) {
      auto nest = NestProver(loop, analysis, builder, aliases, postDominators).prove();
      if (!nest) continue;
      nests.push_back(std::move(*nest));
    }
    proved.insert(&loop);
  }
  return nests;
}

} // namespace dp
