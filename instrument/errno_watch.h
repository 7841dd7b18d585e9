// Tells the run which loops really change `errno`. No event shows whether uninstrumented code or a
// forked child reads it, and most loops that may set it never do.
#pragma once

#include "instrument/event_path.h"

namespace dp {

class ErrnoWatch {
public:
  /// Leaves markers, which proofs and events ignore. Must come before nests are cloned.
  ErrnoWatch(const FunctionAnalysis& analysis, const ModuleFacts& facts);

  /// Turns the markers and their clones into code. Must come after the function is planned.
  void expand(ModuleFacts& facts, std::vector<PlannedEvent>& plan) const;

private:
  /// For each loop, the local that holds `errno` as its last test found it.
  std::vector<std::pair<Index, llvm::AllocaInst*>> lastValues_;
};

} // namespace dp
