// Starting from the old value, follow every use. Each must pass the running result on through
// the one operator, a widening or a join, so that nothing else can see a partial result. The
// values met on the way are the chain.
#include "static/reductions.h"

#include "static/equivalence.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxStatementValues = 64;

Operator operatorOf(const Instruction& instruction, unsigned position) {
  using enum Operator;
  switch (instruction.getOpcode()) {
  case Instruction::Add:
  case Instruction::FAdd: return Add;
  case Instruction::Sub:
  case Instruction::FSub: return position == 0 ? Add : None;
  case Instruction::Mul:
  case Instruction::FMul: return Multiply;
  case Instruction::FDiv: return position == 0 ? Multiply : None;
  case Instruction::And: return BitAnd;
  case Instruction::Or: return BitOr;
  case Instruction::Xor: return BitXor;
  case Instruction::Call: break;
  default: return None;
  }
  switch (cast<CallInst>(instruction).getIntrinsicID()) {
  case Intrinsic::fmuladd:
  case Intrinsic::fma: return position == 2 ? Add : None;
  case Intrinsic::smin:
  case Intrinsic::umin:
  case Intrinsic::minnum: return Min;
  case Intrinsic::smax:
  case Intrinsic::umax:
  case Intrinsic::maxnum: return Max;
  default: return None;
  }
}

bool isResize(const Value& value) {
  return isa<SExtInst, ZExtInst, TruncInst, FPExtInst, FPTruncInst>(value);
}

/// A value as the low `bits` of another, extended to the width that was asked for.
struct LowBits {
  const Value* source;
  unsigned bits;
  bool signExtended = false;
};

/// Looks beneath conversions, for what becomes of a value that is cut to `bits`.
LowBits lowBitsOf(const Value& value, unsigned bits) {
  if (!isResize(value)) return {&value, bits};
  const Value& inner = *cast<Instruction>(value).getOperand(0);
  if (value.getType()->isFloatingPointTy())
    return value.getType()->getScalarSizeInBits() < bits ? LowBits{&value, bits}
                                                         : lowBitsOf(inner, bits);
  const unsigned width = inner.getType()->getScalarSizeInBits();
  if (width >= bits) return lowBitsOf(inner, bits);
  const LowBits narrow = lowBitsOf(inner, width);
  if (narrow.bits == width) return {narrow.source, width, isa<SExtInst>(value)};
  return narrow.signExtended && isa<ZExtInst>(value) ? LowBits{&value, bits} : narrow;
}

/// The straight run of blocks on one side of a branch.
struct Arm {
  BasicBlock* last;
  BasicBlock* join;
  SmallVector<const Instruction*, 1> writes;

  Arm(BranchInst& branch, unsigned side)
      : last(branch.getParent()), join(branch.getSuccessor(side)) {
    while (join != nullptr && join->getSinglePredecessor() != nullptr) {
      last = join;
      append_range(writes, make_pointer_range(make_filter_range(*last, mayWrite)));
      join = last->getSingleSuccessor();
    }
  }
};

class Chain {
public:
  /// A chain lies within `loop` and returns to its header, or else ends in `store`.
  Chain(ArrayRef<Value*> seeds, const Loop* loop, const StoreInst* store, Signedness declared,
        HoldsPartialResults mayHold)
      : values_(seeds.begin(), seeds.end()), seeds_(seeds.size()), loop_(loop), store_(store),
        mayHold_(mayHold), order_(declared),
        bits_(seeds.front()->getType()->getScalarSizeInBits()) {}

  Operator solve() {
    const Type* type = values_.front()->getType();
    if (!type->isIntegerTy() && !type->isFloatingPointTy()) return Operator::None;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (std::size_t next = 0; next < values_.size(); ++next)
      for (Use& use : values_[next]->uses())
        if (!follow(use)) return Operator::None;
    const bool logical = op_ == Operator::And || op_ == Operator::Or;
    const bool bitwise = op_ >= Operator::BitAnd && op_ <= Operator::BitXor;
    if (testsTruth_ && !logical && !(bitwise && isBool_)) return Operator::None;
    const bool closed =
        store_ == nullptr ? joinsOnlyChain(cast<PHINode>(*values_.front())) : stored_;
    return closed && all_of(drop_begin(values_, seeds_),
                            [&](Value* value) { return takesChainOnce(cast<Instruction>(*value)); })
               ? op_
               : Operator::None;
  }

