// Whether a clause above a loop can name a variable, and copy it.
#pragma once

#include "static/source_loops.h"

namespace dp {

/// False for a global that is declared in the body, hidden by a local, or a member of a template.
bool isVisibleAt(const SourceLoop& loop, Index object, const FactsBuilder& builder);

Copying copyingOf(const llvm::DIVariable& variable);

} // namespace dp
