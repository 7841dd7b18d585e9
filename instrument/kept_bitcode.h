// The compile-time DDG is made on demand, from the module as it was just before instrumenting.
#pragma once

#include "static/function_analysis.h"

namespace dp {

class KeptBitcode {
public:
  /// Does nothing unless kBitcodeVariable names a folder.
  KeptBitcode(llvm::Module& module, const std::deque<FunctionAnalysis>& functions);

  /// Writes it under the name by which a run knows these facts.
  void store(llvm::Module& module, const ModuleFacts& facts) const;

private:
  std::string folder_;
  std::string bytes_;
};

} // namespace dp
