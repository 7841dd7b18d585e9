// ScalarEvolution loses the `nsw` of a subscript in a loop that has not been rotated, and rotating
// would move code out of its iteration. So this file follows the arithmetic itself.
#include "static/affine_forms.h"

#include "static/equivalence.h"
#include "static/inductions.h"
#include "static/llvm_versions.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SaveAndRestore.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxFormNesting = 64;
constexpr std::size_t kMaxProducts = 64;

void addProduct(Polynomial& sum, const Polynomial& a, const Polynomial& b) {
  for (const auto& [left, leftFactor] : a) {
    for (const auto& [right, rightFactor] : b) {
      std::vector<unsigned> product;
      std::ranges::merge(left, right, std::back_inserter(product));
      if ((sum[product] += leftFactor * rightFactor) == 0) sum.erase(product);
    }
  }
}

bool usesCounters(const Affine& form) {
  return any_of(drop_begin(form.terms), [](const Polynomial& term) { return !term.empty(); });
}

std::optional<Affine> productOf(const Affine& a, const Affine& b) {
  if (usesCounters(b)) return usesCounters(a) ? std::nullopt : productOf(b, a);
  Affine product;
  for (auto [term, factor] : zip(product.terms, a.terms)) {
    if (factor.size() * b.terms[0].size() > kMaxProducts) return std::nullopt;
    addProduct(term, factor, b.terms[0]);
  }
  return product;
}

/// 0 for a type that no form can stand for.
unsigned bitsOf(const Value& value) {
  const Type& type = *value.getType();
  if (type.isPointerTy()) return type.getPointerAddressSpace() == 0 ? 64 : 0;
  return type.isIntegerTy() && type.getIntegerBitWidth() <= 64 ? type.getIntegerBitWidth() : 0;
}

} // namespace

Affine Affine::constant(std::int64_t value) {
  Affine form;
  if (value != 0) form.terms[0][{}] = value;
  return form;
}

Affine Affine::plus(const Affine& other, std::int64_t factor) const {
  Affine sum{terms};
  const Polynomial scale = constant(factor).terms[0];
  for (auto [term, added] : zip(sum.terms, other.terms)) addProduct(term, added, scale);
  return sum;
}

std::optional<std::int64_t> Affine::knownTerm(unsigned depth) const {
  const Polynomial& term = terms[depth];
  if (term.empty()) return 0;
  if (!term.rbegin()->first.empty()) return std::nullopt;
  return term.begin()->second;
}

AffineForms::AffineForms(const SourceLoop& root, const LoopNest& nest, AAResults& aliases)
    : root_(root), nest_(nest), aliases_(aliases) {
  for (const BasicBlock* block : root.blocks)
    for (const Instruction& instruction : *block)
      if (mayWrite(instruction)) writes_.push_back(&instruction);
}

AffineForms::Exposure AffineForms::exposureOf(const LoadInst& load) {
  const Value* storage = getUnderlyingObject(load.getPointerOperand(), 0);
  Exposure exposure = Exposure::None;
  for (const Instruction* write : writes_) {
    if (!isModSet(aliases_.getModRefInfo(write, MemoryLocation::get(&load)))) continue;
    const auto* fill = dyn_cast<MemIntrinsic>(write);
    const Value* target = fill != nullptr ? fill->getDest() : getLoadStorePointerOperand(write);
    // A pointer that the nest may set could not be followed before the nest.
    if (target == nullptr || getUnderlyingObject(target, 0) == storage ||
        (load.getType()->isPointerTy() && fill == nullptr &&
         write->getOperand(0)->getType()->isPointerTy()))
      return Exposure::Likely;
    exposure = Exposure::Possible;
  }
  return exposure;
}

bool AffineForms::isInvariant(Value& value, unsigned depth) {
  auto* instruction = dyn_cast<Instruction>(&value);
  if (instruction == nullptr || !root_.natural->contains(instruction)) return true;
  if (const auto [known, isNew] = invariant_.try_emplace(&value); !isNew) return known->second;
  auto* load = dyn_cast<LoadInst>(instruction);
  const bool repeatable = load != nullptr
                              ? load->isSimple()
                              : isa<BinaryOperator, UnaryOperator, CastInst, GetElementPtrInst,
                                    CmpInst, SelectInst, MinMaxIntrinsic>(instruction);
  const bool invariant = repeatable && depth < kMaxFormNesting &&
                         all_of(
                             instruction->operands(),
                             [&](Value* operand) { return isInvariant(*operand, depth + 1); }) &&
                         (load == nullptr || exposureOf(*load) != Exposure::Likely);
  return invariant_[&value] = invariant;
}

