#include "static/inductions.h"

#include "static/llvm_versions.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxIncrementDepth = 200;

void addTerm(Increment& sum, Value& term, std::int64_t factor) {
  const auto* constant = dyn_cast<ConstantInt>(&term);
  if (constant == nullptr || constant->getBitWidth() > 64)
    sum.terms[&term] += factor;
  else
    sum.constant = static_cast<std::int64_t>(
        sum.constant + static_cast<std::uint64_t>(constant->getSExtValue()) * factor);
}

class IncrementFinder {
public:
  IncrementFinder(Value& from, const Loop& loop) : from_(from), loop_(loop) {}

  std::optional<Increment> find(Value& to, unsigned depth = 0) {
    if (&to == &from_) return Increment{};
    auto* instruction = dyn_cast<Instruction>(&to);
    if (instruction == nullptr || !loop_.contains(instruction) || depth > kMaxIncrementDepth)
      return std::nullopt;
    // The empty entry ends the search at an inner loop that changes the value.
    if (const auto [known, isNew] = known_.try_emplace(&to); !isNew) return known->second;
    std::optional<Increment> found = derive(*instruction, depth + 1);
    return known_[&to] = std::move(found);
  }

  /// The increment that all of the loop's edges into the phi agree on.
  std::optional<Increment> join(PHINode& phi, unsigned depth = 0) {
    std::optional<Increment> agreed;
    for (Use& incoming : phi.incoming_values()) {
      if (!loop_.contains(phi.getIncomingBlock(incoming))) continue;
      std::optional<Increment> next = find(*incoming, depth);
      if (!next || (agreed && *agreed != *next)) return std::nullopt;
      agreed = std::move(next);
    }
    return agreed;
  }

private:
  std::optional<Increment> derive(Instruction& instruction, unsigned depth) {
    if (auto* phi = dyn_cast<PHINode>(&instruction))
      return phi->getParent() == loop_.getHeader() ? std::nullopt : join(*phi, depth);
    if (isa<SExtInst, ZExtInst, TruncInst>(instruction) &&
        instruction.getType()->getScalarSizeInBits() >= from_.getType()->getScalarSizeInBits())
      return find(*instruction.getOperand(0), depth);
    if (auto* element = dyn_cast<GetElementPtrInst>(&instruction))
      return ofElement(*element, depth);

    const bool subtracts = instruction.getOpcode() == Instruction::Sub;
    if (!subtracts && instruction.getOpcode() != Instruction::Add) return std::nullopt;
    for (unsigned side = 0; side < (subtracts ? 1 : 2); ++side) {
      if (std::optional<Increment> sum = find(*instruction.getOperand(side), depth)) {
        addTerm(*sum, *instruction.getOperand(1 - side), subtracts ? -1 : 1);
        return sum;
      }
    }
    return std::nullopt;
  }

  std::optional<Increment> ofElement(GetElementPtrInst& element, unsigned depth) {
    std::optional<Increment> sum = find(*element.getPointerOperand(), depth);
    ScaledSubscripts subscripts;
    APInt offset(64, 0);
    if (!sum || !element.collectOffset(element.getDataLayout(), 64, subscripts, offset))
      return std::nullopt;
    sum->constant += offset.getSExtValue();
    for (const auto& [subscript, scale] : subscripts)
      addTerm(*sum, *subscript, scale.getSExtValue());
    return sum;
  }

  Value& from_;
  const Loop& loop_;
  DenseMap<const Value*, std::optional<Increment>> known_;
};

} // namespace

bool Increment::operator==(const Increment& other) const {
  return constant == other.constant && equal(terms, other.terms);
}

std::optional<Increment> incrementBetween(Value& from, Value& to, const Loop& loop) {
  if (!from.getType()->isIntOrPtrTy()) return std::nullopt;
  return IncrementFinder(from, loop).find(to);
}

std::optional<Increment> incrementPerIteration(PHINode& carried, const Loop& loop) {
  if (!carried.getType()->isIntOrPtrTy()) return std::nullopt;
  return IncrementFinder(carried, loop).join(carried);
}

} // namespace dp
