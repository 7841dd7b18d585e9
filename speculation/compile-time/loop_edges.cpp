#include "speculation/compile-time/loop_edges.h"

#include "static/debug_info.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/DependenceAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <set>

namespace dp {

using namespace llvm;

namespace {

struct Access {
  Instruction* instruction;
  Location node;
  bool inLoop; ///< Else it runs in the last iteration only.
  /// All of the object that a load or a store points into, since its address moves.
  std::optional<MemoryLocation> object;
};

class EdgeFinder {
public:
  EdgeFinder(Loop& loop, Function& function, FunctionAnalysisManager& analyses)
      : loop_(loop), aliases_(analyses.getResult<AAManager>(function)),
        dependences_(analyses.getResult<DependenceAnalysis>(function)) {
    aliases_.enableCrossIterationMode();
  }

  void addBlock(BasicBlock& block) {
    for (Instruction& instruction : block) {
      const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
      if (!instruction.mayReadOrWriteMemory() ||
          (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic()))
        continue;
      Access access{&instruction, nodeOf(instruction), loop_.contains(&block)};
      if (const auto exact = MemoryLocation::getOrNone(&instruction)) {
        access.object = MemoryLocation::getBeforeOrAfter(exact->Ptr, exact->AATags);
        if (livesInIteration(*exact->Ptr) || !isModSet(aliases_.getModRefInfoMask(*access.object)))
          continue;
      }
      accesses_.push_back(std::move(access));
    }
  }

  Ddg run() {
    for (const Access& source : accesses_)
      for (const Access& sink : accesses_)
        if (source.inLoop) addEdges(source, sink);
    return {edges_.begin(), edges_.end()};
  }

private:
  Location nodeOf(const Instruction& instruction) {
    const DILocation* at = userLocation(instruction);
    if (at == nullptr) return {};
    const auto [path, isNew] = paths_.try_emplace(at->getFile());
    if (isNew) path->second = absolutePath(*at->getFile());
    return {path->second, at->getLine(), at->getColumn()};
  }

  [[nodiscard]] bool livesInIteration(const Value& pointer) const {
    const auto* local = dyn_cast<AllocaInst>(getUnderlyingObject(&pointer, 0));
    return local != nullptr && any_of(local->users(), [&](const User* user) {
             const auto* marker = dyn_cast<IntrinsicInst>(user);
             return marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start &&
                    loop_.contains(marker);
           });
  }

  /// What `access` may do to the memory that `other` touches.
  ModRefInfo effectOn(const Access& access, const Access& other) {
    if (other.object && !access.object)
      return aliases_.getModRefInfo(access.instruction, other.object);
    const auto* call = dyn_cast<CallBase>(other.instruction);
    if (call != nullptr && isa<CallBase>(access.instruction))
      return aliases_.getModRefInfo(access.instruction, call);
    return (access.instruction->mayWriteToMemory() ? ModRefInfo::Mod : ModRefInfo::NoModRef) |
           (access.instruction->mayReadFromMemory() ? ModRefInfo::Ref : ModRefInfo::NoModRef);
  }

  /// Whether the sink may follow the source in a later iteration of the same invocation.
  bool mayBeCarried(const Access& source, const Access& sink) {
    if (!source.object || !sink.object) return true;
    if (aliases_.alias(*source.object, *sink.object) == AliasResult::NoAlias) return false;
    const auto dependence = dependences_.depends(source.instruction, sink.instruction, true);
    if (dependence == nullptr) return !sink.inLoop;
    const unsigned level = loop_.getLoopDepth();
    if (dependence->isConfused() || dependence->getLevels() < level) return true;
    for (unsigned outer = 1; outer < level; ++outer)
      if ((dependence->getDirection(outer) & llvm::Dependence::DVEntry::EQ) == 0) return false;
    return (dependence->getDirection(level) & llvm::Dependence::DVEntry::LT) != 0;
  }

  void addEdges(const Access& source, const Access& sink) {
    if (!source.instruction->mayWriteToMemory() && !sink.instruction->mayWriteToMemory()) return;
    if (!mayBeCarried(source, sink)) return;
    const ModRefInfo first = effectOn(source, sink);
    const ModRefInfo second = effectOn(sink, source);
    const auto does = [](ModRefInfo effect, bool writes) {
      return writes ? isModSet(effect) : isRefSet(effect);
    };
    for (const auto& [sourceWrites, sinkWrites] :
         {std::pair(true, false), std::pair(false, true), std::pair(true, true)})
      if (does(first, sourceWrites) && does(second, sinkWrites))
        edges_.insert({source.node, sink.node, kindBetween(sourceWrites, sinkWrites)});
  }

  Loop& loop_;
  BatchAAResults aliases_;
  DependenceInfo& dependences_;
  std::vector<Access> accesses_;
  std::map<const DIFile*, std::string> paths_;
  std::set<DdgEdge> edges_;
};

} // namespace

Ddg compileTimeEdges(Loop& loop, ArrayRef<BasicBlock*> exits, FunctionAnalysisManager& analyses) {
  EdgeFinder finder(loop, *loop.getHeader()->getParent(), analyses);
  for (BasicBlock* block : loop.blocks()) finder.addBlock(*block);
  for (BasicBlock* block : exits) finder.addBlock(*block);
  return finder.run();
}

} // namespace dp
