#include "instrument/focus.h"

#include "model/channel.h"
#include "model/error.h"
#include "model/files.h"
#include "model/loop_place.h"
#include "static/equivalence.h"
#include "static/library_effects.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Process.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dp {

using namespace llvm;

namespace {

/// The notes must be in place before the module's first event.
constexpr int kBeforeRegistration = 0;

/// It is instrumented, and has a copy. So it writes its events only for a caller in the focus.
Function* makeGap(Module& module) {
  IRBuilder<> ir(module.getContext());
  Function* gap = Function::Create(FunctionType::get(ir.getVoidTy(), false),
                                   GlobalValue::InternalLinkage, kOutsideFocus, module);
  gap->setDoesNotThrow();
  ir.SetInsertPoint(BasicBlock::Create(module.getContext(), "", gap));
  ir.CreateRetVoid();
  return gap;
}

Location lineAt(Place place, const ModuleFacts& facts) {
  return {facts.files[place.file].path, place.line};
}

/// `ns::Grid<int>::step[abi:cxx11]` as `ns::Grid::step`.
std::string bareName(StringRef function) {
  const std::size_t symbol = function.contains("::operator") ? function.find("::operator") : 0;
  std::string bare;
  int depth = 0;
  for (const char letter : function.take_front(symbol != 0 ? symbol : function.size())) {
    depth += letter == '<' || letter == '[' ? 1 : 0;
    if (depth == 0) bare += letter;
    depth -= letter == '>' || letter == ']' ? 1 : 0;
  }
  return symbol != 0 ? bare + function.substr(symbol).str() : bare;
}

/// The loops and regions of each function.
std::map<Index, std::vector<Location>> placesByFunction(const ModuleFacts& facts) {
  std::map<Index, std::vector<Location>> places;
  for (const LoopFacts& loop : facts.loops)
    places[loop.function].push_back(lineAt(loop.place, facts));
  for (const RegionFacts& region : facts.regions)
    if (!region.isLoopBody())
      places[region.function].push_back(
          lineAt({region.file, region.statements.front().firstLine}, facts));
  return places;
}

/// An address that is stored needs no following: the analyser gives up on it once a gap has run.
bool reachesUnprofiledCode(const Value& storage, const FunctionAnalysis& analysis,
                           function_ref<bool(const BasicBlock*)> inFocus) {
  SetVector<const Value*> pointers;
  pointers.insert(&storage);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const User* user : pointers[next]->users()) {
      const auto& use = cast<Instruction>(*user);
      if (analysis.unprofiled.contains(use.getParent()) ||
          (!inFocus(use.getParent()) && mayRunProgramCode(use) &&
           (libraryEffects(cast<CallBase>(use)) == nullptr || callsBack(cast<CallBase>(use)))))
        return true;
      if (!isa<LoadInst>(use) && !use.getType()->isVoidTy()) pointers.insert(&use);
    }
  }
  return false;
}

/// Of a function that is profiled in part, the variables whose later reads may go unseen.
DenseSet<Index> exposedLocals(const FunctionAnalysis& analysis, FactsBuilder& builder,
                              function_ref<bool(const BasicBlock*)> inFocus) {
  DenseSet<Index> exposed;
  // The analyser finds these by their frame, and may not see an exception leave the ones above.
  for (const auto& [marker, access] : analysis.tracked) exposed.insert(access.object);
  const auto add = [&](Value& storage) {
    if (const Index object = builder.objectOf(storage);
        object != kNone && reachesUnprofiledCode(storage, analysis, inFocus))
      exposed.insert(object);
  };
  for (const auto& [local, scope] : analysis.locals) add(*local);
  for (Argument& parameter : analysis.function.args())
    if (parameter.hasByValAttr()) add(parameter);
  return exposed;
}

bool liesIn(const BasicBlock* block, ArrayRef<const SourceLoop*> loops, const LoopNest& nest) {
  return any_of(loops, [&](const SourceLoop* loop) { return nest.contains(*loop, block); });
}

} // namespace

Focus::Focus(Module& module, std::vector<std::string> parts)
    : module_(module), gap_(makeGap(module)), copies_(module), note_{.focus = std::move(parts)} {}

std::optional<Focus> Focus::of(Module& module) try {
  std::vector<std::string> parts = parseFocus(sys::Process::GetEnv(kFocusVariable).value_or(""));
  if (parts.empty()) return std::nullopt;
  return Focus(module, std::move(parts));
} catch (const Error& fault) {
  module.getContext().emitError(Twine(kFocusVariable) + ": " + fault.what());
  return std::nullopt;
}

void Focus::narrow(std::deque<FunctionAnalysis>& functions, FactsBuilder& builder) {
  ModuleFacts& facts = builder.facts;
  auto places = placesByFunction(facts);
  std::vector<std::pair<FunctionAnalysis*, Loops>> inPart;
  for (FunctionAnalysis& analysis : functions) {
    Function& function = analysis.function;
    // So the fingerprint tells one focus from another.
    if (&function == gap_)
      for (const std::string& part : note_.focus)
        facts.functions[analysis.id].symbols.push_back(contentHash(part));
    Loops loops = focusedLoops(analysis, facts);
    if (!analysis.library && isFocused(facts.functions[analysis.id].name)) {
      copies_.drop(function);
      entries_.emplace_back(&startOf(function));
      restoreOnReturn(function);
    } else if (!loops.empty() || copies_.of(function) == nullptr) {
      copies_.drop(function);
      inPart.emplace_back(&analysis, std::move(loops));
      continue;
    } else if (places.contains(analysis.id)) {
      IRBuilder<>(&startOf(*copies_.of(function)))
          .CreateCall(makeNoteTaker(module_, {.unprofiled = std::move(places[analysis.id])}));
    }
    profileWhole(function);
    noteVariables(analysis, {}, facts);
  }

  for (const auto& [analysis, loops] : inPart) {
    profileAround(*analysis, loops, facts);
    const auto inFocus = [&](const BasicBlock* at) { return liesIn(at, loops, analysis->nest); };
    noteVariables(*analysis, exposedLocals(*analysis, builder, inFocus), facts);
  }
  copies_.confineAll();
}

