#include "static/debug_info.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

namespace dp {

using namespace llvm;

namespace {

bool isSystemHeader(const DIFile* file) {
  if (file == nullptr) return true;
  thread_local DenseMap<const DIFile*, bool> known;
  const auto [entry, isNew] = known.try_emplace(file);
  if (isNew) {
    const std::string path = absolutePath(*file);
    entry->second = any_of(
        std::array{"/usr/include/", "/usr/lib/", "/usr/local/include/", "/lib/", "/include/"},
        [&](const char* folder) { return path.starts_with(folder); });
  }
  return entry->second;
}

} // namespace

std::string absolutePath(const DIFile& file) {
  SmallString<256> path(file.getFilename());
  if (sys::path::is_relative(path) && !file.getDirectory().empty())
    path = (file.getDirectory() + "/" + file.getFilename()).str();
  SmallString<256> real;
  if (!sys::fs::real_path(path, real)) return std::string(real);
  sys::path::remove_dots(path, true);
  return std::string(path);
}

bool isLibraryCode(const Function& function) {
  const DISubprogram* program = function.getSubprogram();
  return program == nullptr || program->getLine() == 0 || isSystemHeader(program->getFile());
}

const DILocation* userLocation(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc();
  while (location != nullptr && (location->getLine() == 0 || isSystemHeader(location->getFile())))
    location = location->getInlinedAt();
  return location;
}

const DILocation* ownLocation(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc();
  while (location != nullptr && location->getInlinedAt() != nullptr)
    location = location->getInlinedAt();
  return location != nullptr && location->getLine() != 0 ? location : nullptr;
}

const DIVariable* variableOf(const Value& storage) {
  if (const auto* global = dyn_cast<GlobalVariable>(&storage)) {
    SmallVector<DIGlobalVariableExpression*, 1> found;
    global->getDebugInfo(found);
    return found.empty() ? nullptr : found.front()->getVariable();
  }
  const auto found = findDVRDeclares(const_cast<Value*>(&storage));
  return found.empty() ? nullptr : found.front()->getVariable();
}

std::string qualifiedName(const DIVariable& variable) {
  const DIScope* scope = variable.getScope();
  if (const auto* global = dyn_cast<DIGlobalVariable>(&variable))
    if (const DIDerivedType* member = global->getStaticDataMemberDeclaration())
      scope = member->getScope();
  std::string name = variable.getName().str();
  for (; isa_and_nonnull<DINamespace, DICompositeType>(scope); scope = scope->getScope())
    if (!scope->getName().empty()) name.insert(0, scope->getName().str() + "::");
  return name;
}

Signedness signednessOf(const DIType* type) {
  const auto* basic = dyn_cast_or_null<DIBasicType>(plainType(type));
  const auto signedness = basic != nullptr ? basic->getSignedness() : std::nullopt;
  if (!signedness) return Signedness::None;
  return *signedness == DIBasicType::Signedness::Signed ? Signedness::Signed : Signedness::Unsigned;
}

const DIType* plainType(const DIType* type) {
  while (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (!is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                       dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_atomic_type},
                      derived->getTag()))
      break;
    type = derived->getBaseType();
  }
  return type;
}

const DIType* elementType(const DIType* type) {
  type = plainType(type);
  while (type != nullptr && type->getTag() == dwarf::DW_TAG_array_type)
    type = plainType(cast<DICompositeType>(type)->getBaseType());
  return type;
}

const DIType* pointeeType(const DIType* type) {
  const auto* pointer = dyn_cast_or_null<DIDerivedType>(plainType(type));
  return pointer == nullptr ? nullptr : plainType(pointer->getBaseType());
}

std::string recordKey(const DIType* type) {
  const DIType* record = elementType(type);
  if (record == nullptr || (record->getTag() != dwarf::DW_TAG_structure_type &&
                            record->getTag() != dwarf::DW_TAG_class_type))
    return {};
  // Structs are often anonymous, and known by the nearest typedef.
  StringRef name = record->getName();
  while (type != record) {
    if (record->getName().empty() && type->getTag() == dwarf::DW_TAG_typedef)
      name = type->getName();
    const auto* derived = dyn_cast<DIDerivedType>(type);
    type = derived != nullptr ? derived->getBaseType() : cast<DICompositeType>(type)->getBaseType();
  }
  return (name + ":" + Twine(record->getLine())).str();
}

std::string displayName(StringRef symbol) {
  const std::string mangled = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction())
    return symbol.starts_with("_Z") ? demangle(mangled) : mangled;
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionName(nullptr, nullptr), std::free);
  return name.get();
}

} // namespace dp
