// dp-hybrid-ddg LOOP MODULE OTHER...
//
// Writes the compile-time DDG of a loop of MODULE to stdout. The other modules are linked in, so
// that the analyses see the whole program. This is a program of its own because loading LLVM takes
// longer than a short profile does.
#include "model/archive.h"
#include "model/error.h"
#include "speculation/compile-time/loop_edges.h"
#include "static/debug_info.h"
#include "static/equivalence.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>

#include <span>

namespace dp {
namespace {

using namespace llvm;

/// None of these merges, moves or drops an access, so every node of the oracle's is still there.
constexpr const char* kWholeProgramPasses =
    "inferattrs,cgscc(function-attrs),rpo-function-attrs,require<globals-aa>";
constexpr const char* kLoopPasses = "loop-simplify,lcssa,loop(loop-rotate,indvars)";

std::unique_ptr<Module> load(const char* path, LLVMContext& context) {
  SMDiagnostic fault;
  std::unique_ptr<Module> module = parseIRFile(path, fault, context);
  if (module == nullptr) throw Error("cannot read {}: {}", path, fault.getMessage().str());
  if (Function* marker = module->getFunction(kMarkerName))
    while (!marker->use_empty()) cast<Instruction>(marker->user_back())->eraseFromParent();
  // Only the calls matter, and not whether the modules could be linked into code.
  if (NamedMDNode* flags = module->getModuleFlagsMetadata()) flags->eraseFromParent();
  return module;
}

BasicBlock& headerOf(Module& module, std::uint64_t loop) {
  for (Function& function : module)
    for (BasicBlock& block : function)
      if (const MDNode* mark = block.getTerminator()->getMetadata(kLoopMetadata))
        if (mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue() == loop)
          return block;
  throw Error("{} has no loop {}", module.getModuleIdentifier(), loop);
}

/// The statements on the way to a `break` or a `return`.
std::vector<BasicBlock*> exitsOf(const Loop& loop, const Loop::LocRange& extent,
                                 const DominatorTree& dominators) {
  std::vector<BasicBlock*> exits;
  if (!extent.getStart() || !extent.getEnd()) return exits;
  const auto position = [](const DILocation* at) {
    return std::pair(at->getLine(), at->getColumn());
  };
  for (BasicBlock& block : *loop.getHeader()->getParent()) {
    const DILocation* at = ownLocation(*block.getTerminator());
    if (at != nullptr && !loop.contains(&block) && dominators.dominates(loop.getHeader(), &block) &&
        position(extent.getStart()) <= position(at) && position(at) <= position(extent.getEnd()))
      exits.push_back(&block);
  }
  return exits;
}

Ddg analyse(std::uint64_t loopIndex, std::span<char*> paths) {
  LLVMContext context;
  const std::unique_ptr<Module> program = load(paths.front(), context);
  BasicBlock& header = headerOf(*program, loopIndex);
  Function& function = *header.getParent();
  // The first definition of a symbol stands: a run may have had several programs.
  if (!function.hasLocalLinkage()) function.setLinkage(GlobalValue::ExternalLinkage);
  function.setComdat(nullptr);
  Linker linker(*program);
  for (const char* path : paths.subspan(1)) {
    std::unique_ptr<Module> other = load(path, context);
    for (GlobalValue& symbol : other->global_values())
      if (const GlobalValue* known = program->getNamedValue(symbol.getName());
          known != nullptr && known->hasExternalLinkage() && !known->isDeclaration() &&
          symbol.hasExternalLinkage() && !symbol.isDeclaration())
        symbol.setLinkage(GlobalValue::WeakAnyLinkage);
    if (linker.linkInModule(std::move(other))) throw Error("cannot link {}", path);
  }

  LoopAnalysisManager ofLoops;
  FunctionAnalysisManager ofFunctions;
  CGSCCAnalysisManager ofCycles;
  ModuleAnalysisManager ofModule;
  PassBuilder builder;
  builder.registerModuleAnalyses(ofModule);
  builder.registerCGSCCAnalyses(ofCycles);
  builder.registerFunctionAnalyses(ofFunctions);
  builder.registerLoopAnalyses(ofLoops);
  builder.crossRegisterProxies(ofLoops, ofFunctions, ofCycles, ofModule);
  ModulePassManager wholeProgram;
  cantFail(builder.parsePassPipeline(wholeProgram, kWholeProgramPasses));
  wholeProgram.run(*program, ofModule);
  ofFunctions.clear();

  // The loop passes keep the Loop objects, though they may replace a header.
  Loop& loop = *ofFunctions.getResult<LoopAnalysis>(function).getLoopFor(&header);
  const Loop::LocRange extent = loop.getLocRange();
  FunctionPassManager canonical;
  cantFail(builder.parsePassPipeline(canonical, kLoopPasses));
  canonical.run(function, ofFunctions);
  return compileTimeEdges(
      loop, exitsOf(loop, extent, ofFunctions.getResult<DominatorTreeAnalysis>(function)),
      ofFunctions);
}

} // namespace
} // namespace dp

int main(int argc, char** argv) try {
  if (argc < 3) throw dp::Error("this program is run by `dp-hybrid simulate`");
  llvm::outs() << dp::archived(dp::analyse(std::stoul(argv[1]), {argv + 2, argv + argc}));
  return 0;
} catch (const std::exception& fault) {
  llvm::errs() << "dp-hybrid: error: " << fault.what() << "\n";
  return 2;
}
