#include "static/registers.h"

#include "static/clause_names.h"
#include "static/debug_info.h"
#include "static/equivalence.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

namespace {

using AccessKind = RegisterAccess::Kind;
using AccessesByBlock = DenseMap<const BasicBlock*, SmallVector<RegisterAccess, 2>>;

/// Looks through the one-field structs that iterators are.
Type* scalarType(const AllocaInst& variable) {
  Type* type = variable.getAllocatedType();
  while (type->isStructTy() && type->getStructNumElements() == 1)
    type = type->getStructElementType(0);
  return type;
}

void collectDirectUses(const Value& address, SmallVectorImpl<const Use*>& uses) {
  for (const Use& use : address.uses()) {
    const auto* field = dyn_cast<GetElementPtrInst>(use.getUser());
    if (field != nullptr && field->hasAllZeroIndices())
      collectDirectUses(*field, uses);
    else
      uses.push_back(&use);
  }
}

std::optional<AccessKind> wholeAccess(const Use& use, const AllocaInst& variable) {
  auto& user = *cast<Instruction>(use.getUser());
  const DataLayout& layout = user.getDataLayout();
  Type* type = scalarType(variable);
  if (user.isLifetimeStartOrEnd()) return AccessKind::Birth;
  if (user.isVolatile() || user.isAtomic()) return std::nullopt;
  if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
    if (layout.getTypeStoreSize(getLoadStoreType(&user)) != layout.getTypeStoreSize(type))
      return std::nullopt;
    return isa<LoadInst>(user) ? AccessKind::Use : AccessKind::Assignment;
  }
  const auto* copy = dyn_cast<MemIntrinsic>(&user);
  const auto* length = copy != nullptr ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
  if (length == nullptr || length->getZExtValue() != layout.getTypeAllocSize(type))
    return std::nullopt;
  return use.getOperandNo() == 0 ? AccessKind::Assignment : AccessKind::Use;
}

/// Follows a value from the starts of some blocks until it is replaced.
struct Reach {
  std::vector<CallInst*> uses;
  SetVector<const BasicBlock*> blocks;

  /// `admits` sees each block that the value flows on to.
  template <typename Admits> void spread(const AccessesByBlock& byBlock, Admits admits) {
    for (std::size_t next = 0; next < blocks.size(); ++next) {
      const BasicBlock* block = blocks[next];
      if (replacedIn(byBlock, block)) continue;
      for (const BasicBlock* target : successors(block))
        if (admits(target)) blocks.insert(target);
    }
  }

private:
  bool replacedIn(const AccessesByBlock& byBlock, const BasicBlock* block) {
    const auto found = byBlock.find(block);
    return found != byBlock.end() && any_of(found->second, [&](const RegisterAccess& access) {
             if (access.kind == AccessKind::Use) uses.push_back(access.marker);
             return access.kind != AccessKind::Use;
           });
  }
};

RegisterFlow traceThrough(const SourceLoop& loop, AllocaInst& variable, const LoopNest& nest,
                          const AccessesByBlock& byBlock) {
  RegisterFlow flow{.loop = &loop, .alwaysAssigned = true};
  Reach fromHeader;
  fromHeader.blocks.insert(loop.header());
  fromHeader.spread(byBlock, [&](const BasicBlock* target) {
    if (target == loop.header()) flow.alwaysAssigned = false;
    return nest.contains(loop, target);
  });
  if (!fromHeader.uses.empty()) {
    IRBuilder<> ir(loop.header(), loop.header()->getFirstInsertionPt());
    LoadInst* value = ir.CreateLoad(scalarType(variable), &variable);
    flow.probe = insertMarker(*value->getNextNode(), value);
  }

  Reach fromExits;
  for (const BasicBlock* block : loop.blocks)
    for (const BasicBlock* target : successors(block))
      if (!nest.contains(loop, target)) fromExits.blocks.insert(target);
  fromExits.spread(byBlock, [](const BasicBlock*) { return true; });
  flow.laterUses = std::move(fromExits.uses);
  return flow;
}

std::uint64_t stepBytesOf(const AllocaInst& variable) {
  if (variable.getAllocatedType()->isIntegerTy()) return 1;
  const DIVariable* described = variableOf(variable);
  const DIType* target = described != nullptr ? pointeeType(described->getType()) : nullptr;
  return target == nullptr ? 0 : target->getSizeInBits() / 8;
}

} // namespace

PHINode* RegisterFlow::carriedValue() const {
  auto* phi = dyn_cast<PHINode>(probe->getArgOperand(0));
  return phi != nullptr && phi->getParent() == loop->header() ? phi : nullptr;
}

