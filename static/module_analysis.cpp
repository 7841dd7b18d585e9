#include "static/module_analysis.h"

#include "model/files.h"
#include "model/focus.h"
#include "static/cleanups.h"
#include "static/computational_units.h"
#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/errno_reads.h"
#include "static/inliner.h"
#include "static/library_effects.h"
#include "static/library_names.h"
#include "static/loop_roles.h"
#include "static/spellings.h"
#include "static/variables.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace dp {

using namespace llvm;

namespace {

/// A header may offer the body of a function whose real definition lies in a library. Whether a
/// call is profiled must not depend on whether the optimiser takes up that offer.
void settleOfferedBodies(Module& module) {
  for (Function& function : module) {
    if (!function.hasAvailableExternallyLinkage()) continue;
    if (function.hasAddressTaken() || isInEffectsTable(function.getName()))
      function.deleteBody();
    else
      function.setLinkage(GlobalValue::InternalLinkage);
  }
}

std::vector<Function*> calleesFirst(Module& module) {
  CallGraph calls(module);
  // The traversal starts from what other modules can call, and would miss dead code.
  for (Function& function : module)
    calls.getExternalCallingNode()->addCalledFunction(nullptr, calls[&function]);
  std::vector<Function*> order;
  for (auto cycle = scc_begin(&calls); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode* node : *cycle)
      if (node->getFunction() != nullptr && canInstrument(*node->getFunction()))
        order.push_back(node->getFunction());
  return order;
}

SmallVector<AllocaInst*> allocasOf(Function& function) {
  SmallVector<AllocaInst*> found;
  for (Instruction& instruction : instructions(function))
    if (auto* local = dyn_cast<AllocaInst>(&instruction)) found.push_back(local);
  return found;
}

bool keptInInitialiser(const Constant& address) {
  return any_of(address.users(), [](const User* user) {
    const auto* constant = dyn_cast<Constant>(user);
    return constant != nullptr && (isa<GlobalValue>(user) || keptInInitialiser(*constant));
  });
}

class ModuleAnalyser {
public:
  ModuleAnalyser(FunctionAnalysisManager& analyses, FactsBuilder& builder)
      : analyses_(analyses), builder_(builder) {}

  std::deque<FunctionAnalysis> run(Module& module) {
    for (GlobalVariable& global : module.globals())
      if (const Index object = builder_.objectOf(global); object != kNone)
        if (keptInInitialiser(global)) builder_.facts.objects[object].keptIn.push_back(kNone);
    for (Function* function : calleesFirst(module)) {
      EliminateUnreachableBlocks(*function);
      FunctionAnalysis& analysis =
          isLibraryCode(*function) ? prepareLibraryCode(*function) : prepareUserCode(*function);
      for (AllocaInst* local : allocasOf(*function))
        if (!analysis.locals.contains(local) && escapes(addresses_.usesOf(*local)))
          analysis.locals[local] = scopeOf(*local, analysis.nest);
      const bool onlyBorrows = addresses_.learnParameters(*function);
      builder_.facts.functions[analysis.id].onlyBorrows =
          onlyBorrows && !function->hasLocalLinkage();
      for (const auto& [object, place] : std::exchange(passedToSelf_, {}))
        if (!onlyBorrows) builder_.facts.objects[object].keptIn.push_back(place);
      inliner_.offer(*function, !analysis.nest.loops.empty());
    }
    followErrnoReads(results_, builder_);
    return std::move(results_);
  }

private:
  template <typename Pass> void runPass(Pass pass, Function& function) {
    analyses_.invalidate(function, PreservedAnalyses::none());
    pass.run(function, analyses_);
  }

  FunctionAnalysis& begin(Function& function, bool library) {
    builder_.facts.functions.push_back({
        .name = displayName(function.getName()),
        .symbols = {contentHash(function.getName())},
        .library = library,
        .takesPointers = function.getName() != "main" &&
                         any_of(function.args(),
                                [](const Argument& arg) { return arg.getType()->isPointerTy(); }),
    });
    for (const User* alias : function.users())
      if (isa<GlobalAlias>(alias))
        builder_.facts.functions.back().symbols.push_back(contentHash(alias->getName()));
    return results_.emplace_back(function, builder_.facts.functions.size() - 1, library, builder_);
  }

