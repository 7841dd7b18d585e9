#include "static/spellings.h"

#include "static/debug_info.h"
#include "static/llvm_versions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxPathDepth = 24;

/// An address, as an expression and a constant offset into the type that it denotes.
struct Path {
  Spelling spelling{.variable = kNameless};
  const DIType* type = nullptr;
  std::int64_t offset = 0;
  const char* separator = ".";
};

const DIDerivedType* memberAt(const DICompositeType& record, std::uint64_t bit) {
  const DIDerivedType* found = nullptr;
  for (const DINode* element : record.getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(element);
    if (member != nullptr && !member->isStaticMember() && member->getOffsetInBits() <= bit &&
        (member->getTag() == dwarf::DW_TAG_member || member->getTag() == dwarf::DW_TAG_inheritance))
      found = member;
  }
  return found;
}

/// Appends the members that enclose the `bytes` at the path's offset.
Path selectMembers(Path path, std::uint64_t bytes) {
  while (true) {
    path.type = elementType(path.type);
    if (recordKey(path.type).empty()) return path;
    const auto size = static_cast<std::int64_t>(path.type->getSizeInBits() / 8);
    if (size == 0 || bytes > static_cast<std::uint64_t>(size)) return path;
    path.offset = (path.offset % size + size) % size;
    const DIDerivedType* member = memberAt(*cast<DICompositeType>(path.type), path.offset * 8);
    if (member == nullptr || member->isArtificial()) return path;
    const DIType* type = plainType(member->getBaseType());
    if (type == nullptr ||
        (!member->isBitField() && type->getSizeInBits() != 0 && bytes * 8 > type->getSizeInBits()))
      return path;
    // A lambda's captures are members of a class without a name.
    if (path.spelling.variable == "this" && path.type->getName().empty()) {
      path.spelling.variable = member->getName() == "__this" ? "this" : member->getName();
      path.spelling.record.clear();
      path.separator = ".";
    } else if (!member->getName().empty()) {
      path.spelling.variable += path.separator + member->getName().str();
      path.separator = ".";
    }
    path.offset -= static_cast<std::int64_t>(member->getOffsetInBits() / 8);
    path.type = type;
  }
}

/// The size of what the source takes the address of, as far as the address itself tells.
std::uint64_t addressedBytes(const Value& address, const DataLayout& layout) {
  const auto* element = dyn_cast<GEPOperator>(&address);
  if (element == nullptr) return UINT32_MAX;
  Type* type = element->getResultElementType();
  if (element->getSourceElementType()->isArrayTy() && element->hasAllZeroIndices())
    return addressedBytes(*element->getPointerOperand(), layout);
  return layout.getTypeAllocSize(type);
}

Path pointee(Path pointer) {
  const DIType* type = plainType(pointer.type);
  pointer.separator = type != nullptr && type->getTag() == dwarf::DW_TAG_pointer_type ? "->" : ".";
  pointer.type = pointeeType(type);
  pointer.offset = 0;
  // Only a bare `p->field` can be respelled with the name of what `p` points to.
  const bool bare =
      !pointer.spelling.indirect && pointer.spelling.variable.find('.') == std::string::npos;
  pointer.spelling.record =
      bare && pointer.type != nullptr ? recordKey(cast<DIDerivedType>(type)->getBaseType()) : "";
  pointer.spelling.indirect = true;
  return pointer;
}

class PathFinder {
public:
  explicit PathFinder(const DataLayout& layout) : layout_(layout) {}

  Path find(const Value& address, unsigned depth = 0) const {
    if (++depth > kMaxPathDepth) return {};
    if (const auto* element = dyn_cast<GEPOperator>(&address)) return ofElement(*element, depth);
    if (const auto* load = dyn_cast<LoadInst>(&address))
      return pointee(selectMembers(find(*load->getPointerOperand(), depth), sizeof(void*)));
    if (const auto* call = dyn_cast<CallBase>(&address)) return ofResult(*call, depth);
    if (const auto* choice = dyn_cast<SelectInst>(&address))
      return find(*choice->getTrueValue(), depth);
    if (isa<PHINode, CastInst>(address)) return find(*cast<User>(address).getOperand(0), depth);
    return ofVariable(address, depth);
  }

private:
  Path ofElement(const GEPOperator& element, unsigned depth) const {
    Path path = find(*element.getPointerOperand(), depth);
    ScaledSubscripts subscripts;
    APInt offset(64, 0);
    element.collectOffset(layout_, 64, subscripts, offset);
    path.offset += offset.getSExtValue();
    return path;
  }