std::vector<CallInst*>
Register::assignmentsReaching(const SmallPtrSetImpl<const CallInst*>& uses) const {
  std::vector<CallInst*> found;
  DenseMap<const BasicBlock*, const RegisterAccess*> lastIn;
  SetVector<const BasicBlock*> liveOut;
  const auto lookBack = [&](const BasicBlock* block) {
    if (const RegisterAccess* last = lastIn.lookup(block); last == nullptr)
      liveOut.insert(pred_begin(block), pred_end(block));
    else if (last->kind == AccessKind::Assignment)
      found.push_back(last->marker);
  };
  for (const RegisterAccess& access : accesses) {
    if (access.kind != AccessKind::Use) lastIn[access.marker->getParent()] = &access;
    if (uses.contains(access.marker)) lookBack(access.marker->getParent());
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
  for (std::size_t next = 0; next < liveOut.size(); ++next) lookBack(liveOut[next]);
  return found;
}

CallInst* insertMarker(Instruction& before, Value* operand) {
  IRBuilder<> ir(&before);
  const FunctionCallee marker = before.getModule()->getOrInsertFunction(
      kMarkerName, FunctionType::get(ir.getVoidTy(), /*isVarArg=*/true));
  return operand == nullptr ? ir.CreateCall(marker) : ir.CreateCall(marker, operand);
}

bool fitsRegister(const AllocaInst& variable) {
  if (!variable.isStaticAlloca() || variable.isArrayAllocation() ||
      !scalarType(variable)->isSingleValueType())
    return false;
  SmallVector<const Use*> uses;
  collectDirectUses(variable, uses);
  return all_of(uses, [&](const Use* use) { return wholeAccess(*use, variable); });
}

Register markRegister(AllocaInst& variable, const SourceLoop* scope, const LoopNest& nest,
                      FactsBuilder& builder) {
  Register result{.object = builder.objectOf(variable), .stepBytes = stepBytesOf(variable)};
  if (const DIVariable* described = variableOf(variable)) {
    result.enumeration = isCxxEnumeration(*described, *variable.getModule());
    result.jumps = canJump(*described);
  }
  ObjectFacts& object = builder.facts.objects[result.object];
  object.storage = Storage::Register;
  object.aggregate = false;
  // A declaration that every path jumps over leaves no debug information.
  if (object.name.empty()) object.name = variable.getName();
  if (!variable.getAllocatedType()->isStructTy()) result.reducedAs = object.name;

  SmallVector<const Use*> uses;
  collectDirectUses(variable, uses);
  // Inserting a marker costs its block the order of its instructions, so sort first.
  DenseMap<const BasicBlock*, unsigned> blockRank;
  for (const Use* use : reverse(uses))
    blockRank.try_emplace(cast<Instruction>(use->getUser())->getParent(), blockRank.size());
  stable_sort(uses, [&](const Use* a, const Use* b) {
    const auto* x = cast<Instruction>(a->getUser());
    const auto* y = cast<Instruction>(b->getUser());
    if (x->getParent() != y->getParent())
      return blockRank[x->getParent()] < blockRank[y->getParent()];
    return x == y ? a->getOperandNo() > b->getOperandNo() : x->comesBefore(y);
  });

  AccessesByBlock byBlock;
  SetVector<const SourceLoop*> assigning;
  for (const Use* use : uses) {
    auto& user = *cast<Instruction>(use->getUser());
    auto* store = dyn_cast<StoreInst>(&user);
    const RegisterAccess access{
        wholeAccess(*use, variable).value_or(AccessKind::Use),
        insertMarker(user, store != nullptr ? store->getValueOperand() : nullptr)};
    result.accesses.push_back(access);
    byBlock[user.getParent()].push_back(access);
    if (access.kind != AccessKind::Assignment) continue;
    if (const Spelling* spelling = builder.spellingOf(*use);
        spelling != nullptr && !spelling->whole) {
      result.signedness = spelling->signedness;
      if (result.reducedAs.empty() && spelling->variable.starts_with(object.name + "."))
        result.reducedAs = spelling->variable;
    }
    for (const SourceLoop* loop = nest.innermost(user.getParent());
         loop != nullptr && !loop->encloses(scope); loop = loop->parent)
      if (loop->natural->contains(&user)) assigning.insert(loop);
  }
  for (const SourceLoop* loop : assigning)
    result.flows.push_back(traceThrough(*loop, variable, nest, byBlock));
  return result;
}

} // namespace dp
