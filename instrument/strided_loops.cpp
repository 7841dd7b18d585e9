// ScalarEvolution loses the `nsw` of a subscript in a loop that has not been rotated, and rotating
// would move code out of its iteration. So this file follows the arithmetic itself.
#include "instrument/strided_loops.h"

#include "static/equivalence.h"
#include "static/inductions.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace dp {

using namespace llvm;

namespace {

/// How a value moves from one iteration to the next.
struct Motion {
  bool affine = false; ///< Modulo its width.
  bool fixed = false;
  /// It does not wrap, and so stays affine when it is widened.
  bool exactSigned = false;
  bool exactUnsigned = false;
};

constexpr Motion kFixed{true, true, true, true};

class MotionFinder {
public:
  MotionFinder(const SourceLoop& loop, AAResults& aliases) : loop_(loop), aliases_(aliases) {}

  Motion of(Value& value) {
    auto* instruction = dyn_cast<Instruction>(&value);
    if (instruction == nullptr || !loop_.natural->contains(instruction)) return kFixed;
    if (const auto [known, isNew] = known_.try_emplace(&value); !isNew) return known->second;
    const Motion motion = derive(*instruction);
    return known_[&value] = motion;
  }

private:
  Motion derive(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) return ofCounter(*phi);
    if (all_of(instruction.operands(), [&](Value* operand) { return of(*operand).fixed; }))
      return staysTheSame(instruction) ? kFixed : Motion{};

    const Motion first = of(*instruction.getOperand(0));
    switch (instruction.getOpcode()) {
    case Instruction::SExt: return {first.exactSigned, false, first.exactSigned, false};
    case Instruction::ZExt:
      return {first.exactUnsigned, false, first.exactUnsigned, first.exactUnsigned};
    case Instruction::Trunc: return {first.affine};
    case Instruction::GetElementPtr:
      return {all_of(instruction.operands(), [&](Value* operand) {
        const bool narrow =
            operand->getType()->isIntegerTy() && !operand->getType()->isIntegerTy(64);
        return narrow ? of(*operand).exactSigned : of(*operand).affine;
      })};
    case Instruction::Add:
    case Instruction::Sub: return ofArithmetic(instruction, true);
    case Instruction::Mul:
      return ofArithmetic(instruction, first.fixed || of(*instruction.getOperand(1)).fixed);
    case Instruction::Shl: return ofArithmetic(instruction, of(*instruction.getOperand(1)).fixed);
    default: return {};
    }
  }

  Motion ofArithmetic(Instruction& instruction, bool linear) {
    const Motion a = of(*instruction.getOperand(0));
    const Motion b = of(*instruction.getOperand(1));
    if (!linear) return {};
    return {a.affine && b.affine, false,
            a.exactSigned && b.exactSigned && instruction.hasNoSignedWrap(),
            a.exactUnsigned && b.exactUnsigned && instruction.hasNoUnsignedWrap()};
  }

  Motion ofCounter(PHINode& phi) {
    if (phi.getParent() != loop_.header()) return {};
    const std::optional<Increment> step = incrementPerIteration(phi, *loop_.natural);
    if (!step || !all_of(step->terms, [&](const auto& term) { return of(*term.first).fixed; }))
      return {};
    const auto* next =
        dyn_cast<BinaryOperator>(phi.getIncomingValueForBlock(loop_.natural->getLoopLatch()));
    const auto* test = dyn_cast<ICmpInst>(loop_.test->getCondition());
    // A counter that goes up by one cannot pass a limit that it must stay below.
    const bool bounded = step->terms.empty() && step->constant == 1 && test != nullptr &&
                         test->getPredicate() == CmpInst::ICMP_ULT && test->getOperand(0) == &phi;
    return {true, false,
            next != nullptr && is_contained(next->operands(), &phi) && next->hasNoSignedWrap(),
            bounded};
  }

  /// Its operands do; and it can be computed again after the loop.
  bool staysTheSame(Instruction& instruction) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr)
      return !isa<AllocaInst, FreezeInst>(instruction) &&
             (!instruction.mayReadOrWriteMemory() || isPureCall(instruction));
    return load->isSimple() && all_of(loop_.natural->blocks(), [&](const BasicBlock* block) {
             return none_of(*block, [&](const Instruction& other) {
               return mayWrite(other) &&
                      isModSet(aliases_.getModRefInfo(&other, MemoryLocation::get(load)));
             });
           });
  }

  const SourceLoop& loop_;
  AAResults& aliases_;
  DenseMap<const Value*, Motion> known_;
};