  /// What a library function returns goes by the name of its first argument: `v` for `v[i]`.
  Path ofResult(const CallBase& call, unsigned depth) const {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr) return {};
    if (callee->getIntrinsicID() == Intrinsic::threadlocal_address)
      return find(*call.getArgOperand(0), depth);
    Path path{.spelling = {.variable = displayName(callee->getName()) + "()", .indirect = true}};
    const bool accessor = !callee->isDeclaration() && call.arg_size() > 0 &&
                          (isLibraryCode(*callee) || callee->getArg(0)->getName() == "this");
    if (accessor) {
      const Value& self = *call.getArgOperand(0);
      path.spelling = selectMembers(find(self, depth), addressedBytes(self, layout_)).spelling;
      path.spelling.record.clear();
    }
    const DISubprogram* program = callee->getSubprogram();
    if (program != nullptr && program->getType()->getTypeArray().size() > 0)
      path.type = pointeeType(program->getType()->getTypeArray()[0]);
    return path;
  }

  Path ofVariable(const Value& storage, unsigned depth) const {
    if (!isa<AllocaInst, Argument, GlobalVariable>(storage)) return {};
    const DIVariable* variable = variableOf(storage);
    if (variable == nullptr) {
      if (!isa<GlobalVariable>(storage)) return ofTemporary(storage, depth);
      return {.spelling = {.variable = displayName(storage.getName())}};
    }
    Path path{.spelling = {.variable = qualifiedName(*variable)}, .type = variable->getType()};
    // The hidden variables of a range-for go by the name of the range.
    if (variable->getName().starts_with("__range") || variable->getName().starts_with("__begin"))
      if (const Value* value = initialValue(storage))
        path.spelling =
            selectMembers(find(*value, depth), addressedBytes(*value, layout_)).spelling;
    return path;
  }

  /// A view that a library function returns goes by what it was made of: `m` for `m.col(j)`.
  Path ofTemporary(const Value& storage, unsigned depth) const {
    const CallBase* maker = makerOf(storage);
    const Function* callee = maker != nullptr ? maker->getCalledFunction() : nullptr;
    if (callee == nullptr || callee->isDeclaration() || !isLibraryCode(*callee)) return {};
    const unsigned first = maker->hasStructRetAttr() ? 1 : 0;
    if (first >= maker->arg_size() || !maker->getArgOperand(first)->getType()->isPointerTy())
      return {};
    const Value& origin = *maker->getArgOperand(first);
    const Path path = selectMembers(find(origin, depth), addressedBytes(origin, layout_));
    return {.spelling = {.variable = path.spelling.variable, .indirect = true}};
  }

  /// The call whose result a temporary holds, whether that came in memory or in registers.
  static const CallBase* makerOf(const Value& storage) {
    for (const User* user : storage.users())
      if (const auto* call = dyn_cast<CallBase>(user))
        if (call->hasStructRetAttr() && call->getArgOperand(0) == &storage) return call;
    const Value* value = initialValue(storage);
    if (const auto* part = dyn_cast_or_null<ExtractValueInst>(value))
      value = part->getAggregateOperand();
    return dyn_cast_or_null<CallBase>(value);
  }

  static const Value* initialValue(const Value& storage) {
    const Value* value = nullptr;
    // Uses are listed latest first.
    for (const User* user : storage.users()) {
      if (const auto* store = dyn_cast<StoreInst>(user)) value = store->getValueOperand();
      if (isa<GetElementPtrInst>(user)) value = initialValue(*user);
    }
    return value;
  }

  const DataLayout& layout_;
};

/// The two parts of a C `_Complex` number go by one name.
bool isComplex(const DIType* type) {
  const auto* basic = dyn_cast_or_null<DIBasicType>(type);
  return basic != nullptr &&
         is_contained<unsigned>({dwarf::DW_ATE_complex_float, dwarf::DW_ATE_lo_user},
                                basic->getEncoding());
}

