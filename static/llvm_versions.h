// What differs between the releases of LLVM that the plugin builds against.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace dp {

/// What `collectOffset` fills: each variable subscript, with its scale.
#if LLVM_VERSION_MAJOR >= 22
using ScaledSubscripts = llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4>;
#else
using ScaledSubscripts = llvm::MapVector<llvm::Value*, llvm::APInt>;
#endif

inline bool isCxx(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit* unit) {
#if LLVM_VERSION_MAJOR >= 22
    const unsigned language = unit->getSourceLanguage().getName();
#else
    const unsigned language = unit->getSourceLanguage();
#endif
    return llvm::dwarf::isCPlusPlus(static_cast<llvm::dwarf::SourceLanguage>(language));
  });
}

/// The address whose life a marker starts or ends. Older releases pass a size before it.
inline llvm::Value* subjectOfLifetime(const llvm::Instruction& marker) {
  return *std::prev(llvm::cast<llvm::CallBase>(marker).arg_end());
}

} // namespace dp
