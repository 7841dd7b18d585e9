// What differs between the releases of LLVM that the plugin builds against.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstrTypes.h>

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

/// The address whose life a marker starts or ends. Older releases pass a size before it.
inline llvm::Value* subjectOfLifetime(const llvm::Instruction& marker) {
  return *std::prev(llvm::cast<llvm::CallBase>(marker).arg_end());
}

} // namespace dp
