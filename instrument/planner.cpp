// An event stands for a path through the code, and is written where that path ends: before a call
// or a return, round a loop, or once it has grown long. So an iteration without calls usually costs
// one event, branches included.
#include "instrument/planner.h"

#include "instrument/library_calls.h"
#include "model/channel.h"
#include "model/files.h"
#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/llvm_versions.h"
#include "static/module_analysis.h"
#include "static/repeated_reads.h"
#include "static/spellings.h"
#include "static/variables.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

namespace {

constexpr unsigned kMaxPathsJoined = 8;

Value& bytesOf(Type* type, const Instruction& at) {
  return *ConstantInt::get(Type::getInt64Ty(at.getContext()),
                           at.getDataLayout().getTypeStoreSize(type));
}

bool returnsTwice(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && call->hasFnAttr(Attribute::ReturnsTwice);
}

/// Intrinsics that LLVM takes to touch memory, but through which no value passes.
bool isInert(const IntrinsicInst& intrinsic) {
  return intrinsic.isAssumeLikeIntrinsic() || isPureCall(intrinsic) ||
         is_contained({Intrinsic::stacksave, Intrinsic::stackrestore, Intrinsic::prefetch,
                       Intrinsic::vastart, Intrinsic::vaend, Intrinsic::vacopy, Intrinsic::trap,
                       Intrinsic::ubsantrap, Intrinsic::debugtrap, Intrinsic::eh_typeid_for},
                      intrinsic.getIntrinsicID());
}

/// The callee is certain to announce itself, and has sites of its own.
bool reachesOwnCode(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isDSOLocal() && !callee->isWeakForLinker() &&
         canInstrument(*callee) && !isLibraryCode(*callee);
}

bool isUnmarked(const AllocaInst& local) {
  return local.isStaticAlloca() && !hasLifetimeMarkers(local);
}

class FunctionPlanner {
public:
  FunctionPlanner(FunctionAnalysis& analysis, FactsBuilder& builder,
                  std::vector<EventFacts>& events, std::vector<PlannedEvent>& plan)
      : analysis_(analysis), nest_(analysis.nest), builder_(builder), sites_(analysis, builder),
        events_(events), plan_(plan) {}

  void describe(ArrayRef<BasicBlock*> blocks) {
    followsStatements_ = false;
    const SourceLoop* loop = nest_.innermost(blocks.front());
    if (loop->header() == blocks.front()) {
      path_.countInstruction();
      // Their lives begin with each iteration.
      for (const auto& [local, scope] : analysis_.locals)
        if (scope == loop && isUnmarked(*local))
          path_.add(StepKind::Birth, builder_.objectOf(*local));
    }
    for (BasicBlock* block : blocks)
      for (Instruction& instruction : *block) visit(instruction);
    flush(*blocks.back()->getTerminator());
  }

  void run() {
    Function& function = analysis_.function;
    // Measuring code is added on the way, and is no part of the program.
    std::vector<std::pair<BasicBlock*, std::vector<Instruction*>>> blocks;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
      if (!analysis_.unprofiled.contains(block))
        append_range(blocks.emplace_back(block, 0).second, make_pointer_range(*block));
    for (const auto& [block, instructions] : blocks) order_.try_emplace(block, order_.size());
    if (any_of(instructions(function), [](const Instruction& instruction) {
          return instruction.isEHPad() || returnsTwice(instruction);
        }))
      frameToken_ = new AllocaInst(Type::getInt8Ty(function.getContext()), 0, "dp.frame",
                                   function.getEntryBlock().begin());
    for (const auto& [local, scope] : analysis_.locals)
      if (isUnmarked(*local)) unmarked_[scope].push_back(local);

    for (const auto& [block, instructions] : blocks) {
      const auto paths = std::move(inherited_[block]);
      const BasicBlock* only = block->getUniquePredecessor();
      path_ = only != nullptr ? paths.lookup(only) : EventPath::join(*block, paths);
      enterBlock(*block);
      for (Instruction* instruction : instructions) visit(*instruction);
      leaveBlock(*block);
    }
  }

private:
  void flush(Instruction& before) { path_.flush(before, events_, plan_); }