bool Focus::isFocused(StringRef function) {
  const std::string bare = "::" + bareName(function);
  const std::size_t before = note_.found.size();
  copy_if(note_.focus, std::back_inserter(note_.found),
          [&](const std::string& part) { return function == part || bare.ends_with("::" + part); });
  return note_.found.size() > before;
}

Focus::Loops Focus::focusedLoops(const FunctionAnalysis& analysis, const ModuleFacts& facts) {
  Loops loops;
  for (const SourceLoop& loop : analysis.nest.loops) {
    const Place place = facts.loops[loop.id].place;
    for (const std::string& part : make_filter_range(note_.focus, namesLoop)) {
      if (!LoopPlace(part).names({facts.files[place.file].path, place.line, place.column}))
        continue;
      note_.found.push_back(part);
      loops.push_back(&loop);
    }
  }
  return loops;
}

void Focus::profileWhole(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (mayRunProgramCode(instruction)) flags_.emplace_back(&instruction, Flag::Set);
}

/// Without focused loops, the function is one that has no copy. It is then profiled throughout,
/// since a caller in the focus needs all of it.
void Focus::profileAround(FunctionAnalysis& analysis, const Loops& focused,
                          const ModuleFacts& facts) {
  for (const SourceLoop& loop : analysis.nest.loops) {
    if (focused.empty() || any_of(focused, [&](const SourceLoop* chosen) {
          return chosen->encloses(&loop) || loop.encloses(chosen);
        }))
      continue;
    analysis.unprofiled.insert(loop.natural->block_begin(), loop.natural->block_end());
    note_.unprofiled.push_back(lineAt(facts.loops[loop.id].place, facts));
  }
  for (const SourceLoop* loop : focused)
    for (BasicBlock* from : predecessors(loop->header()))
      if (!loop->natural->contains(from)) entries_.emplace_back(from->getTerminator());

  for (BasicBlock& block : analysis.function) {
    if (analysis.unprofiled.contains(&block)) {
      copies_.confine(block);
    } else if (liesIn(&block, focused, analysis.nest)) {
      for (Instruction& instruction : block)
        if (mayRunProgramCode(instruction)) flags_.emplace_back(&instruction, Flag::Set);
    } else {
      profileBetween(block, analysis);
    }
  }
  restoreOnReturn(analysis.function);
}

/// The block writes its events, but is outside the focus unless its function's caller is inside.
void Focus::profileBetween(BasicBlock& block, const FunctionAnalysis& analysis) {
  for (Instruction& instruction : block) {
    if (!mayRunProgramCode(instruction)) continue;
    const auto& call = cast<CallBase>(instruction);
    const bool described = libraryEffects(call) != nullptr && !callsBack(call);
    if (!described) addGap(instruction, Flag::AsOnEntry);
    flags_.emplace_back(&instruction, described ? Flag::Set : Flag::AsOnEntry);
  }
  if (any_of(successors(&block),
             [&](const BasicBlock* next) { return analysis.unprofiled.contains(next); }))
    addGap(*block.getTerminator(), Flag::Clear);
}

void Focus::addGap(Instruction& before, Flag flag) {
  flags_.emplace_back(IRBuilder<>(&before).CreateCall(gap_), flag);
}

void Focus::restoreOnReturn(Function& function) {
  for (BasicBlock& block : function)
    if (isa<ReturnInst, ResumeInst>(block.getTerminator()) &&
        block.getTerminatingMustTailCall() == nullptr)
      flags_.emplace_back(block.getTerminator(), Flag::AsOnEntry);
}

void Focus::noteVariables(const FunctionAnalysis& analysis, const DenseSet<Index>& exposed,
                          const ModuleFacts& facts) {
  for (const SourceLoop& each : analysis.nest.loops) {
    const LoopFacts& loop = facts.loops[each.id];
    if (loop.maySetErrno) note_.settingErrno.push_back(lineAt(loop.place, facts));
    for (const CandidateFacts& candidate : loop.candidates) {
      const ObjectFacts& object = facts.objects[candidate.object];
      if (object.storage == Storage::Global || exposed.contains(candidate.object))
        note_.exposed.push_back({lineAt(loop.place, facts), object.name});
    }
  }
}

void Focus::finish(const ModuleFacts& facts) {
  IRBuilder<> ir(module_.getContext());
  DenseMap<const Function*, Value*> onEntry;
  for (const auto& [handle, flag] : flags_) {
    auto* before = cast_or_null<Instruction>(handle);
    if (before == nullptr) continue;
    Value*& entered = onEntry[before->getFunction()];
    if (flag == Flag::AsOnEntry && entered == nullptr) {
      IRBuilder<> start(&before->getFunction()->getEntryBlock().front());
      entered = loadInFocus(start);
    }
    storeInFocus(*before, flag == Flag::AsOnEntry ? entered : ir.getInt8(flag == Flag::Set));
  }
  for (const WeakVH& handle : entries_)
    if (auto* before = cast_or_null<Instruction>(handle))
      IRBuilder<>(before).CreateCall(
          module_.getOrInsertFunction(DP_RUNTIME_SYMBOL("enter_focus"), ir.getVoidTy()));
  copies_.addDispatch();
  note_.module = facts.fingerprint;
  appendToGlobalCtors(module_, makeNoteTaker(module_, note_), kBeforeRegistration);
}

} // namespace dp
