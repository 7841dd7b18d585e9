#include "static/clause_names.h"

#include "static/debug_info.h"
#include "static/llvm_versions.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace dp {

using namespace llvm;

namespace {

bool isLocalInScope(StringRef name, const DILocation& at) {
  SmallPtrSet<const DIScope*, 8> around;
  for (const DIScope* scope = at.getScope(); isa_and_nonnull<DILocalScope>(scope);
       scope = scope->getScope())
    around.insert(scope);
  return any_of(at.getScope()->getSubprogram()->getRetainedNodes(), [&](const DINode* node) {
    const auto* local = dyn_cast<DILocalVariable>(node);
    return local != nullptr && local->getName() == name && local->getLine() <= at.getLine() &&
           around.contains(local->getScope());
  });
}

bool isMember(StringRef name, const DINode* scope) {
  const auto* record = dyn_cast_or_null<DICompositeType>(scope);
  return record != nullptr && (any_of(record->getElements(), [&](const DINode* element) {
           if (element->getTag() == dwarf::DW_TAG_inheritance)
             return isMember(name, plainType(cast<DIDerivedType>(element)->getBaseType()));
           return isa<DIScope>(element) && cast<DIScope>(element)->getName() == name;
         }));
}

/// Whether the code is in a class, or in a lambda within one, that has a member of this name.
bool isMemberInScope(StringRef name, const DILocation& at) {
  for (const DIScope* scope = at.getScope(); scope != nullptr; scope = scope->getScope())
    if (isMember(name, scope)) return true;
  return false;
}

/// Such a struct has no default constructor in C++, and cannot be assigned.
bool hasFixedMember(const DIType* type) {
  const auto* record = dyn_cast_or_null<DICompositeType>(elementType(type));
  return record != nullptr && any_of(record->getElements(), [](const DINode* element) {
           const auto* member = dyn_cast<DIDerivedType>(element);
           if (member == nullptr || member->isStaticMember() ||
               !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, member->getTag()))
             return false;
           return is_contained({dwarf::DW_TAG_const_type, dwarf::DW_TAG_reference_type,
                                dwarf::DW_TAG_rvalue_reference_type},
                               member->getBaseType()->getTag()) ||
                  hasFixedMember(member->getBaseType());
         });
}

} // namespace

bool isVisibleAt(const SourceLoop& loop, Index object, const FactsBuilder& builder) {
  const ObjectFacts& facts = builder.facts.objects[object];
  if (facts.storage != Storage::Global) return true;
  if (facts.name.find_first_of("<[( ") != std::string::npos ||
      isLocalInScope(facts.name, *loop.start) || isMemberInScope(facts.name, *loop.start))
    return false;
  // A local static's scope is given as its whole function, so only its line can tell.
  const DIVariable* variable = builder.declarationOf(object);
  return variable == nullptr || variable->getScope() != loop.start->getScope()->getSubprogram() ||
         variable->getLine() < loop.start->getLine();
}

Copying copyingOf(const DIVariable& variable) {
  if (variable.getName().empty()) return Copying::None;
  // GCC 12 takes a static member to be shared, whatever a clause says.
  if (const auto* global = dyn_cast<DIGlobalVariable>(&variable))
    if (global->getStaticDataMemberDeclaration() != nullptr) return Copying::None;
  const auto* record = dyn_cast_or_null<DICompositeType>(elementType(variable.getType()));
  if (record == nullptr || (record->getFlags() & DINode::FlagNonTrivial) == 0)
    return hasFixedMember(record) ? Copying::OnlyIn : Copying::Any;
  const bool copiesAsBytes =
      record->isTypePassByValue() && none_of(record->getElements(), [](const DINode* member) {
        const auto* method = dyn_cast<DISubprogram>(member);
        return method != nullptr && method->isDeleted();
      });
  return copiesAsBytes ? Copying::OnlyIn : Copying::None;
}

bool isCxxEnumeration(const DIVariable& variable, const Module& module) {
  const DIType* type = elementType(variable.getType());
  return type != nullptr && type->getTag() == dwarf::DW_TAG_enumeration_type && isCxx(module);
}

bool canJump(const DIVariable& variable) {
  const DIType* type = plainType(variable.getType());
  return recordKey(type).empty() || type->isForwardDecl() || isMember("operator+=", type);
}

} // namespace dp
