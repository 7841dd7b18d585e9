#include "instrument/library_calls.h"

#include "model/channel.h"
#include "model/files.h"
#include "static/debug_info.h"
#include "static/formats.h"

#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

namespace {

/// Hidden state stands at addresses in the page of null, which the program cannot use.
constexpr std::uint64_t kStateCells = 509;

bool usesResult(const Operand& operand) {
  return operand.kind == Operand::Kind::Result || operand.kind == Operand::Kind::Searched;
}

bool comesAfter(const Effect& effect) {
  using enum Effect::Kind;
  return is_contained({Write, Allocate, Reallocate}, effect.kind) || usesResult(effect.subject) ||
         any_of(effect.factors, usesResult);
}

} // namespace

LibraryCall::LibraryCall(CallBase& call, const Effects& effects, SiteMaker& sites)
    : call_(call), sites_(sites), ir_(&call), name_(displayName(call.getCalledOperand()->getName())) {
  if (StringRef(name_).starts_with("__isoc99_")) name_.erase(0, std::strlen("__isoc99_"));
  for (const Effect& effect : effects) {
    if (effect.kind != Effect::Kind::Print && effect.kind != Effect::Kind::Scan)
      effects_.push_back(effect);
    else if (const std::optional<Effects> expanded = effectsOfFormat(effect, call))
      append_range(effects_, *expanded);
    else
      formatUnknown_ = true;
  }
}

bool LibraryCall::interrupts() const {
  return !effects_.empty() || call_.mayThrow() || call_.doesNotReturn();
}

void LibraryCall::addBefore(EventPath& path) {
  if (formatUnknown_) addObstacle(ObstacleKind::UnknownCall, path);
  for (const Effect& effect : effects_)
    if (!comesAfter(effect)) add(effect, path);
}

void LibraryCall::addAfter(EventPath& path, Instruction& next) {
  ir_.SetInsertPoint(next.getParent(), next.getIterator());
  ir_.SetCurrentDebugLocation(call_.getDebugLoc());
  for (const Effect& effect : make_filter_range(effects_, comesAfter)) add(effect, path);
}

void LibraryCall::add(const Effect& effect, EventPath& path) {
  using enum Effect::Kind;
  if (effect.kind == State) return addState(effect.subject, path);
  if (effect.kind == Leave) return addObstacle(ObstacleKind::LeftAbruptly, path);
  if (effect.kind == Callback) return path.add(StepKind::Call, callFacts(effect, {}));

  Value* address = valueOf(effect.subject, true);
  if (!sites_.needsEvents(*address) || (isa<ConstantPointerNull>(address) && effect.kind != Reallocate))
    return;
  if (effect.afterMatches > 0)
    address = ir_.CreateSelect(
        ir_.CreateICmpSGE(&call_, ConstantInt::get(call_.getType(), effect.afterMatches)), address,
        ConstantPointerNull::get(ir_.getPtrTy()));
  const std::string unseen = name_ + " of a block from uninstrumented code";
  if (effect.kind == Free) return path.add(StepKind::Free, callFacts(effect, unseen), *address);

  Value& extent = *extentOf(effect, *address);
  if (effect.kind == Allocate)
    path.addRange(StepKind::Allocate, kNone, *address, extent);
  else if (effect.kind == Reallocate)
    path.addRange(StepKind::Reallocate, callFacts(effect, unseen), *address, extent, &call_);
  else
    path.addRange(effect.kind == Write ? StepKind::WriteRange : StepKind::ReadRange, siteOf(effect),
                  *address, extent);
}

