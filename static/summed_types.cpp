#include "static/summed_types.h"

#include "static/debug_info.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Instructions.h>

namespace dp {

using namespace llvm;

namespace {

/// The combiner spells out each part.
constexpr std::size_t kMaxParts = 16;

bool isNumber(const DIType* type) {
  const auto* basic = dyn_cast_or_null<DIBasicType>(type);
  return basic != nullptr && basic->getEncoding() != dwarf::DW_ATE_boolean;
}

bool isStandardComplex(const DICompositeType& record) {
  return record.getIdentifier().starts_with("_ZTSSt7complexI");
}

bool addParts(const DIType* declared, const std::string& path, std::vector<std::string>& parts);

bool addElements(const DICompositeType& array, const std::string& path,
                 std::vector<std::string>& parts) {
  const DIType* element = plainType(array.getBaseType());
  if (array.isVector() || array.getElements().size() != 1 || element->getSizeInBits() == 0)
    return false;
  const std::uint64_t count = array.getSizeInBits() / element->getSizeInBits();
  return count > 0 && all_of(seq(count), [&](std::uint64_t index) {
           return addParts(element, path + "[" + std::to_string(index) + "]", parts);
         });
}

bool addMembers(const DICompositeType& record, const std::string& path,
                std::vector<std::string>& parts) {
  const bool isClass = record.getTag() == dwarf::DW_TAG_class_type;
  if (record.isForwardDecl() || (!isClass && record.getTag() != dwarf::DW_TAG_structure_type) ||
      (record.getFlags() & DINode::FlagNonTrivial) != 0)
    return false;
  return all_of(record.getElements(), [&](const DINode* element) {
    // A constructor would take the `{0}` for its argument.
    if (const auto* method = dyn_cast<DISubprogram>(element))
      return !method->getLinkageName().empty() && !method->isDeleted();
    const auto* member = dyn_cast<DIDerivedType>(element);
    if (member == nullptr || member->isStaticMember()) return true;
    const bool open =
        member->isPublic() || (!isClass && !member->isPrivate() && !member->isProtected());
    return open && member->getTag() == dwarf::DW_TAG_member && !member->isBitField() &&
           !member->getName().empty() &&
           addParts(member->getBaseType(), path + "." + member->getName().str(), parts);
  });
}

bool addParts(const DIType* declared, const std::string& path, std::vector<std::string>& parts) {
  for (const DIType* type = declared; type != plainType(declared);
       type = cast<DIDerivedType>(type)->getBaseType())
    if (type->getTag() != dwarf::DW_TAG_typedef) return false;
  const auto* composite = dyn_cast_or_null<DICompositeType>(plainType(declared));
  if (isNumber(plainType(declared)) || (composite != nullptr && isStandardComplex(*composite))) {
    parts.push_back(path);
    return parts.size() <= kMaxParts;
  }
  if (composite == nullptr) return false;
  // `declare reduction` takes no array, but a struct may hold one.
  return composite->getTag() == dwarf::DW_TAG_array_type
             ? !path.empty() && addElements(*composite, path, parts)
             : addMembers(*composite, path, parts);
}

} // namespace

std::vector<std::string> summedParts(const Value& storage) {
  const auto* local = dyn_cast<AllocaInst>(&storage);
  const DIVariable* variable =
      local != nullptr && local->getAllocatedType()->isStructTy() ? variableOf(storage) : nullptr;
  std::vector<std::string> parts;
  if (variable == nullptr || !addParts(variable->getType(), "", parts)) parts.clear();
  return parts;
}

bool storesSummedPart(const StoreInst& store) {
  const DataLayout& layout = store.getDataLayout();
  APInt offset(64, 0);
  const Value& storage =
      *store.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
  if (summedParts(storage).empty()) return false;
  Type* type = cast<AllocaInst>(storage).getAllocatedType();
  while (layout.getGEPIndexForOffset(type, offset)) {
  }
  return offset.isZero() && type == store.getValueOperand()->getType();
}

} // namespace dp