Value* AffineForms::representative(Value& invariant) {
  auto* instruction = dyn_cast<Instruction>(&invariant);
  if (instruction == nullptr || !root_.natural->contains(instruction)) return &invariant;
  if (Value* known = representatives_.lookup(instruction)) return known;
  const auto operandsOf = [&](Instruction* user) {
    return map_to_vector(user->operands(),
                         [&](Value* operand) { return representative(*operand); });
  };
  const auto operands = operandsOf(instruction);
  const auto* twin = find_if(invariants, [&](Instruction* other) {
    return other->isSameOperationAs(instruction) && operandsOf(other) == operands;
  });
  Instruction* chosen = twin != invariants.end() ? *twin : instruction;
  invariants.insert(chosen);
  if (auto* load = dyn_cast<LoadInst>(instruction); load && exposureOf(*load) != Exposure::None)
    exposedLoads.insert(cast<LoadInst>(chosen));
  return representatives_[instruction] = chosen;
}

Affine AffineForms::parameter(Value& invariant, bool isSigned) {
  isSigned |= bitsOf(invariant) == 64;
  Affine form;
  if (const auto* known = dyn_cast<ConstantInt>(&invariant)) {
    form = Affine::constant(isSigned ? known->getSExtValue() : known->getZExtValue());
  } else {
    Value* value = representative(invariant);
    const auto index =
        static_cast<unsigned>(find_if(parameters,
                                      [&](const Parameter& other) {
                                        return other.value == value && other.isSigned == isSigned;
                                      }) -
                              parameters.begin());
    if (index == parameters.size()) parameters.push_back({value, isSigned});
    form.terms[0][{index}] = 1;
  }
  (isSigned ? form.exactSigned : form.exactUnsigned) = true;
  return form;
}

std::optional<Affine> AffineForms::of(Value& value, const BasicBlock& user) {
  if (bitsOf(value) == 0 || nesting_ > kMaxFormNesting) return std::nullopt;
  if (isInvariant(value)) return parameter(value, true);
  auto& instruction = cast<Instruction>(value);
  if (!nest_.contains(*nest_.innermost(instruction.getParent()), &user)) return std::nullopt;
  const auto [known, isNew] = known_.try_emplace(&value);
  const SaveAndRestore deeper(nesting_, nesting_ + 1);
  if (isNew) known->second = derive(instruction);
  return known->second;
}

std::optional<Affine> AffineForms::exactly(Value& value, bool isSigned, const BasicBlock& user) {
  const unsigned bits = bitsOf(value);
  if (bits == 0) return std::nullopt;
  const std::optional<Affine> form =
      isInvariant(value) ? parameter(value, isSigned) : of(value, user);
  if (!form) return form;
  const bool exact = isSigned ? form->exactSigned : form->exactUnsigned;
  if (exact && (bits < 64 || isa<SExtInst, ZExtInst>(value))) return form;
  const std::int64_t limit = bits > 61 ? kLargest : std::int64_t{1} << (isSigned ? bits - 1 : bits);
  ranges.push_back({*form, &user, isSigned ? -limit : 0, limit - 1});
  return form;
}

std::optional<Affine> AffineForms::derive(Instruction& instruction) {
  const BasicBlock& here = *instruction.getParent();
  switch (instruction.getOpcode()) {
  case Instruction::PHI: return ofCounter(cast<PHINode>(instruction));
  case Instruction::GetElementPtr: return ofElement(cast<GetElementPtrInst>(instruction));
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl: return ofArithmetic(instruction);
  case Instruction::SExt:
  case Instruction::ZExt: {
    const bool isSigned = isa<SExtInst>(instruction);
    const std::optional<Affine> narrow = exactly(*instruction.getOperand(0), isSigned, here);
    return narrow ? std::optional(Affine{narrow->terms, true, !isSigned}) : std::nullopt;
  }
  case Instruction::Trunc:
  case Instruction::PtrToInt: {
    const std::optional<Affine> wide = of(*instruction.getOperand(0), here);
    return wide ? std::optional(Affine{wide->terms}) : std::nullopt;
  }
  default: return std::nullopt;
  }
}

