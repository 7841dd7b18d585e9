// Clang names its blocks after the statement that they come from, and that tells a loop's
// condition from an `if` with a `break` even inside a macro, where all share one location.
#include "static/source_loops.h"

#include "static/debug_info.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace dp {

using namespace llvm;

struct LoopNest::Span {
  Loop* natural = nullptr;
  BranchInst* test = nullptr;
  const DILocation* first = nullptr;
  const DILocation* last = nullptr;
};

namespace {

/// Inlined blocks have a suffix, and so never match.
StringRef kindOf(const BasicBlock& block) { return block.getName().rtrim("0123456789"); }

std::pair<unsigned, unsigned> position(const DILocation& location) {
  return {location.getLine(), location.getColumn()};
}

const DILocation* firstLocation(const BasicBlock& block) {
  for (const Instruction& instruction : block)
    if (const DILocation* location = ownLocation(instruction)) return location;
  return nullptr;
}

const DILocation* labelOf(const BasicBlock& block) {
  for (const DbgRecord& record : block.getFirstNonPHIIt()->getDbgRecordRange())
    if (isa<DbgLabelRecord>(record) && record.getDebugLoc().getInlinedAt() == nullptr)
      return record.getDebugLoc();
  return nullptr;
}

BranchInst* findTest(const Loop& loop, const LoopInfo& loops) {
  const StringRef kind = kindOf(*loop.getHeader());
  for (BasicBlock* block : loop.blocks()) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || !branch->isConditional() || loops.getLoopFor(block) != &loop ||
        loop.contains(branch->getSuccessor(1)))
      continue;
    const BasicBlock& taken = *branch->getSuccessor(0);
    if ((kind == "do.body" && &taken == loop.getHeader()) ||
        (kind == "for.cond" && kindOf(taken) == "for.body") ||
        (kind == "while.cond" && kindOf(taken) == "while.body"))
      return branch;
  }
  return nullptr;
}

/// The first and last location of a source loop. Both are null for a loop that the compiler made,
/// or that came with inlined library code.
std::pair<const DILocation*, const DILocation*> extentOf(const Loop& loop, const BranchInst* test) {
  const BasicBlock& header = *loop.getHeader();
  const DILocation* first = labelOf(header);
  if (is_contained({"for.cond", "while.cond", "while.body", "do.body"}, kindOf(header))) {
    for (const BasicBlock* latch : predecessors(&header)) {
      const MDNode* id = latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
      if (id != nullptr && id->getNumOperands() > 2 && isa<DILocation>(id->getOperand(2)))
        return {cast<DILocation>(id->getOperand(1)), cast<DILocation>(id->getOperand(2))};
    }
    first = test != nullptr ? ownLocation(*test) : firstLocation(header);
  }
  if (first == nullptr) return {};
  const DILocation* last = first;
  for (const BasicBlock* block : loop.blocks())
    if (const DILocation* end = ownLocation(*block->getTerminator()))
      if (position(*end) > position(*last)) last = end;
  return {first, last};
}

/// A computed goto's edges cannot be split, so its way in could not be told from a way round.
bool hasPlainEntries(const Loop& loop) {
  return none_of(predecessors(loop.getHeader()), [&](const BasicBlock* from) {
    return !loop.contains(from) && isa<IndirectBrInst, CallBrInst>(from->getTerminator());
  });
}

bool isNeverTaken(const BasicBlock& target) {
  const BasicBlock* next = target.size() == 1 ? target.getSingleSuccessor() : nullptr;
  return isa<UnreachableInst>((next != nullptr ? *next : target).front());
}

bool beginsHandler(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && call->getCalledOperand()->getName() == "__cxa_begin_catch";
  });
}

} // namespace

BasicBlock* SourceLoop::finish() const { return test == nullptr ? nullptr : test->getSuccessor(1); }

bool SourceLoop::encloses(const SourceLoop* inner) const {
  while (depthOf(inner) > depth) inner = inner->parent;
  return inner == this;
}

const SourceLoop* commonLoop(const SourceLoop* a, const SourceLoop* b) {
  while (a != nullptr && !a->encloses(b)) a = a->parent;
  return a;
}

