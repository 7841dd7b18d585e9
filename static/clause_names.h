// Whether a pragma above a loop can name a variable, copy it, and compute with it.
#pragma once

#include "static/source_loops.h"

namespace dp {

/// False for a global that is declared in the body, hidden by a local, or a member of a template.
bool isVisibleAt(const SourceLoop& loop, Index object, const FactsBuilder& builder);

Copying copyingOf(const llvm::DIVariable& variable);

/// C++ has no arithmetic on enumerations, which `reduction` and `linear` need.
bool isCxxEnumeration(const llvm::DIVariable& variable, const llvm::Module& module);

/// False for an iterator that can only go one step at a time, which OpenMP cannot share out.
bool canJump(const llvm::DIVariable& variable);

} // namespace dp