bool writesThrough(const Use& address) {
  return isa<StoreInst>(address.getUser()) ||
         (isa<MemIntrinsic>(address.getUser()) && address.getOperandNo() == 0);
}

std::uint64_t accessedBytes(const Use& address, const DataLayout& layout) {
  auto& user = *cast<Instruction>(address.getUser());
  if (isa<LoadInst, StoreInst>(user)) return layout.getTypeStoreSize(getLoadStoreType(&user));
  if (const auto* copy = dyn_cast<MemIntrinsic>(&user))
    if (const auto* length = dyn_cast<ConstantInt>(copy->getLength()))
      return std::min(length->getZExtValue(), addressedBytes(*address, layout));
  return addressedBytes(*address, layout);
}

} // namespace

SmallVector<Use*, 2> addressOperands(Instruction& instruction) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return {&instruction.getOperandUse(0)};
  if (isa<StoreInst>(instruction)) return {&instruction.getOperandUse(1)};
  SmallVector<Use*, 2> operands;
  auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || call->isLifetimeStartOrEnd()) return operands;
  for (Use& argument : call->args())
    if (argument->getType()->isPointerTy()) operands.push_back(&argument);
  return operands;
}

Speller::Speller(Function& function, FactsBuilder& builder)
    : function_(function), builder_(builder) {
  const DataLayout& layout = function.getDataLayout();
  const PathFinder finder(layout);
  for (Instruction& instruction : instructions(function)) {
    for (Use* address : addressOperands(instruction)) {
      const std::uint64_t bytes = accessedBytes(*address, layout);
      const Path path = selectMembers(finder.find(**address), bytes);
      Spelling spelling = path.spelling;
      spelling.whole = isa<CallBase>(instruction) || isComplex(path.type);
      if (path.type != nullptr && path.type->getSizeInBits() == bytes * 8)
        spelling.signedness = signednessOf(path.type);
      builder.spell(*address, spelling);
      if (!isa<CallBase>(instruction) || spelling.variable == kNameless) continue;
      arguments_.insert({address->get(), spelling});
      const DILocation* at = ownLocation(instruction);
      if (at == nullptr) continue;
      for (const bool writes : {false, true})
        if (!isa<MemTransferInst>(instruction) || writes == writesThrough(*address))
          calls_.try_emplace({at->getLine(), at->getColumn(), writes}, spelling);
    }
  }
}

Spelling Speller::spellingAtPosition(const Use& address) const {
  const auto& user = *cast<Instruction>(address.getUser());
  if (const DILocation* at = ownLocation(user)) {
    const auto found = calls_.find({at->getLine(), at->getColumn(), writesThrough(address)});
    if (found != calls_.end()) return found->second;
  }
  return {.variable = kNameless};
}

Spelling Speller::spellingOfLibraryAccess(const Use& address) {
  const Value* value = address;
  for (unsigned depth = 0; depth < kMaxPathDepth; ++depth) {
    if (const auto found = arguments_.find(value); found != arguments_.end()) return found->second;
    if (!isa<GEPOperator, LoadInst, PHINode, CastInst>(value)) break;
    value = cast<User>(value)->getOperand(0);
  }
  return spellingAtPosition(address);
}

void Speller::afterInlining() {
  for (Instruction& instruction : instructions(function_)) {
    for (Use* address : addressOperands(instruction)) {
      const Spelling* known = builder_.spellingOf(*address);
      Spelling spelling = known != nullptr ? *known : spellingOfLibraryAccess(*address);
      spelling.object = builder_.objectOf(*getUnderlyingObject(address->get(), 0));
      if (known == nullptr || spelling.object != known->object) builder_.spell(*address, spelling);
      if (isa<MemIntrinsic>(instruction) && instruction.getDebugLoc())
        copies_.try_emplace({instruction.getDebugLoc(), writesThrough(*address)}, spelling);
    }
  }
  arguments_.clear();
}

void Speller::afterPromotion() {
  for (Instruction& instruction : instructions(function_)) {
    for (Use* address : addressOperands(instruction)) {
      if (builder_.spellingOf(*address) != nullptr) continue;
      const auto copy = copies_.find({instruction.getDebugLoc(), writesThrough(*address)});
      builder_.spell(*address, copy != copies_.end() ? copy->second : spellingAtPosition(*address));
    }
  }
}

} // namespace dp