LoopNest::LoopNest(Function& function, Index functionId, FactsBuilder& builder)
    : dominators(function), naturalLoops(dominators) {
  std::vector<Span> spans;
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    if (functionId == kNone || !naturalLoops.isLoopHeader(block)) continue;
    Loop& loop = *naturalLoops.getLoopFor(block);
    BranchInst* test = findTest(loop, naturalLoops);
    const auto [first, last] = extentOf(loop, test);
    if (first != nullptr && hasPlainEntries(loop)) spans.push_back({&loop, test, first, last});
  }
  SplitAllCriticalEdges(function, CriticalEdgeSplittingOptions(&dominators, &naturalLoops)
                                      .setMergeIdenticalEdges()
                                      .unsetPreserveLoopSimplify());
  for (const Span& span : spans) addLoop(span, functionId, builder);
}

void LoopNest::addLoop(const Span& span, Index functionId, FactsBuilder& builder) {
  const SourceLoop* parent = innermost(span.natural->getHeader());
  const StringRef kind = kindOf(*span.natural->getHeader());
  SourceLoop& loop = loops.emplace_back(SourceLoop{
      .id = static_cast<Index>(builder.facts.loops.size()),
      .parent = parent,
      .depth = depthOf(parent) + 1,
      .natural = span.natural,
      .test = span.test,
      .isFor = kind == "for.cond",
      .start = span.first,
  });
  claimBlocks(loop, span);

  const Place place = builder.placeOf(span.first);
  LoopFacts facts{.place = place,
                  .lastLine = span.last->getLine(),
                  .ordinal = loopsAtPlace_[place]++,
                  .function = functionId,
                  .parent = parent == nullptr ? kNone : parent->id,
                  .testsFirst = span.test != nullptr && kind != "do.body"};
  for (const Instruction* exit : earlyExits(loop)) {
    const DILocation* at = ownLocation(*exit);
    facts.obstacles.push_back(
        {ObstacleKind::EarlyExit, {}, at == nullptr ? place : builder.placeOf(at)});
  }
  builder.facts.loops.push_back(std::move(facts));
}

void LoopNest::claimBlocks(SourceLoop& loop, const Span& span) {
  const auto claim = [&](BasicBlock* block) {
    innermost_[block] = &loop;
    loop.blocks.push_back(block);
  };
  const auto spelledInside = [&](const BasicBlock& block) {
    const DILocation* at = firstLocation(block);
    if (at == nullptr) return block.size() == 1 && isa<BranchInst>(block.front());
    // Without a condition, nothing tells a macro's loop from the code after it.
    if (loop.test == nullptr && position(*at) == position(*span.first)) return false;
    return at->getFile() == span.first->getFile() && position(*span.first) <= position(*at) &&
           position(*at) <= position(*span.last);
  };

  for_each(loop.natural->blocks(), claim);
  for (std::size_t next = 0; next < loop.blocks.size(); ++next) {
    for (BasicBlock* block : successors(loop.blocks[next])) {
      if (innermost(block) != loop.parent || block == loop.finish() || !spelledInside(*block))
        continue;
      const Loop* begun = naturalLoops.isLoopHeader(block) ? naturalLoops[block] : nullptr;
      if (begun != nullptr && begun->contains(loop.natural)) continue;
      if (!all_of(predecessors(block), [&](const BasicBlock* from) {
            return innermost(from) == &loop || (begun != nullptr && begun->contains(from));
          }))
        continue;
      for_each(begun != nullptr ? begun->getBlocks() : ArrayRef(block), claim);
    }
  }
}

/// The jumps out of the loop that run other than while an exception unwinds.
std::vector<const Instruction*> LoopNest::earlyExits(const SourceLoop& loop) const {
  SetVector<const BasicBlock*> ordinary;
  for (const BasicBlock* block : loop.blocks)
    if (block == loop.header() || beginsHandler(*block)) ordinary.insert(block);

  std::vector<const Instruction*> exits;
  for (std::size_t next = 0; next < ordinary.size(); ++next) {
    const Instruction* jump = ordinary[next]->getTerminator();
    if (isa<ReturnInst>(jump)) exits.push_back(jump);
    for (const BasicBlock* target : successors(jump)) {
      if (target->isEHPad() || isNeverTaken(*target)) continue;
      if (contains(loop, target))
        ordinary.insert(target);
      else if (jump != loop.test)
        exits.push_back(jump);
    }
  }
  return exits;
}

} // namespace dp
