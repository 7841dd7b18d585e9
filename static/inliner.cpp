#include "static/inliner.h"

#include "static/debug_info.h"
#include "static/equivalence.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxInstructions = 48;

bool callsAnything(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
           !isPureCall(instruction);
  });
}

/// `std::max(a, b)` chooses between two addresses whose contents it has just compared. Choosing
/// between the contents instead keeps `a` in a register, and shows the reduction.
void chooseValueNotAddress(LoadInst& load) {
  auto* choice = dyn_cast<SelectInst>(load.getPointerOperand());
  const auto* compare = choice != nullptr ? dyn_cast<CmpInst>(choice->getCondition()) : nullptr;
  if (compare == nullptr || !load.isSimple()) return;
  const auto contentOf = [&](const Value* address) -> Value* {
    for (Value* operand : compare->operands()) {
      auto* earlier = dyn_cast<LoadInst>(operand);
      if (earlier != nullptr && earlier->getPointerOperand() == address &&
          earlier->getType() == load.getType() && nothingWrittenBetween(*earlier, load))
        return earlier;
    }
    return nullptr;
  };
  Value* whenTrue = contentOf(choice->getTrueValue());
  Value* whenFalse = contentOf(choice->getFalseValue());
  if (whenTrue == nullptr || whenFalse == nullptr) return;
  ReplaceInstWithInst(&load, SelectInst::Create(choice->getCondition(), whenTrue, whenFalse));
  if (choice->use_empty()) choice->eraseFromParent();
}

/// A small struct is returned as a bundle of its members, which hides what each is computed from.
void unbundle(ExtractValueInst& extraction) {
  Value* bundle = extraction.getAggregateOperand();
  Value* member = FindInsertedValue(bundle, extraction.getIndices());
  if (member == nullptr) return;
  extraction.replaceAllUsesWith(member);
  extraction.eraseFromParent();
  while (isa<InsertValueInst>(bundle) && bundle->use_empty())
    cast<Instruction>(std::exchange(bundle, cast<User>(bundle)->getOperand(0)))->eraseFromParent();
}

/// The branch and the join that `&&` and `||` make of a value.
bool isShortCircuit(const Instruction& instruction) {
  if (isa<PHINode>(instruction)) return instruction.getType()->isIntegerTy(1);
  return isa<BranchInst>(instruction) && any_of(successors(&instruction), [](const auto* target) {
           return target->getName().starts_with("land.rhs") ||
                  target->getName().starts_with("lor.rhs");
         });
}

/// Inlining simplifies what it copies, and would make a plain copy of `*sum += 0` and a plain store
/// of `*all &= 0`. While a Shield lives, it can fold only what is constant throughout.
class Shield {
public:
  explicit Shield(const CallBase& call)
      : identity_(Function::Create(FunctionType::get(Type::getVoidTy(call.getContext()), true),
                                   GlobalValue::ExternalLinkage, "dp.shield",
                                   call.getCalledFunction()->getParent())) {
    identity_->setDoesNotThrow();
    Function& callee = *call.getCalledFunction();
    if (isLibraryCode(callee)) return;
    SmallPtrSet<const Value*, 32> varying;
    for (const auto& [parameter, argument] : zip(callee.args(), call.args()))
      if (!isa<Constant>(argument)) varying.insert(&parameter);
    const auto varies = [&](const Value* value) { return varying.contains(value); };
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&callee)) {
      for (Instruction* each : to_vector(make_pointer_range(*block))) {
        if (isa<LoadInst, PHINode>(each) || any_of(each->operand_values(), varies))
          varying.insert(each);
        if (isShortCircuit(*each) ||
            (varies(each) && isa<BinaryOperator, CmpInst, MinMaxIntrinsic>(each)))
          for (Use& operand : each->operands()) cover(operand);
      }
    }
  }
  Shield(const Shield&) = delete;
  Shield& operator=(const Shield&) = delete;

  ~Shield() {
    while (!identity_->use_empty()) {
      auto* cover = cast<CallInst>(identity_->user_back());
      cover->replaceAllUsesWith(cover->getArgOperand(0));
      cover->eraseFromParent();
    }
    identity_->eraseFromParent();
  }

private:
  void cover(Use& operand) {
    Type* type = operand->getType();
    if (!type->isIntegerTy() && !type->isFloatingPointTy()) return;
    auto* before = cast<Instruction>(operand.getUser());
    if (const auto* join = dyn_cast<PHINode>(before))
      before = join->getIncomingBlock(operand)->getTerminator();
    operand = CallInst::Create(FunctionType::get(type, type, false), identity_, operand.get(), "",
                               before->getIterator());
  }

  Function* identity_;
};

} // namespace

void Inliner::offer(Function& function, bool hasLoops) {
  if (hasLoops || function.isInterposable() || function.hasFnAttribute(Attribute::NoInline) ||
      function.getInstructionCount() > kMaxInstructions || !isInlineViable(function).isSuccess())
    return;
  if (isLibraryCode(function) || !callsAnything(function)) offered_.insert(&function);
}

bool Inliner::accepts(const CallBase& call) const {
  const Function* callee = call.getCalledFunction();
  const Function& caller = *call.getFunction();
  if (!offered_.contains(callee) || call.isNoInline() || call.isMustTailCall()) return false;
  // All of a library function's accesses go by the user's call, and so it holds no user code.
  if (isLibraryCode(caller) && !isLibraryCode(*callee)) return false;
  return callee->hasFnAttribute(Attribute::AlwaysInline) ||
         callee->getFnAttribute("target-features") == caller.getFnAttribute("target-features");
}

void Inliner::inlineInto(Function& caller) const {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(caller))
    if (auto* call = dyn_cast<CallBase>(&instruction); call != nullptr && accepts(*call))
      calls.push_back(call);
  for (CallBase* call : calls) {
    const Shield shield(*call);
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/true);
  }
  EliminateUnreachableBlocks(caller);
  for (Instruction& instruction : make_early_inc_range(instructions(caller))) {
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      chooseValueNotAddress(*load);
    else if (auto* extraction = dyn_cast<ExtractValueInst>(&instruction))
      unbundle(*extraction);
  }
}

} // namespace dp
