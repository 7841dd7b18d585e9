#include "static/variables.h"

#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/library_effects.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dp {

using namespace llvm;

namespace {

bool marksBirth(const User* user) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(user);
  return intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::lifetime_start;
}

/// The result of `({ ...; x; })` is written once and then read once, in the same block.
bool holdsStatementResult(const AllocaInst& variable) {
  if (!variable.hasNUses(2)) return false;
  // Uses are listed latest first.
  const auto* read = cast<Instruction>(*variable.user_begin());
  const auto* write = cast<Instruction>(*std::next(variable.user_begin()));
  return !isa<StoreInst>(read) && !isa<LoadInst>(write) && read->getParent() == write->getParent();
}

} // namespace

void AddressTracker::follow(const Use& use, std::vector<AddressUse>& found) const {
  using enum AddressUse::Kind;
  SmallVector<const Use*> pending{&use};
  SmallPtrSet<const Value*, 8> derived;
  const auto derive = [&](const Instruction& address) {
    if (derived.insert(&address).second) append_range(pending, make_pointer_range(address.uses()));
  };
  while (!pending.empty()) {
    const Use& next = *pending.pop_back_val();
    auto* user = cast<Instruction>(next.getUser());
    const auto* call = dyn_cast<CallBase>(user);
    const unsigned position = next.getOperandNo();
    if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
      // Past a join, an access no longer shows which variable it touches.
      if (!isa<GetElementPtrInst>(user)) found.push_back({Lent, user});
      derive(*user);
    } else if (isa<LoadInst>(user) || (isa<MemTransferInst>(user) && position == 1)) {
      found.push_back({Read, user});
    } else if (isa<StoreInst>(user)
                   ? position == 1
                   : position == 0 && isa<MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(user)) {
      found.push_back({Write, user});
    } else if (isa<ICmpInst>(user) || user->isLifetimeStartOrEnd()) {
      continue;
    } else if (call != nullptr && call->isArgOperand(&next)) {
      const Function* callee = call->getCalledFunction();
      const bool known = libraryEffects(*call) != nullptr;
      const bool borrows = (known && !keepsOperand(*call, position)) ||
                           call->doesNotCapture(position) || call->isByValArgument(position) ||
                           (callee != nullptr && position < callee->arg_size() &&
                            borrowed_.contains(callee->getArg(position)));
      found.push_back({borrows ? Lent : Kept, user, onlyReads(*call, position)});
      if (known && call->getType()->isPointerTy()) derive(*call);
    } else {
      found.push_back({Kept, user});
    }
  }
}

std::vector<AddressUse> AddressTracker::usesOf(const Value& address) const {
  std::vector<AddressUse> found;
  for (const Use& use : address.uses()) follow(use, found);
  return found;
}

bool AddressTracker::mayOutlive(const AddressUse& use, const SourceLoop& loop,
                                const LoopNest& nest) const {
  SmallVector<AddressUse> pending{use};
  SmallPtrSet<const AllocaInst*, 4> holders;
  while (!pending.empty()) {
    const AddressUse next = pending.pop_back_val();
    if (!keeps(next)) continue;
    auto* holder =
        isa<StoreInst>(next.user) ? dyn_cast<AllocaInst>(next.user->getOperand(1)) : nullptr;
    if (holder == nullptr || !loop.encloses(scopeOf(*holder, nest))) return true;
    if (!holders.insert(holder).second) continue;
    for (const AddressUse& ofHolder : usesOf(*holder)) {
      if (isa<LoadInst>(ofHolder.user))
        append_range(pending, usesOf(*ofHolder.user));
      else if (ofHolder.kind != AddressUse::Kind::Write)
        return true;
    }
  }
  return false;
}

bool AddressTracker::learnParameters(const Function& function) {
  if (function.isInterposable()) return false;
  // Recursive calls are taken to borrow until some other use shows that they do not.
  for (const Argument& parameter : function.args())
    if (parameter.getType()->isPointerTy()) borrowed_.insert(&parameter);
  const auto turnsOutKept = [&](const Argument& parameter) {
    return borrowed_.contains(&parameter) && any_of(usesOf(parameter), keeps) &&
           borrowed_.erase(&parameter);
  };
  bool onlyBorrows = !function.isVarArg();
  while (any_of(function.args(), turnsOutKept)) onlyBorrows = false;
  const auto leavesAlone = [](const AddressUse& use) {
    return use.kind == AddressUse::Kind::Read || use.calleeOnlyReads ||
           isa<PHINode, SelectInst>(use.user) || isMarker(*use.user);
  };
  for (const Argument& parameter : function.args())
    if (borrowed_.contains(&parameter) && all_of(usesOf(parameter), leavesAlone))
      onlyRead_.insert(&parameter);
  return onlyBorrows;
}

bool AddressTracker::onlyReads(const CallBase& call, unsigned position) const {
  const Function* callee = call.getCalledFunction();
  return call.isByValArgument(position) ||
         (isReadingCall(call) && !call.getType()->isPointerTy() && !call.hasStructRetAttr()) ||
         (callee != nullptr && position < callee->arg_size() &&
          onlyRead_.contains(callee->getArg(position)));
}

bool keeps(const AddressUse& use) {
  return use.kind == AddressUse::Kind::Kept && !isMarker(*use.user);
}

bool escapes(ArrayRef<AddressUse> uses) {
  return any_of(uses, [](const AddressUse& use) { return use.kind >= AddressUse::Kind::Lent; });
}

bool isCompilersOwn(const AllocaInst& variable) {
  const StringRef name = variable.getName().rtrim("0123456789");
  return (name.find_first_of(".-") != StringRef::npos ||
          is_contained({"retval", "saved_stack", "nrvo", "coerce"}, name) ||
          (name == "tmp" && holdsStatementResult(variable))) &&
         variableOf(variable) == nullptr;
}

bool hasLifetimeMarkers(const AllocaInst& variable) { return any_of(variable.users(), marksBirth); }

const SourceLoop* scopeOf(AllocaInst& variable, const LoopNest& nest) {
  if (!variable.isStaticAlloca()) return nest.innermost(variable.getParent());
  SmallVector<const BasicBlock*> births;
  for (const User* user : variable.users())
    if (marksBirth(user)) births.push_back(cast<Instruction>(user)->getParent());
  // A label or a `case` that may bypass the declaration costs a variable its markers.
  if (births.empty())
    for (const DbgVariableRecord* declaration : findDVRDeclares(&variable))
      births.push_back(declaration->getParent());
  if (births.empty() && isCompilersOwn(variable))
    for (const User* user : variable.users())
      births.push_back(cast<Instruction>(user)->getParent());
  if (births.empty()) return nullptr;

  const SourceLoop* scope = nest.innermost(births.front());
  for (const BasicBlock* block : births) scope = commonLoop(scope, nest.innermost(block));
  return scope;
}

} // namespace dp