void LibraryCall::addState(const Operand& state, EventPath& path) {
  addObstacle(ObstacleKind::HiddenState, path);
  Value* address = nullptr;
  Index site = kNone;
  if (state.kind != Operand::Kind::Name) {
    address = valueOf(state, true);
    site = siteOf({.subject = state});
  } else {
    const std::uint64_t cell = 1 + contentHash(state.name) % kStateCells;
    const bool isStream = is_contained({"stdin", "stdout", "stderr"}, state.name);
    address = isStream ? ir_.CreateLoad(ir_.getPtrTy(), call_.getModule()->getOrInsertGlobal(
                                                            state.name, ir_.getPtrTy()))
                       : ir_.CreateIntToPtr(ir_.getInt64(cell * sizeof(channel::Word)), ir_.getPtrTy());
    site = sites_.site(call_, {.variable = isStream ? state.name : state.name + " (hidden state)"});
  }
  for (const bool writes : {false, true})
    path.addAccess(writes, site, *address, *ir_.getInt64(1), call_.getDataLayout());
}

void LibraryCall::addObstacle(ObstacleKind kind, EventPath& path) {
  path.add(StepKind::Obstacle, sites_.obstacle(kind, name_, call_));
}

Index LibraryCall::callFacts(const Effect& effect, std::string unseen) {
  return sites_.call({siteOf(effect), unseen.empty() ? kNone
                                                     : sites_.obstacle(ObstacleKind::UnknownCall,
                                                                       std::move(unseen), call_)});
}

Index LibraryCall::siteOf(const Effect& effect) {
  if (effect.subject.kind == Operand::Kind::Argument && effect.subject.loads == 0)
    return sites_.site(call_.getArgOperandUse(effect.subject.number));
  Spelling spelling{.variable = name_ + "()", .indirect = true};
  return sites_.site(call_, spelling);
}

Value* LibraryCall::valueOf(const Operand& operand, bool isPointer) {
  if (operand.kind == Operand::Kind::Number) return ir_.getInt64(operand.number);
  Value* value = operand.kind == Operand::Kind::Result ? &call_ : call_.getArgOperand(operand.number);
  for (unsigned left = operand.loads; left > 0; --left)
    value = ir_.CreateLoad(isPointer || left > 1 ? static_cast<Type*>(ir_.getPtrTy()) : ir_.getInt64Ty(),
                           value);
  if (isPointer) return value;
  value = ir_.CreateSExtOrTrunc(value, ir_.getInt64Ty());
  // A negative result reports a failure.
  return operand.kind == Operand::Kind::Result
             ? ir_.CreateBinaryIntrinsic(Intrinsic::smax, value, ir_.getInt64(0))
             : value;
}

Value* LibraryCall::productOf(const std::vector<Operand>& factors) {
  if (factors.empty()) return ir_.getInt64(SIZE_MAX);
  Value* product = valueOf(factors.front(), false);
  for (const Operand& factor : drop_begin(factors))
    product = ir_.CreateMul(product, valueOf(factor, false));
  return product;
}

Value* LibraryCall::extentOf(const Effect& effect, Value& address) {
  const auto measure = [&](StringRef symbol, ArrayRef<Value*> arguments) {
    const auto types = to_vector(map_range(arguments, [](Value* value) { return value->getType(); }));
    return ir_.CreateCall(call_.getModule()->getOrInsertFunction(
                              symbol, FunctionType::get(ir_.getInt64Ty(), types, false)),
                          arguments);
  };
  switch (effect.factors.front().kind) {
  case Operand::Kind::String:
    return measure(DP_RUNTIME_SYMBOL("string_bytes"), {&address, productOf(effect.limit)});
  case Operand::Kind::Compared:
    return measure(DP_RUNTIME_SYMBOL("compared_bytes"),
                   {call_.getArgOperand(0), call_.getArgOperand(1), productOf(effect.limit)});
  case Operand::Kind::Searched: return measure(DP_RUNTIME_SYMBOL("searched_bytes"), {&address, &call_});
  case Operand::Kind::Numeral: return measure(DP_RUNTIME_SYMBOL("number_bytes"), {&address});
  default: return productOf(effect.factors);
  }
}

void redirectSignalCalls(Module& module) {
  for (const StringRef name : {"sigaction", "signal", "__sysv_signal"})
    if (Function* function = module.getFunction(name); function != nullptr && function->isDeclaration())
      function->setName(DP_RUNTIME_SYMBOL("") + name);
}

} // namespace dp