  void enterBlock(BasicBlock& block) {
    const SourceLoop* loop = nest_.innermost(&block);
    Instruction& first = *block.getFirstInsertionPt();
    if (block.isEntryBlock()) enterFunction();
    if (block.isEHPad()) path_.add(StepKind::Resume, analysis_.id, *frameToken_);

    const BasicBlock* only = block.getUniquePredecessor();
    const SourceLoop* left = only != nullptr ? nest_.innermost(only) : nullptr;
    if (left != nullptr && left->finish() == &block) path_.add(StepKind::Finish, left->id);
    if (block.isEHPad() || any_of(predecessors(&block), [&](const BasicBlock* from) {
          return from->getSingleSuccessor() == nullptr && leavesLoop(*from, block);
        }))
      path_.add(StepKind::Leave, depthOf(loop));

    if (loop == nullptr || loop->header() != &block) return;
    path_.add(StepKind::Iterate, loop->id);
    path_.countInstruction();
    addUnmarked(StepKind::Birth, loop, first);
  }

  void enterFunction() {
    Function& function = analysis_.function;
    if (frameToken_ != nullptr)
      path_.add(StepKind::Enter, analysis_.id, *frameToken_);
    else
      path_.add(StepKind::Enter, analysis_.id);
    addUnmarked(StepKind::Birth, nullptr, *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  }

  /// The lives that no marker shows: they fill an iteration of their scope, or the whole call.
  void addUnmarked(StepKind kind, const SourceLoop* scope, Instruction& at) {
    for (AllocaInst* local : unmarked_.lookup(scope)) addLife(kind, *local, at);
    if (scope != nullptr) return;
    for (Argument& parameter : analysis_.function.args())
      if (parameter.hasByValAttr())
        path_.addRange(kind, builder_.objectOf(parameter), parameter,
                       bytesOf(parameter.getParamByValType(), at));
  }

  void addLife(StepKind kind, AllocaInst& local, Instruction& at) {
    if (!analysis_.locals.contains(&local)) return;
    IRBuilder<> ir(&at);
    Value* bytes =
        ir.CreateMul(ir.CreateZExtOrTrunc(local.getArraySize(), ir.getInt64Ty()),
                     ir.getInt64(at.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
    path_.addRange(kind, builder_.objectOf(local), local, *bytes);
    if (path_.isFull()) flush(at);
  }

  [[nodiscard]] bool leavesLoop(const BasicBlock& from, const BasicBlock& to) const {
    const SourceLoop* loop = nest_.innermost(&from);
    return loop != nullptr && !nest_.contains(*loop, &to);
  }

  void leaveBlock(BasicBlock& block) {
    Instruction& jump = *block.getTerminator();
    if (isa<InvokeInst>(jump)) return; // Its path has been handed on.
    if (const BasicBlock* next = block.getSingleSuccessor(); next && leavesLoop(block, *next)) {
      path_.add(StepKind::Leave,
                depthOf(commonLoop(nest_.innermost(&block), nest_.innermost(next))));
    }
    const unsigned ways = jump.getNumSuccessors();
    const bool isShort = path_.isShort(ways);
    const bool handsOn = ways > 0 && all_of(successors(&block), [&](const BasicBlock* next) {
                           if (analysis_.unprofiled.contains(next)) return false;
                           return next->getUniquePredecessor() == &block
                                      ? ways == 1 || isShort
                                      : isShort && takesPaths(*next);
                         });
    if (!handsOn) return flush(jump);
    for (const BasicBlock* next : successors(&block)) inherited_[next][&block] = path_;
  }

  /// Whether a join is planned after all that leads to it, and has few routes.
  [[nodiscard]] bool takesPaths(const BasicBlock& block) const {
    return !block.hasNPredecessorsOrMore(kMaxPathsJoined + 1) &&
           all_of(predecessors(&block), [&](const BasicBlock* from) {
             return isa<BranchInst, SwitchInst>(from->getTerminator()) && order_.contains(from) &&
                    order_.lookup(from) < order_.lookup(&block);
           });
  }

  void visit(Instruction& instruction) {
    if (isa<PHINode>(instruction) || instruction.isEHPad()) return;
    if (path_.isFull()) flush(instruction);
    if (isMarker(instruction)) return visitMarker(instruction);
    if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
      if (!local->isStaticAlloca()) addLife(StepKind::Birth, *local, *local->getNextNode());
      return;
    }
    if (instruction.isLifetimeStartOrEnd()) {
      const bool starts =
          cast<IntrinsicInst>(instruction).getIntrinsicID() == Intrinsic::lifetime_start;
      if (auto* local = dyn_cast<AllocaInst>(subjectOfLifetime(instruction)))
        addLife(starts ? StepKind::Birth : StepKind::Death, *local, instruction);
      return;
    }
    const auto* branch = dyn_cast<BranchInst>(&instruction);
    if (isa<UnreachableInst>(instruction) || (branch != nullptr && branch->isUnconditional()))
      return;

    coverLine(instruction);
    addErrnoSteps(instruction, analysis_, sites_, path_);
    if (auto* call = dyn_cast<CallBase>(&instruction)) return visitCall(*call);
    if (isa<ReturnInst, ResumeInst>(instruction)) {
      if (instruction.getParent()->getTerminatingMustTailCall() == nullptr) addReturn(instruction);
      return;
    }
    if (!addressOperands(instruction).empty() &&
        !repeatsCondition(instruction, analysis_, builder_))
      visitAccess(instruction);
    path_.countInstruction();
  }

  void addReturn(Instruction& at) {
    path_.countInstruction();
    if (nest_.innermost(at.getParent()) != nullptr) path_.add(StepKind::Leave, 0);
    addUnmarked(StepKind::Death, nullptr, at);
    path_.add(StepKind::Return, kNone);
  }

  void coverLine(const Instruction& instruction) {
    const SourceLoop* loop = nest_.innermost(instruction.getParent());
    const DILocation* at = ownLocation(instruction);
    if (loop == nullptr || at == nullptr) return;
    const LoopFacts& facts = builder_.facts.loops[loop->id];
    const Place place = builder_.placeOf(at);
    // The line of a closing brace holds only the compiler's clean-up.
    const bool cleanUp = instruction.getParent()->getName().contains("cleanup") ||
                         instruction.getParent()->isEHPad();
    if (!cleanUp && place.file == facts.place.file && place.line >= facts.place.line &&
        place.line <= facts.lastLine)
      path_.coverLine(builder_.add(LineFacts{loop->id, place.line}));
  }

  void visitMarker(Instruction& marker) {
    // An assignment of a constant leaves no other trace.
    if (cast<CallInst>(marker).arg_size() > 0 && isa<Constant>(marker.getOperand(0)))
      coverLine(marker);
    if (const auto start = analysis_.statementStarts.find(&marker);
        start != analysis_.statementStarts.end() && followsStatements_)
      path_.addStatement(start->second);
    const auto found = analysis_.tracked.find(&marker);
    if (found == analysis_.tracked.end()) return;
    const TrackedAccess& access = found->second;
    const std::string& name = builder_.facts.objects[access.object].name;
    path_.addRegisterAccess(sites_.site(marker, {.variable = name, .object = access.object}),
                            access);
    path_.countInstruction();
  }

  void addAccess(bool writes, Use& address, Value& extent) {
    if (sites_.needsEvents(*address))
      path_.addAccess(writes, sites_.site(address), *address, extent,
                      analysis_.function.getDataLayout());
  }

  void addObstacle(ObstacleKind kind, std::string subject, const Instruction& instruction) {
    path_.add(StepKind::Obstacle, sites_.obstacle(kind, std::move(subject), instruction));
  }

  void visitAccess(Instruction& access) {
    Use& address = *addressOperands(access).front();
    // The guard of a local static settles once, and is no way for threads to talk.
    if ((access.isAtomic() || access.isVolatile()) && !address->getName().starts_with("_ZGV")) {
      const Spelling* spelling = builder_.spellingOf(address);
      addObstacle(ObstacleKind::Synchronises, spelling != nullptr ? spelling->variable : "",
                  access);
    }
    Value& extent = bytesOf(isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access)
                                                             : access.getOperand(1)->getType(),
                            access);
    if (!isa<StoreInst>(access)) addAccess(false, address, extent);
    if (!isa<LoadInst>(access)) addAccess(true, address, extent);
  }

  void visitCall(CallBase& call) {
    Instruction* next = call.getNextNode();
    auto* invoke = dyn_cast<InvokeInst>(&call);
    if (invoke != nullptr) next = &*invoke->getNormalDest()->getFirstInsertionPt();

    std::optional<LibraryCall> library;
    if (const Effects* effects = libraryEffects(call)) library.emplace(call, *effects, sites_);
    bool interrupts = invoke != nullptr;
    if (library) {
      library->addBefore(path_);
      interrupts |= library->interrupts() || returnsTwice(call);
    } else if (auto* intrinsic = dyn_cast<IntrinsicInst>(&call)) {
      visitIntrinsic(*intrinsic);
    } else if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
      // Without `volatile` or a memory operand, it is a function of its operands.
      if (!StringRef(assembly->getAsmString()).trim().empty() &&
          (assembly->hasSideEffects() || !call.doesNotAccessMemory()))
        addObstacle(ObstacleKind::UnknownCall, "inline assembly", call);
    } else {
      addCall(call);
      interrupts = true;
    }
    path_.countInstruction();
    if (interrupts && !analysis_.library) path_.endAtCall(builder_.placeOf(userLocation(call)));
    if (interrupts) flush(call);

    if (returnsTwice(call)) {
      path_.add(StepKind::Resume, analysis_.id, *frameToken_);
      path_.add(StepKind::Leave, depthOf(nest_.innermost(call.getParent())));
    }
    if (library && !call.doesNotReturn()) library->addAfter(path_, *next);
    if (library) path_.countInstruction();
    if (invoke != nullptr) inherited_[invoke->getNormalDest()][call.getParent()] = std::move(path_);
  }