  [[nodiscard]] bool hasUnsignedOrder() const {
    return op_ >= Operator::Min && order_ == Signedness::Unsigned;
  }

private:
  /// Whether comparing the two operands orders them as values of the variable's own type. A wider
  /// integer could win the comparison and then lose its upper bits, or change its sign.
  bool keepsOrder(const Instruction& comparison, bool isSigned) {
    const DataLayout& layout = comparison.getDataLayout();
    bool fitUnsigned = comparison.getOperand(0)->getType()->getScalarSizeInBits() > bits_;
    bool fitSigned = true;
    for (const Value* side : {comparison.getOperand(0), comparison.getOperand(1)}) {
      fitUnsigned &= computeKnownBits(side, layout).countMaxActiveBits() <= bits_;
      fitSigned &= ComputeMaxSignificantBits(side, layout) <= bits_;
    }
    const bool asUnsigned = fitUnsigned || (fitSigned && !isSigned);
    if (order_ == Signedness::None) order_ = asUnsigned ? Signedness::Unsigned : Signedness::Signed;
    return order_ == Signedness::Unsigned ? asUnsigned : fitSigned && isSigned;
  }

  bool applies(Operator op) {
    if (op_ == Operator::None) op_ = op;
    return op != Operator::None && op == op_;
  }

  bool passesOn(Value& value) {
    values_.insert(&value);
    return true;
  }