  /// Its loops and variables are never reported, so it may be tidied freely.
  FunctionAnalysis& prepareLibraryCode(Function& function) {
    inliner_.inlineInto(function);
    runPass(SROAPass(SROAOptions::PreserveCFG), function);
    runPass(SimplifyCFGPass(), function);
    FunctionAnalysis& analysis = begin(function, true);
    noteGlobals(analysis);
    return analysis;
  }

  FunctionAnalysis& prepareUserCode(Function& function) {
    separateCleanups(function);
    Speller speller(function, builder_);
    inliner_.inlineInto(function);
    speller.afterInlining();
    FunctionAnalysis& analysis = begin(function, false);
    noteGlobals(analysis);
    for (const SourceLoop& loop : analysis.nest.loops)
      analysis.headers[&loop] = readHeader(loop, analysis.nest, builder_);

    const bool hasRegions = markStatements(analysis, addresses_, builder_);
    // Promotion would also take a variable that a pointer reaches, and hide that it does.
    SmallVector<Instruction*> pins;
    for (AllocaInst* local : allocasOf(function))
      if (staysInMemory(*local, analysis, hasRegions))
        pins.push_back(insertMarker(*local->getNextNode(), local));
    for (Argument& parameter : function.args())
      if (parameter.hasByValAttr())
        noteUses(builder_.objectOf(parameter), addresses_.usesOf(parameter), nullptr, analysis);
    runPass(SROAPass(SROAOptions::PreserveCFG), function);
    for (Instruction* pin : pins) pin->eraseFromParent();
    speller.afterPromotion();

    assignLoopRoles(analysis, builder_);
    for (AllocaInst* local : allocasOf(function)) noteLastingBlock(*local, analysis);
    nameLibraryCalls(analysis, addresses_, builder_);
    return analysis;
  }

  bool staysInMemory(AllocaInst& local, FunctionAnalysis& analysis, bool hasRegions) {
    const SourceLoop* scope = scopeOf(local, analysis.nest);
    const std::vector<AddressUse> uses = addresses_.usesOf(local);
    const auto outlives = [&](const SourceLoop* loop) {
      return loop != nullptr && !loop->encloses(scope);
    };
    const bool mayBeCarried =
        escapes(uses) ? any_of(analysis.nest.loops,
                               [&](const SourceLoop& loop) { return loop.parent == scope; })
                      : any_of(uses, [&](const AddressUse& use) {
                          return use.kind == AddressUse::Kind::Write &&
                                 outlives(analysis.nest.innermost(use.user->getParent()));
                        });
    // Only a run shows what flows between statements through a pointer.
    if (!mayBeCarried && !(hasRegions && escapes(uses))) return false;
    if (fitsRegister(local)) {
      if (!isCompilersOwn(local))
        analysis.registers.push_back(markRegister(local, scope, analysis.nest, builder_));
      return false;
    }
    analysis.locals[&local] = scope;
    noteUses(builder_.objectOf(local), uses, scope, analysis);
    return true;
  }

  /// What `alloca` gives lasts until the function returns, but under a pragma only as long as the
  /// loop.
  void noteLastingBlock(const AllocaInst& block, const FunctionAnalysis& analysis) {
    if (block.isStaticAlloca() || variableOf(block) != nullptr) return;
    const std::vector<AddressUse> uses = addresses_.usesOf(block);
    for (const SourceLoop* loop = analysis.nest.innermost(block.getParent()); loop != nullptr;
         loop = loop->parent) {
      const auto outlasts = [&](const AddressUse& use) {
        return keeps(use) || !analysis.nest.contains(*loop, use.user->getParent());
      };
      if (any_of(uses, outlasts))
        builder_.facts.loops[loop->id].obstacles.push_back(
            {ObstacleKind::ThreadLocal, "alloca", builder_.placeOf(userLocation(block))});
    }
  }