  void visitIntrinsic(IntrinsicInst& intrinsic) {
    if (auto* fill = dyn_cast<MemIntrinsic>(&intrinsic)) {
      if (isa<MemTransferInst>(fill))
        addAccess(false, fill->getArgOperandUse(1), *fill->getLength());
      addAccess(true, fill->getArgOperandUse(0), *fill->getLength());
    } else if (intrinsic.getIntrinsicID() == Intrinsic::threadlocal_address) {
      if (!cast<GlobalValue>(intrinsic.getArgOperand(0))->getName().starts_with("__tls_guard"))
        addObstacle(ObstacleKind::ThreadLocal, displayName(intrinsic.getArgOperand(0)->getName()),
                    intrinsic);
    } else if (!isInert(intrinsic)) {
      addObstacle(ObstacleKind::UnknownCall, intrinsic.getCalledFunction()->getName().str(),
                  intrinsic);
    }
  }

  void addCall(CallBase& call) {
    const auto pointers = addressOperands(call);
    for (Use* argument : pointers)
      if (call.isByValArgument(argument->getOperandNo()))
        addAccess(false, *argument,
                  bytesOf(call.getParamByValType(argument->getOperandNo()), call));
    if (call.isMustTailCall()) addReturn(call);
    if (reachesOwnCode(call)) return;

    Value* target = call.getCalledOperand();
    const bool direct = isa<GlobalValue>(target);
    const std::string name = direct ? displayName(target->getName()) : "a call through a pointer";
    CallFacts facts{.site = pointers.empty() ? sites_.site(call, {.variable = name + "()"})
                                             : lentSite(*pointers.front()),
                    .symbol = direct ? contentHash(target->getName()) : 0};
    // A function that promises to touch no memory needs no profile.
    if (!call.doesNotAccessMemory())
      facts.obstacle = sites_.obstacle(ObstacleKind::UnknownCall, name, call);
    if (direct) return path_.add(StepKind::Call, sites_.call(facts));
    Value* mark = markOfMathematics(call);
    path_.add(StepKind::IndirectCall, sites_.call(facts),
              mark != nullptr ? *mark : wordBefore(*target, call));
  }

