#include "static/facts_builder.h"

#include "model/files.h"
#include "static/clause_names.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

namespace {

constexpr const char* kSpellingKind = "dp.spelling";
constexpr const char* kObjectKind = "dp.object";

/// Each thread's copy of a reduction array lies on its stack.
constexpr std::uint64_t kMaxReductionBytes = 64 * 1024ULL;
/// OpenMP's threads have stacks of 2 to 8 MB, for all their copies and calls.
constexpr std::uint64_t kLargeBytes = 1024 * 1024ULL;

Metadata* wrap(LLVMContext& context, Index index) {
  return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), index));
}

Index unwrap(const MDNode* node, unsigned position) {
  if (node == nullptr || position >= node->getNumOperands() || !node->getOperand(position))
    return kNone;
  return mdconst::extract<ConstantInt>(node->getOperand(position))->getZExtValue();
}

/// `bytes` is 0 where the size is not a constant.
ObjectFacts describe(const Value& storage, Type* type, std::uint64_t bytes, const Module& module) {
  ObjectFacts object{.storage = Storage::Local};
  object.aggregate = type->isAggregateType() || bytes == 0;
  object.large = bytes > kLargeBytes;
  while (type->isArrayTy()) type = type->getArrayElementType();
  object.reducible = (type->isIntegerTy() || type->isFloatingPointTy()) && bytes > 0 &&
                     bytes <= kMaxReductionBytes;
  if (const DIVariable* variable = variableOf(storage)) {
    object.name = qualifiedName(*variable);
    object.copying = copyingOf(*variable);
    object.reducible &= !isCxxEnumeration(*variable, module);
    object.signedness = signednessOf(elementType(variable->getType()));
    object.record = recordKey(variable->getType());
  }
  return object;
}

} // namespace

Place FactsBuilder::placeOf(const DILocation* location) {
  if (location == nullptr) return {};
  const auto [entry, isNew] = files_.try_emplace(location->getFile(), facts.files.size());
  if (isNew) {
    std::string path = absolutePath(*location->getFile());
    const std::uint64_t hash = contentHash(readFile(path).value_or(""));
    facts.files.push_back({std::move(path), hash});
  }
  return {entry->second, location->getLine(), location->getColumn()};
}

Index FactsBuilder::objectOf(Value& storage) {
  const auto next = static_cast<Index>(facts.objects.size());
  if (auto* local = dyn_cast<AllocaInst>(&storage)) {
    if (const MDNode* known = local->getMetadata(kObjectKind)) return unwrap(known, 0);
    const auto bytes = local->getAllocationSize(local->getDataLayout());
    facts.objects.push_back(
        describe(*local, local->getAllocatedType(), bytes ? *bytes : 0, *local->getModule()));
    local->setMetadata(kObjectKind,
                       MDNode::get(local->getContext(), wrap(local->getContext(), next)));
    return next;
  }
  if (const auto known = globalsAndArguments_.find(&storage); known != globalsAndArguments_.end())
    return known->second;

  const auto* argument = dyn_cast<Argument>(&storage);
  const auto* global = dyn_cast<GlobalVariable>(&storage);
  if (argument != nullptr && argument->hasByValAttr()) {
    facts.objects.push_back(
        describe(storage, argument->getParamByValType(), 0, *argument->getParent()->getParent()));
  } else if (global != nullptr && !global->isConstant() && !global->isThreadLocal()) {
    Type* type = global->getValueType();
    ObjectFacts object = describe(
        storage, type, type->isSized() ? global->getDataLayout().getTypeAllocSize(type) : 0,
        *global->getParent());
    object.storage = Storage::Global;
    declarations_[next] = variableOf(storage);
    object.defined = !global->isDeclarationForLinker() && declarations_[next] != nullptr;
    if (object.name.empty()) object.name = displayName(global->getName());
    if (!global->hasLocalLinkage()) object.symbol = global->getName();
    facts.objects.push_back(std::move(object));
  } else {
    return kNone;
  }
  return globalsAndArguments_[&storage] = next;
}

void FactsBuilder::spell(Use& address, const Spelling& spelling) {
  auto& user = *cast<Instruction>(address.getUser());
  SmallVector<Metadata*> perOperand;
  if (const MDNode* known = user.getMetadata(kSpellingKind))
    perOperand.assign(known->op_begin(), known->op_end());
  if (perOperand.size() <= address.getOperandNo()) perOperand.resize(address.getOperandNo() + 1);
  perOperand[address.getOperandNo()] =
      wrap(user.getContext(), intern(knownSpellings_, spellings_, spelling));
  user.setMetadata(kSpellingKind, MDNode::get(user.getContext(), perOperand));
}

const Spelling* FactsBuilder::spellingOf(const Use& address) const {
  const Index index = unwrap(cast<Instruction>(address.getUser())->getMetadata(kSpellingKind),
                             address.getOperandNo());
  return index == kNone ? nullptr : &spellings_[index];
}

} // namespace dp
