// Questions to the debug information: whose code is this, and what does the source call it?
#pragma once

#include "model/facts.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <string>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace dp {

std::string absolutePath(const llvm::DIFile& file);

/// True for code from a system header, or that the compiler made up.
bool isLibraryCode(const llvm::Function& function);

/// The innermost location in the user's code, looking through inlined library code; or null.
const llvm::DILocation* userLocation(const llvm::Instruction& instruction);

/// The location in the instruction's own function, looking through all inlined code; or null.
const llvm::DILocation* ownLocation(const llvm::Instruction& instruction);

/// The variable that an alloca, an argument or a global holds; or null.
const llvm::DIVariable* variableOf(const llvm::Value& storage);

/// With its namespaces and classes: `config::limit`.
std::string qualifiedName(const llvm::DIVariable& variable);

/// How a type orders its values. None for all but integers.
Signedness signednessOf(const llvm::DIType* type);

/// The type beneath typedefs and qualifiers.
const llvm::DIType* plainType(const llvm::DIType* type);

/// The same, and beneath array dimensions.
const llvm::DIType* elementType(const llvm::DIType* type);

/// What a pointer or reference points to; null for `void` and for any other type.
const llvm::DIType* pointeeType(const llvm::DIType* type);

/// Identifies a struct or class across modules; empty for any other type.
std::string recordKey(const llvm::DIType* type);

/// A demangled name without its parameters.
std::string displayName(llvm::StringRef symbol);

} // namespace dp