  void noteGlobals(FunctionAnalysis& analysis) {
    std::map<Index, std::vector<AddressUse>> usesOfGlobal;
    for (Instruction& instruction : instructions(analysis.function)) {
      for (const Use& operand : instruction.operands()) {
        if (!isa<Constant>(operand)) continue;
        Value* root = operand;
        while (isa<ConstantExpr>(root)) root = cast<User>(root)->getOperand(0);
        const Index object = isa<GlobalVariable>(root) ? builder_.objectOf(*root) : kNone;
        if (object == kNone) continue;
        addresses_.follow(operand, usesOfGlobal[object]);
        const DILocation* at = instruction.getDebugLoc();
        if (at == nullptr || at->getInlinedAt() == nullptr || !namedByCalleeOf(*at, object))
          continue;
        for (const SourceLoop* loop = analysis.nest.innermost(instruction.getParent());
             loop != nullptr; loop = loop->parent)
          analysis.namings[loop][object].byCallee = true;
      }
    }
    for (const auto& [object, uses] : usesOfGlobal) {
      builder_.facts.functions[analysis.id].namedGlobals.push_back(object);
      noteUses(object, uses, nullptr, analysis);
    }
    functionOf_[analysis.function.getSubprogram()] = analysis.id;
  }

  /// Whether the function that was inlined at this location names the global itself.
  [[nodiscard]] bool namedByCalleeOf(const DILocation& inlined, Index object) const {
    const DILocation* callee = &inlined;
    while (callee->getInlinedAt()->getInlinedAt() != nullptr) callee = callee->getInlinedAt();
    const auto found = functionOf_.find(callee->getScope()->getSubprogram());
    return found == functionOf_.end() ||
           is_contained(builder_.facts.functions[found->second].namedGlobals, object);
  }

  void noteUses(Index object, ArrayRef<AddressUse> uses, const SourceLoop* scope,
                FunctionAnalysis& analysis) {
    using enum AddressUse::Kind;
    ObjectFacts& facts = builder_.facts.objects[object];
    for (const AddressUse& use : uses) {
      const SourceLoop* innermost = analysis.nest.innermost(use.user->getParent());
      const auto* call = dyn_cast<CallBase>(use.user);
      const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      const bool foreign = use.kind == Kept && callee != nullptr && callee->isDeclaration() &&
                           libraryEffects(*call) == nullptr;
      if (use.kind >= Lent) {
        const Index place = innermost == nullptr ? kNone : innermost->id;
        const bool recurs = callee == &analysis.function;
        if (recurs) passedToSelf_.emplace_back(object, place);
        if (foreign) facts.passedIn.push_back({contentHash(callee->getName()), place});
        if (use.kind == Kept && !recurs)
          facts.keptIn.push_back(place);
        else if (facts.lentIn.empty() || facts.lentIn.back() != place)
          facts.lentIn.push_back(place);
      }
      for (const SourceLoop* loop = innermost; loop != nullptr && !loop->encloses(scope);
           loop = loop->parent) {
        Naming& naming = analysis.namings[loop][object];
        naming.mayWrite |= use.kind != Read;
        naming.takesAddress |= use.kind >= Lent;
        naming.mayWriteThroughPointer |= use.kind >= Lent && !use.calleeOnlyReads;
        naming.leavesPointer |= !foreign && addresses_.mayOutlive(use, *loop, analysis.nest);
      }
    }
  }

  FunctionAnalysisManager& analyses_;
  FactsBuilder& builder_;
  Inliner inliner_;
  AddressTracker addresses_;
  DenseMap<const DISubprogram*, Index> functionOf_;
  /// Objects and loops. Whether a function keeps what it passes to itself is known only afterwards.
  std::vector<std::pair<Index, Index>> passedToSelf_;
  std::deque<FunctionAnalysis> results_;
};

} // namespace

bool canInstrument(const Function& function) {
  return !function.isDeclaration() && !function.isPresplitCoroutine() &&
         !function.hasFnAttribute(Attribute::Naked) &&
         !function.hasFnAttribute(kUnprofiledAttribute) && !effectsReplaceBody(function) &&
         none_of(function.users(), IsaPred<GlobalIFunc>);
}

std::deque<FunctionAnalysis> analyseModule(Module& module, FunctionAnalysisManager& analyses,
                                           FactsBuilder& builder) {
  settleOfferedBodies(module);
  return ModuleAnalyser(analyses, builder).run(module);
}

} // namespace dp
