#include "static/errno_reads.h"

#include "static/debug_info.h"
#include "static/equivalence.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dp {

using namespace llvm;

namespace {

bool callsFunction(const Value& value, StringRef name) {
  const auto* call = dyn_cast<CallBase>(&value);
  return call != nullptr && call->getCalledOperand()->getName() == name;
}

bool assignsErrno(const Instruction& instruction) {
  return isa<StoreInst>(instruction) && isErrno(*instruction.getOperand(1));
}

/// Library code that saves and restores it does not count.
bool readsErrno(const Instruction& instruction) {
  return ((isa<LoadInst>(instruction) && isErrno(*instruction.getOperand(0))) ||
          callsFunction(instruction, "perror")) &&
         userLocation(instruction) == instruction.getDebugLoc().get();
}

bool mayChangeErrno(const Instruction& instruction) {
  if (!isa<CallBase>(instruction)) return assignsErrno(instruction);
  return !isa<IntrinsicInst>(instruction) && !isMarker(instruction) &&
         !cast<CallBase>(instruction).onlyReadsMemory();
}

/// In `if (!fopen(...)) report(errno)`, the value is the failed call's.
bool isCheckedCall(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->isDeclaration() && !isPureCall(*call) &&
         !isReadingCall(*call) && any_of(call->users(), IsaPred<ICmpInst>);
}

bool followsAssignment(const Instruction& read, const LoopNest& nest) {
  const SourceLoop* loop = nest.innermost(read.getParent());
  SetVector<const Instruction*> reached;
  reached.insert(&read);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Instruction& instruction = *reached[next];
    const BasicBlock* block = instruction.getParent();
    if (assignsErrno(instruction)) continue;
    if (const Instruction* previous = instruction.getPrevNode())
      reached.insert(previous);
    else if (block->isEntryBlock() || (loop != nullptr && block == loop->header()))
      return false;
    else
      for (const BasicBlock* from : predecessors(block)) reached.insert(from->getTerminator());
  }
  return true;
}

/// Walks back from the reads, through calls and returns, to the loops that their values come from.
class ErrnoTracer {
public:
  explicit ErrnoTracer(FactsBuilder& builder) : builder_(builder) {}

  void addFunction(const FunctionAnalysis& analysis) {
    nests_[&analysis.function] = &analysis.nest;
  }
  void addRead(const Instruction& read) { stepBack(read); }

  void trace() {
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const Instruction& instruction = *reached_[next];
      if (assignsErrno(instruction) || isCheckedCall(instruction)) continue;
      const auto* call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && nests_.contains(call->getCalledFunction()))
        for (const BasicBlock& block : *call->getCalledFunction())
          if (isa<ReturnInst>(block.getTerminator())) reached_.insert(block.getTerminator());
      stepBack(instruction);
    }
  }

private:
  void stepBack(const Instruction& instruction) {
    if (const Instruction* previous = instruction.getPrevNode()) {
      reached_.insert(previous);
      return;
    }
    const BasicBlock* block = instruction.getParent();
    const LoopNest& nest = *nests_.at(block->getParent());
    for (const BasicBlock* from : predecessors(block)) {
      reached_.insert(from->getTerminator());
      for (const SourceLoop* loop = nest.innermost(from);
           loop != nullptr && !nest.contains(*loop, block); loop = loop->parent)
        noteReadAfter(*loop);
    }
    if (!block->isEntryBlock()) return;
    for (const User* user : block->getParent()->users())
      if (const auto* call = dyn_cast<CallBase>(user); call && nests_.contains(call->getFunction()))
        if (entered_.insert(call).second) stepBack(*call);
  }

  void noteReadAfter(const SourceLoop& loop) {
    const auto changes = [](const BasicBlock* block) { return any_of(*block, mayChangeErrno); };
    LoopFacts& facts = builder_.facts.loops[loop.id];
    if (noted_.insert(&loop).second && any_of(loop.natural->blocks(), changes))
      facts.obstacles.push_back({ObstacleKind::ThreadLocal, "errno", facts.place});
  }

  FactsBuilder& builder_;
  DenseMap<const Function*, const LoopNest*> nests_;
  SetVector<const Instruction*> reached_;
  SmallPtrSet<const CallBase*, 8> entered_;
  SmallPtrSet<const SourceLoop*, 8> noted_;
};

} // namespace

bool isErrno(const Value& address) { return callsFunction(address, "__errno_location"); }

void followErrnoReads(std::deque<FunctionAnalysis>& functions, FactsBuilder& builder) {
  auto users = make_filter_range(functions, [](const auto& each) { return !each.library; });
  ErrnoTracer tracer(builder);
  for (const FunctionAnalysis& analysis : users) tracer.addFunction(analysis);
  for (FunctionAnalysis& analysis : users) {
    for (const Instruction& instruction : instructions(analysis.function)) {
      if (!readsErrno(instruction)) continue;
      tracer.addRead(instruction);
      if (isa<LoadInst>(instruction) && !followsAssignment(instruction, analysis.nest))
        analysis.roles[&instruction].readsOldErrno = true;
    }
  }
  tracer.trace();
}

} // namespace dp