  bool follow(Use& use) {
    auto& user = *cast<Instruction>(use.getUser());
    if (loop_ != nullptr && !loop_->contains(&user)) return true;
    if (isMarker(user)) return mayHold_(cast<CallInst>(user));
    if (&user == store_) return stored_ = use.getOperandNo() == 0;
    if (auto* phi = dyn_cast<PHINode>(&user)) return followJoin(*phi);
    if (isa<SelectInst>(user)) return use.getOperandNo() != 0 && passesOn(user);
    if (auto* branch = dyn_cast<BranchInst>(&user)) return followShortCircuit(*branch);
    if (auto* compare = dyn_cast<CmpInst>(&user)) return followComparison(*compare, use);
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&user))
      if (!keepsOrder(user, extreme->isSigned())) return false;
    if (!isResize(user)) return applies(operatorOf(user, use.getOperandNo())) && passesOn(user);
    if (!isa<TruncInst>(user) || user.getType()->getScalarSizeInBits() >= bits_)
      return passesOn(user);
    testsTruth_ = isBool_ = true;
    return user.getType()->isIntegerTy(1) && passesOn(user);
  }

  bool followJoin(PHINode& phi) {
    if (loop_ != nullptr && phi.getParent() == loop_->getHeader()) return &phi == values_.front();
    // `y && x` joins the chain with the constant that a false `y` gives.
    for (Use& incoming : phi.incoming_values()) {
      const auto* constant = dyn_cast<ConstantInt>(incoming);
      if (constant == nullptr || !phi.getType()->isIntegerTy(1)) continue;
      if (!applies(constant->isZero() ? Operator::And : Operator::Or)) return false;
      operands_.insert(&incoming);
    }
    return passesOn(phi);
  }

  /// `x && y`. Each thread starts from true, so `y` must not mind being evaluated more often.
  bool followShortCircuit(BranchInst& branch) {
    for (const unsigned side : {0U, 1U}) {
      const Arm shortCut(branch, side);
      auto* result =
          shortCut.join != nullptr ? dyn_cast<PHINode>(&shortCut.join->front()) : nullptr;
      if (result == nullptr || !hasSingleElement(shortCut.join->phis()) ||
          !shortCut.writes.empty() ||
          result->getIncomingValueForBlock(shortCut.last) !=
              ConstantInt::getBool(branch.getContext(), side == 0))
        continue;
      SmallSetVector<const BasicBlock*, 8> longWay;
      longWay.insert(branch.getSuccessor(1 - side));
      for (std::size_t next = 0; next < longWay.size(); ++next) {
        if (next > kMaxStatementValues || succ_empty(longWay[next]) ||
            any_of(*longWay[next], mayWrite))
          return false;
        for (const BasicBlock* target : successors(longWay[next]))
          if (target != shortCut.join) longWay.insert(target);
      }
      for (Use& incoming : result->incoming_values()) operands_.insert(&incoming);
      return applies(side == 0 ? Operator::Or : Operator::And) && passesOn(*result);
    }
    return false;
  }

  bool followComparison(CmpInst& compare, Use& use) {
    const Value& rival = *compare.getOperand(1 - use.getOperandNo());
    if (compare.getPredicate() == CmpInst::ICMP_NE &&
        PatternMatch::match(&rival, PatternMatch::m_Zero())) {
      testsTruth_ = true;
      return passesOn(compare);
    }
    const StringRef relation = CmpInst::getPredicateName(
        use.getOperandNo() == 0 ? compare.getPredicate() : compare.getSwappedPredicate());
    const bool below = relation.ends_with("lt") || relation.ends_with("le");
    if (!below && !relation.ends_with("gt") && !relation.ends_with("ge")) return false;
    if (isa<ICmpInst>(compare) && !keepsOrder(compare, compare.isSigned())) return false;
    rivals_.push_back(&rival);
    return all_of(compare.users(), [&](User* choice) {
      const std::optional<bool> takesRival = takesRivalWhenTrue(*choice, *use, rival);
      return takesRival && applies(*takesRival == below ? Operator::Max : Operator::Min);
    });
  }

  [[nodiscard]] bool same(const Value& a, const Value& b) const {
    const LowBits x = lowBitsOf(a, bits_);
    const LowBits y = lowBitsOf(b, bits_);
    return x.bits == y.bits && x.signExtended == y.signExtended && equivalent(*x.source, *y.source);
  }

  /// Nothing unless the choice is between the compared values, and has no other effect.
  std::optional<bool> takesRivalWhenTrue(User& choice, const Value& old, const Value& rival) {
    const auto between = [&](Use& whenTrue, Use& whenFalse) -> std::optional<bool> {
      const bool takes = same(*whenTrue, rival);
      if (!same(takes ? *whenFalse : *whenTrue, old) || (!takes && !same(*whenFalse, rival)))
        return std::nullopt;
      operands_.insert(takes ? &whenTrue : &whenFalse);
      return takes;
    };
    if (isa<SelectInst>(choice)) return between(choice.getOperandUse(1), choice.getOperandUse(2));
    auto* branch = dyn_cast<BranchInst>(&choice);
    if (branch == nullptr) return std::nullopt;
    const Arm yes(*branch, 0);
    const Arm no(*branch, 1);
    if (yes.join == nullptr || yes.join != no.join) return std::nullopt;

    std::optional<bool> takes;
    unsigned effects = yes.writes.size() + no.writes.size();
    if (effects == 1 && (yes.writes.empty() ? no : yes).writes.front() == store_ &&
        same(*store_->getValueOperand(), rival)) {
      stored_ = true;
      takes = no.writes.empty();
    }
    for (PHINode& phi : yes.join->phis()) {
      Use& whenTrue = phi.getOperandUse(phi.getBasicBlockIndex(yes.last));
      Use& whenFalse = phi.getOperandUse(phi.getBasicBlockIndex(no.last));
      if (whenTrue.get() == whenFalse.get()) continue;
      ++effects;
      takes = between(whenTrue, whenFalse);
    }
    return effects == 1 ? takes : std::nullopt;
  }

  [[nodiscard]] bool inChain(const Value* value) const {
    return values_.contains(const_cast<Value*>(value));
  }

  [[nodiscard]] bool joinsOnlyChain(const Instruction& join) const {
    const auto* phi = dyn_cast<PHINode>(&join);
    return none_of(rivals_, [&](const Value* rival) { return inChain(rival); }) &&
           all_of(drop_begin(join.operands(), phi != nullptr ? 0 : 1), [&](const Use& incoming) {
             const bool initial =
                 &join == values_.front() && !loop_->contains(phi->getIncomingBlock(incoming));
             return initial || inChain(incoming) != operands_.contains(&incoming);
           });
  }

  [[nodiscard]] bool takesChainOnce(const Instruction& member) const {
    if (isa<PHINode, SelectInst>(member)) return joinsOnlyChain(member);
    return count_if(member.operands(), [&](const Use& operand) { return inChain(operand); }) == 1;
  }

  SetVector<Value*> values_;
  std::size_t seeds_;
  const Loop* loop_;
  const StoreInst* store_;
  HoldsPartialResults mayHold_;
  Signedness order_;
  unsigned bits_;
  /// Where a join takes the operator's other operand.
  SmallPtrSet<const Use*, 4> operands_;
  SmallVector<const Value*, 2> rivals_;
  Operator op_ = Operator::None;
  bool stored_ = false;
  bool testsTruth_ = false;
  bool isBool_ = false;
};

/// The conditions of the branches that lead straight to the block, or to its predecessors.
void addConditions(BasicBlock& block, SetVector<Value*>& values) {
  for (BasicBlock* from : predecessors(&block)) {
    while (from->getSingleSuccessor() != nullptr && from->getSinglePredecessor() != nullptr)
      from = from->getSinglePredecessor();
    const auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    if (branch != nullptr && branch->isConditional()) values.insert(branch->getCondition());
  }
}