/// Computes after the loop what a value was in its first or second iteration.
class Replay {
public:
  Replay(const Loop& loop, IRBuilder<>& ir) : loop_(loop), ir_(ir) {}

  Value* at(Value* value, unsigned iteration) {
    auto* original = dyn_cast<Instruction>(value);
    if (original == nullptr || !loop_.contains(original)) return value;
    if (const auto* phi = dyn_cast<PHINode>(original))
      return at(phi->getIncomingValue(
                    loop_.contains(phi->getIncomingBlock(0)) == (iteration == 1) ? 0 : 1),
                0);
    if (Value* known = copies_[iteration].lookup(value)) return known;
    Instruction* copy = original->clone();
    // There may have been no second iteration.
    copy->dropPoisonGeneratingFlags();
    for (Use& operand : copy->operands()) operand = at(operand, iteration);
    return copies_[iteration][value] = ir_.Insert(copy);
  }

private:
  const Loop& loop_;
  IRBuilder<>& ir_;
  DenseMap<const Value*, Value*> copies_[2];
};

/// One path runs through the body, and only the condition leaves it.
bool isStraight(const SourceLoop& loop, const ModuleFacts& facts) {
  return facts.loops[loop.id].obstacles.empty() && loop.natural->isInnermost() &&
         loop.header()->hasNPredecessors(2) &&
         all_of(loop.natural->blocks(), [&](const BasicBlock* block) {
           return block->getSingleSuccessor() != nullptr || block->getTerminator() == loop.test;
         });
}

bool onlyAccesses(const EventFacts& event) {
  return !event.steps.empty() && event.steps.front().kind == StepKind::Iterate &&
         all_of(drop_begin(event.steps),
                [](const Step& step) { return step.kind <= StepKind::Write; });
}

void stride(const SourceLoop& loop, ModuleFacts& facts, PlannedEvent& event) {
  IRBuilder<> ir(loop.header(), loop.header()->begin());
  PHINode* count = ir.CreatePHI(ir.getInt64Ty(), 2, "dp.count");
  ir.SetInsertPoint(loop.natural->getLoopLatch()->getTerminator());
  for (BasicBlock* from : predecessors(loop.header()))
    count->addIncoming(
        loop.natural->contains(from) ? ir.CreateAdd(count, ir.getInt64(1)) : ir.getInt64(0), from);

  ir.SetInsertPoint(loop.finish(), loop.finish()->getFirstInsertionPt());
  event.before = SplitBlockAndInsertIfThen(ir.CreateIsNotNull(count), ir.GetInsertPoint(), false);
  ir.SetInsertPoint(event.before);
  Replay replay(*loop.natural, ir);
  SmallVector<Value*, 4> words{count};
  for (Value* address : event.words) {
    Value* base = ir.CreatePtrToInt(replay.at(address, 0), ir.getInt64Ty());
    words.append(
        {base, ir.CreateSub(ir.CreatePtrToInt(replay.at(address, 1), ir.getInt64Ty()), base)});
  }
  facts.events.push_back({.words = static_cast<std::uint8_t>(words.size() + 1),
                          .steps = {{.kind = StepKind::Repeat, .subject = event.event}}});
  event.event = facts.events.size() - 1;
  event.words = std::move(words);
}

} // namespace

void strideLoops(const FunctionAnalysis& analysis, AAResults& aliases, ModuleFacts& facts,
                 std::vector<PlannedEvent>& plan) {
  DenseMap<const Loop*, SmallVector<PlannedEvent*, 1>> eventsOf;
  for (PlannedEvent& event : plan)
    eventsOf[analysis.nest.naturalLoops[event.before->getParent()]].push_back(&event);

  // All are chosen first, since striding one changes the blocks that alias analysis has seen.
  std::vector<std::pair<const SourceLoop*, PlannedEvent*>> chosen;
  for (const SourceLoop& loop : analysis.nest.loops) {
    const auto& events = eventsOf[loop.natural];
    if (events.size() != 1 || !isStraight(loop, facts)) continue;
    PlannedEvent& event = *events.front();
    MotionFinder motions(loop, aliases);
    if (event.before == loop.natural->getLoopLatch()->getTerminator() &&
        onlyAccesses(facts.events[event.event]) &&
        all_of(event.words, [&](Value* address) { return motions.of(*address).affine; }))
      chosen.emplace_back(&loop, &event);
  }
  for (const auto& [loop, event] : chosen) stride(*loop, facts, *event);
}

} // namespace dp
