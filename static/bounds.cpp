#include "static/bounds.h"

#include "static/equivalence.h"

#include <llvm/IR/Instructions.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxValues = 256;

class IngredientFinder {
public:
  IngredientFinder(const SourceLoop& loop, const LoopNest& nest,
                   function_ref<bool(const Value&)> isCounter)
      : loop_(loop), nest_(nest), isCounter_(isCounter) {}

  Ingredients find(Value& value) {
    pending_.insert({&value, false});
    for (std::size_t next = 0; next < pending_.size() && !found_.varies; ++next) {
      found_.varies = next > kMaxValues;
      visit(*pending_[next].getPointer(), pending_[next].getInt());
    }
    return std::move(found_);
  }

private:
  /// `selectsData` is set beneath a load or a call, where a counter picks different data each time.
  void visit(Value& value, bool selectsData) {
    auto* instruction = dyn_cast<Instruction>(&value);
    if (instruction == nullptr || !loop_.natural->contains(instruction)) return;
    if (isCounter_(value)) {
      found_.counters.insert(&value);
      found_.varies |= selectsData;
      return;
    }
    if (nest_.naturalLoops[instruction->getParent()] != loop_.natural ||
        (instruction->mayWriteToMemory() && !isa<CallBase>(instruction))) {
      found_.varies = true;
    } else if (auto* phi = dyn_cast<PHINode>(instruction)) {
      addChoices(*phi, selectsData);
    } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
      found_.loads.insert(load);
      selectsData = true;
    } else if (isa<CallBase>(instruction) && !isPureCall(*instruction)) {
      found_.calls.insert(cast<CallBase>(instruction));
      selectsData = true;
    }
    for (Value* operand : instruction->operands()) pending_.insert({operand, selectsData});
  }

  /// A join depends on the branches that choose the way to it.
  void addChoices(PHINode& phi, bool selectsData) {
    BasicBlock* join = phi.getParent();
    if (join == loop_.header()) {
      found_.varies = true;
      return;
    }
    const BasicBlock* fork = nest_.dominators[join]->getIDom()->getBlock();
    SmallSetVector<BasicBlock*, 8> ways(pred_begin(join), pred_end(join));
    for (std::size_t next = 0; next < ways.size(); ++next) {
      Instruction* jump = ways[next]->getTerminator();
      if (isa<BranchInst, SwitchInst>(jump)) pending_.insert({jump->getOperand(0), selectsData});
      if (ways[next] != fork) ways.insert(pred_begin(ways[next]), pred_end(ways[next]));
    }
  }

  const SourceLoop& loop_;
  const LoopNest& nest_;
  function_ref<bool(const Value&)> isCounter_;
  SmallSetVector<PointerIntPair<Value*, 1, bool>, 16> pending_;
  Ingredients found_;
};

} // namespace

Ingredients ingredientsOf(Value& value, const SourceLoop& loop, const LoopNest& nest,
                          function_ref<bool(const Value&)> isCounter) {
  return IngredientFinder(loop, nest, isCounter).find(value);
}

} // namespace dp