/// The pieces of a copy reach a local's members by other steps than the source does.
bool sameAddress(const LoadInst& load, const StoreInst& store) {
  const Value& from = *load.getPointerOperand();
  const Value& to = *store.getPointerOperand();
  return equivalent(from, to) || (isa<AllocaInst>(getUnderlyingObject(&to)) &&
                                  to.getPointerOffsetFrom(&from, store.getDataLayout()) == 0);
}

/// The loads of the store's own address among what `values` are computed from.
SmallVector<Value*, 2> oldValues(SetVector<Value*> values, const StoreInst& store,
                                 const LoopInfo& loops) {
  SmallVector<Value*, 2> found;
  SmallVector<Value*, 2> others;
  for (std::size_t next = 0; next < values.size() && next < kMaxStatementValues; ++next) {
    auto* instruction = dyn_cast<Instruction>(values[next]);
    if (instruction == nullptr || loops[instruction->getParent()] != loops[store.getParent()])
      continue;
    if (const auto* load = dyn_cast<LoadInst>(instruction)) {
      if (!load->isSimple() || load->getType() != store.getValueOperand()->getType()) continue;
      const bool old = sameAddress(*load, store);
      (old ? found : others).push_back(instruction);
    } else if (!isa<PHINode>(instruction) || !loops.isLoopHeader(instruction->getParent())) {
      values.insert(instruction->value_op_begin(), instruction->value_op_end());
      if (isa<PHINode>(instruction)) addConditions(*instruction->getParent(), values);
    }
  }
  // A load in one arm of `?:` is not on every path to the store, but repeats that of the test.
  for (Value* load : others)
    if (any_of(found, [&](const Value* old) { return equivalent(*old, *load); }))
      found.push_back(load);
  return found;
}

bool mayOverwrite(const Instruction& instruction, const StoreInst& store) {
  const auto* other = dyn_cast<StoreInst>(&instruction);
  if (other == nullptr) return mayWrite(instruction) && !isReadingCall(instruction);
  const Value* mine = getUnderlyingObject(store.getPointerOperand());
  const Value* theirs = getUnderlyingObject(other->getPointerOperand());
  if (mine != theirs && isIdentifiedObject(mine) && isIdentifiedObject(theirs)) return false;
  // Any overlap but an exact one shows in the run.
  return other->getValueOperand()->getType() == store.getValueOperand()->getType() &&
         other->getPointerOperand()
                 ->getPointerOffsetFrom(store.getPointerOperand(), store.getDataLayout())
                 .value_or(0) == 0;
}

/// In `old = x; bump(); x = old + 1`, the store would undo an update that came between, and the run
/// could not tell. An assignment's place is its `=`, so its own operands come after it.
bool mayUndoUpdate(const LoadInst& load, const StoreInst& store) {
  const DILocation* read = load.getDebugLoc();
  const DILocation* written = store.getDebugLoc();
  if (read != nullptr && written != nullptr && read->getInlinedAt() != written->getInlinedAt()) {
    read = ownLocation(load);
    written = ownLocation(store);
  }
  return read != nullptr && written != nullptr &&
         std::pair(read->getLine(), read->getColumn()) <
             std::pair(written->getLine(), written->getColumn()) &&
         !nothingWrittenBetween(
             load, store, [&](const Instruction& each) { return mayOverwrite(each, store); });
}

} // namespace

Operator registerReduction(PHINode& carried, const Loop& loop, Signedness declared,
                           HoldsPartialResults mayHold) {
  return Chain(&carried, &loop, nullptr, declared, mayHold).solve();
}

MemoryUpdate memoryUpdate(StoreInst& store, const LoopInfo& loops, Signedness declared,
                          HoldsPartialResults mayHold) {
  if (!store.isSimple()) return {};
  SetVector<Value*> roots;
  roots.insert(store.getValueOperand());
  SmallVector<Value*, 2> seeds = oldValues(roots, store, loops);
  if (seeds.empty()) {
    roots.clear();
    addConditions(*store.getParent(), roots);
    seeds = oldValues(roots, store, loops);
  }
  const auto isStale = [&](Value* seed) { return mayUndoUpdate(*cast<LoadInst>(seed), store); };
  if (seeds.empty() || any_of(seeds, isStale)) return {};
  Chain chain(seeds, nullptr, &store, declared, mayHold);
  MemoryUpdate update{chain.solve(), chain.hasUnsignedOrder()};
  for (Value* seed : seeds) update.loads.push_back(cast<LoadInst>(seed));
  return update;
}

} // namespace dp