  /// Library code may reach other storage than the argument, so the site names no object.
  Index lentSite(const Use& argument) {
    const Spelling* spelling = analysis_.library ? nullptr : builder_.spellingOf(argument);
    return sites_.site(*cast<Instruction>(argument.getUser()),
                       {.variable = spelling != nullptr ? spelling->variable : ""});
  }

  /// Foreign code may start a page that follows a hole; instrumented code never does.
  static Value& wordBefore(Value& code, Instruction& at) {
    constexpr std::uint64_t kPageMask = 4095;
    IRBuilder<> ir(&at);
    Value* inPage = ir.CreateAnd(ir.CreatePtrToInt(&code, ir.getInt64Ty()), kPageMask);
    Value* back =
        ir.CreateBinaryIntrinsic(Intrinsic::umin, inPage, ir.getInt64(sizeof(channel::Word)));
    return *ir.CreateAlignedLoad(ir.getInt64Ty(), ir.CreatePtrAdd(&code, ir.CreateNeg(back)),
                                 Align(1));
  }

  FunctionAnalysis& analysis_;
  const LoopNest& nest_;
  FactsBuilder& builder_;
  SiteMaker sites_;
  std::vector<EventFacts>& events_;
  std::vector<PlannedEvent>& plan_;
  EventPath path_;
  bool followsStatements_ = true;               ///< Not in a proved nest.
  DenseMap<const BasicBlock*, unsigned> order_; ///< Of the blocks that are profiled.
  /// By block, and then by its predecessor.
  DenseMap<const BasicBlock*, DenseMap<const BasicBlock*, EventPath>> inherited_;
  DenseMap<const SourceLoop*, SmallVector<AllocaInst*>> unmarked_;
  /// Its address tells this frame from others, for exceptions and `longjmp`.
  AllocaInst* frameToken_ = nullptr;
};

} // namespace

