// The Clang pass plugin. It runs before the optimiser, which then works on instrumented code.
#include "instrument/errno_watch.h"
#include "instrument/event_code.h"
#include "instrument/focus.h"
#include "instrument/handler_jumps.h"
#include "instrument/kept_bitcode.h"
#include "instrument/library_calls.h"
#include "instrument/nest_clones.h"
#include "instrument/planner.h"
#include "instrument/registration.h"
#include "instrument/thread_calls.h"
#include "model/debug_mark.h"
#include "model/fingerprint.h"
#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/llvm_versions.h"
#include "static/module_analysis.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

namespace dp {
namespace {

using namespace llvm;

/// Most of a C++ module's functions are inlined everywhere, and need no events.
bool eraseIfUnused(Function& function, FunctionAnalysisManager& analyses) {
  function.removeDeadConstantUsers();
  if (!function.isDiscardableIfUnused() || !function.use_empty() ||
      (function.hasComdat() && function.getComdat()->getUsers().size() > 1))
    return false;
  analyses.clear(function, function.getName());
  function.eraseFromParent();
  return true;
}

void eraseMarkers(Module& module) {
  Function* marker = module.getFunction(kMarkerName);
  if (marker == nullptr) return;
  while (!marker->use_empty()) cast<Instruction>(marker->user_back())->eraseFromParent();
  marker->eraseFromParent();
}

void noteUnproved(FunctionAnalysis& analysis, ArrayRef<ProvedNest> nests) {
  for (const SourceLoop& loop : analysis.nest.loops)
    if (none_of(nests, [&](const ProvedNest& nest) { return nest.root->encloses(&loop); }))
      analysis.unproved.insert(&loop);
}

/// Only the analysis needed them, and they would slow the rest of the compiler down.
void dropNames(Module& module) {
  module.getContext().setDiscardValueNames(true);
  if ((*module.debug_compile_units_begin())->getFlags() == kUnwantedDebugInfo)
    StripDebugInfo(module);
}

struct InstrumentPass : PassInfoMixin<InstrumentPass> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& manager) {
    // Without a compile unit this is not C or C++; with the constructor it has been here before.
    if (module.debug_compile_units().empty() || module.getNamedValue("dp.register") != nullptr)
      return PreservedAnalyses::all();
    auto& analyses = manager.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    FactsBuilder builder;
    builder.facts.source = absolutePath(*(*module.debug_compile_units_begin())->getFile());
    std::optional<Focus> focus = Focus::of(module);
    std::deque<FunctionAnalysis> functions = analyseModule(module, analyses, builder);
    const KeptBitcode bitcode(module, functions);
    if (focus) focus->narrow(functions, builder);

    Registration registration(module);
    std::vector<PlannedEvent> plan;
    std::vector<Fallback> fallbacks;
    for (FunctionAnalysis& analysis : reverse(functions)) {
      if (eraseIfUnused(analysis.function, analyses)) continue;
      std::vector<ProvedNest> nests;
      if (!analysis.nest.loops.empty()) {
        analyses.invalidate(analysis.function, PreservedAnalyses::none());
        nests = findNests(analysis, builder, analyses.getResult<AAManager>(analysis.function));
        erase_if(nests, [&](const ProvedNest& nest) {
          return analysis.unprofiled.contains(nest.root->header());
        });
      }
      noteUnproved(analysis, nests);
      const ErrnoWatch errnoWatch(analysis, builder.facts);
      for (ProvedNest& nest : reverse(nests))
        fallbacks.push_back(cloneNest(std::move(nest), analysis, builder.facts, plan));
      planFunction(analysis, builder, plan);
      errnoWatch.expand(builder.facts, plan);
      markInstrumented(analysis.function);
    }
    notePureFunctions(registration.after());
    planGlobals(registration.after(), builder, plan);

    for_each(plan, addEventCall);
    eraseMarkers(module);
    setAside(fallbacks);
    redirectSignalCalls(module);
    catchHandlerJumps(module);
    orderThreads(module);
    hideStringMembers(module);
    builder.facts.fingerprint = fingerprintOf(builder.facts);
    if (focus) focus->finish(builder.facts);
    registration.embed(builder.facts);
    bitcode.store(module, builder.facts);
    dropNames(module);
    return PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

struct ExpandPass : PassInfoMixin<ExpandPass> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*manager*/) {
    return expandEventCalls(module) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  static bool isRequired() { return true; }
};

} // namespace
} // namespace dp

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "dp-hybrid", "1", [](llvm::PassBuilder& passes) {
            passes.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager& pipeline, llvm::OptimizationLevel) {
                  pipeline.addPass(dp::InstrumentPass());
                });
            passes.registerOptimizerLastEPCallback(
                [](llvm::ModulePassManager& pipeline, auto... /*levelAndPhase*/) {
                  pipeline.addPass(dp::ExpandPass());
                });
          }};
}
