// Confines profiling to chosen loops and functions, with all that they call.
//
// Each function gets a plain copy, and runs that unless its caller has set the thread's flag. A
// focused function has no copy, and sets the flag for its calls. Nor has a function with a focused
// loop: it sets the flag for that loop's calls, and its other loops write no events. So an
// invocation of a focused loop is seen whole, with both ends of every dependence that it carries.
//
// What is not seen is said in notes (model/focus.h): which loops also ran in a copy, and which
// variables unprofiled code may read. Where profiled code goes on unprofiled, it calls what the
// analyser takes for unknown code. Neither the events nor the analyser know of a focus.
#pragma once

#include "instrument/plain_copies.h"
#include "static/function_analysis.h"

namespace dp {

class Focus {
public:
  /// Nothing unless the environment names a focus. Comes before the module is analysed.
  static std::optional<Focus> of(llvm::Module& module);

  /// Comes before the events are planned. Loops that need none become `unprofiled`.
  void narrow(std::deque<FunctionAnalysis>& functions, FactsBuilder& builder);
  /// Comes after they are written, and the facts have their fingerprint.
  void finish(const ModuleFacts& facts);

private:
  using Loops = llvm::SmallVector<const SourceLoop*>;
  enum class Flag : std::uint8_t { Clear, Set, AsOnEntry };

  Focus(llvm::Module& module, std::vector<std::string> parts);

  bool isFocused(llvm::StringRef function);
  Loops focusedLoops(const FunctionAnalysis& analysis, const ModuleFacts& facts);
  void profileWhole(llvm::Function& function);
  void profileAround(FunctionAnalysis& analysis, const Loops& focused, const ModuleFacts& facts);
  void profileBetween(llvm::BasicBlock& block, const FunctionAnalysis& analysis);
  void addGap(llvm::Instruction& before, Flag flag);
  void restoreOnReturn(llvm::Function& function);
  void noteVariables(const FunctionAnalysis& analysis, const llvm::DenseSet<Index>& exposed,
                     const ModuleFacts& facts);

  llvm::Module& module_;
  llvm::Function* gap_;
  PlainCopies copies_;
  FocusNote note_;
  /// The planner must not take these for the program's code, so `finish` adds them.
  std::vector<std::pair<llvm::WeakVH, Flag>> flags_;
  std::vector<llvm::WeakVH> entries_;
};

} // namespace dp