void planFunction(FunctionAnalysis& analysis, FactsBuilder& builder,
                  std::vector<PlannedEvent>& plan) {
  FunctionPlanner(analysis, builder, builder.facts.events, plan).run();
}

std::vector<BlockEvent> describeBlocks(FunctionAnalysis& analysis, FactsBuilder& builder,
                                       ArrayRef<BasicBlock*> blocks) {
  std::vector<EventFacts> events;
  std::vector<PlannedEvent> plan;
  FunctionPlanner(analysis, builder, events, plan).describe(blocks);
  std::vector<BlockEvent> parts;
  for (PlannedEvent& part : plan)
    parts.push_back({std::move(events[part.event]), std::move(part.words)});
  if (parts.empty()) parts.emplace_back();
  return parts;
}

void planGlobals(Instruction& before, FactsBuilder& builder, std::vector<PlannedEvent>& plan) {
  EventPath path;
  for (GlobalVariable& global : before.getModule()->globals()) {
    const Index object = builder.objectOf(global);
    if (object == kNone) continue;
    const ObjectFacts& facts = builder.facts.objects[object];
    if (!facts.defined || (facts.symbol.empty() && facts.keptIn.empty() && facts.lentIn.empty()))
      continue;
    // Some builds put objects into a shared library without -fPIC, which only works while they
    // hold no direct reference to a global that is exported.
    if (!global.isImplicitDSOLocal()) global.setDSOLocal(false);
    path.addRange(StepKind::Birth, object, global, bytesOf(global.getValueType(), before));
    if (path.isFull()) path.flush(before, builder.facts.events, plan);
  }
  path.flush(before, builder.facts.events, plan);
}

} // namespace dp