std::optional<Affine> AffineForms::ofArithmetic(Instruction& instruction) {
  const std::optional<Affine> a = of(*instruction.getOperand(0), *instruction.getParent());
  const std::optional<Affine> b = of(*instruction.getOperand(1), *instruction.getParent());
  if (!a || !b) return std::nullopt;
  std::optional<Affine> result;
  if (instruction.getOpcode() == Instruction::Mul)
    result = productOf(*a, *b);
  else if (instruction.getOpcode() != Instruction::Shl)
    result = a->plus(*b, instruction.getOpcode() == Instruction::Add ? 1 : -1);
  else if (const auto* shift = dyn_cast<ConstantInt>(instruction.getOperand(1)))
    result = Affine().plus(*a, std::int64_t{1} << shift->getLimitedValue(63));
  if (result)
    result->exactSigned = a->exactSigned && b->exactSigned && instruction.hasNoSignedWrap();
  return result;
}

std::optional<Affine> AffineForms::ofElement(GetElementPtrInst& element) {
  const BasicBlock& here = *element.getParent();
  ScaledSubscripts subscripts;
  APInt offset(64, 0);
  std::optional<Affine> sum = of(*element.getPointerOperand(), here);
  if (!sum || !element.collectOffset(element.getDataLayout(), 64, subscripts, offset))
    return std::nullopt;
  sum = sum->plus(Affine::constant(offset.getSExtValue()));
  for (const auto& [subscript, scale] : subscripts) {
    const std::optional<Affine> index =
        bitsOf(*subscript) == 64 ? of(*subscript, here) : exactly(*subscript, true, here);
    if (!index) return std::nullopt;
    sum = sum->plus(*index, scale.getSExtValue());
  }
  return sum;
}

std::optional<Affine> AffineForms::ofCounter(PHINode& phi) {
  const SourceLoop& loop = *nest_.innermost(phi.getParent());
  if (phi.getParent() != loop.header()) return std::nullopt;
  const std::optional<Increment> increment = incrementPerIteration(phi, *loop.natural);
  const BasicBlock* before = loop.natural->getLoopPredecessor();
  Value& start = *phi.getIncomingValueForBlock(before);
  const bool isUnsigned = any_of(phi.users(), [](const User* user) {
    return isa<ZExtInst>(user) || (isa<ICmpInst>(user) && cast<ICmpInst>(user)->isUnsigned());
  });
  std::optional<Affine> counter =
      isUnsigned && isInvariant(start) ? parameter(start, false) : of(start, *before);
  if (!increment || !counter) return std::nullopt;

  Affine step = Affine::constant(increment->constant);
  for (const auto& [term, factor] : increment->terms) {
    if (bitsOf(*term) == 0 || !isInvariant(*term)) return std::nullopt;
    step = step.plus(parameter(*term, true), factor);
  }
  counter->terms[loop.depth - root_.depth + 1] = step.terms[0];
  const auto* next = dyn_cast<OverflowingBinaryOperator>(
      phi.getIncomingValueForBlock(loop.natural->getLoopLatch()));
  counter->exactSigned &=
      next != nullptr && is_contained(next->operands(), &phi) && next->hasNoSignedWrap();
  counter->exactUnsigned = false;
  return counter;
}

std::optional<Condition> AffineForms::conditionOf(const BranchInst& branch) {
  Value* tested = branch.getCondition();
  if (isInvariant(*tested)) return Condition{parameter(*tested, false).plus(Affine::constant(-1))};
  auto* compare = dyn_cast<ICmpInst>(tested);
  if (compare == nullptr) return std::nullopt;
  const BasicBlock& here = *branch.getParent();
  const std::optional<Affine> a = exactly(*compare->getOperand(0), !compare->isUnsigned(), here);
  const std::optional<Affine> b = exactly(*compare->getOperand(1), !compare->isUnsigned(), here);
  if (!a || !b) return std::nullopt;
  const ICmpInst::Predicate relation = compare->getPredicate();
  if (compare->isEquality()) return Condition{b->plus(*a, -1), true, relation == ICmpInst::ICMP_NE};
  const bool less = ICmpInst::isLT(relation) || ICmpInst::isLE(relation);
  return Condition{(less ? b->plus(*a, -1) : a->plus(*b, -1))
                       .plus(Affine::constant(compare->isStrictPredicate() ? -1 : 0))};
}

} // namespace dp
