#include "instrument/library_calls.h"

#include "model/channel.h"
#include "model/files.h"
#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/errno_reads.h"
#include "static/formats.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

namespace {

/// Hidden state stands at addresses in the page of null, which the program cannot use.
constexpr std::uint64_t kStateCells = 509;

/// The most `%s` conversions that are followed into a `va_list`.
constexpr unsigned kMaxListedStrings = 4;

/// In libstdc++'s `basic_ios`: the width, flags and error state, and the pointer to the buffer.
constexpr std::uint64_t kIosStateOffset = 8;
constexpr std::uint64_t kIosStateBytes = 28;
constexpr std::uint64_t kIosBufferOffset = 232;
/// The part of a `basic_streambuf` that holds its positions.
constexpr std::uint64_t kStreamBufferBytes = 56;

bool isResult(const Operand& operand) { return operand.kind == Operand::Kind::Result; }

bool comesAfter(const Effect& effect) {
  using enum Effect::Kind;
  return is_contained({Write, Allocate, Reallocate}, effect.kind) ||
         (effect.guard && isResult(effect.guard->tested)) ||
         effect.measure == Effect::Measure::Searched || isResult(effect.subject) ||
         (effect.measured && isResult(*effect.measured)) || any_of(effect.factors, isResult) ||
         any_of(effect.limit, isResult);
}

/// The function's name as the source spells it.
std::string sourceName(StringRef symbol) {
  if (symbol.starts_with("_ZSt16__ostream_insert") || symbol.starts_with("_ZNSo9_M_insert"))
    return "std::ostream::operator<<";
  if (symbol.starts_with("_ZNSi10_M_extract") || symbol.starts_with("_ZSt17__istream_extract"))
    return "std::istream::operator>>";
  if (symbol.consume_back("_chk")) symbol.consume_front("__");
  if (!symbol.consume_front("__isoc99_")) symbol.consume_front("__isoc23_");
  return displayName(symbol);
}

std::optional<std::string> nameBehind(const Value& pointer) {
  const Value* storage = getUnderlyingObject(&pointer);
  // A chain of `<<` passes its stream on from call to call.
  while (const auto* call = dyn_cast<CallBase>(storage)) {
    if (call->arg_empty() || libraryEffects(*call) == nullptr) return std::nullopt;
    storage = getUnderlyingObject(call->getArgOperand(0));
  }
  if (!isa<AllocaInst, GlobalVariable>(storage)) return std::nullopt;
  if (const DIVariable* variable = variableOf(*storage)) return variable->getName().str();
  return isa<GlobalVariable>(storage) ? std::optional(displayName(storage->getName()))
                                      : std::nullopt;
}

/// The program may define the function itself, and then it writes events. The optimiser must not
/// carry the stream's cursor over the call on the strength of the name.
void forgetStandardMeaning(CallBase& call, Function& callee) {
  call.addFnAttr(Attribute::NoBuiltin);
  call.removeFnAttr(Attribute::Builtin);
  call.removeFnAttr(Attribute::Memory);
  callee.addFnAttr(Attribute::NoBuiltin);
  callee.removeFnAttr(Attribute::Memory);
}

/// In `if (!fopen(...)) report(errno)`, the value is the failed call's. Pure and reading calls are
/// too hot to watch.
bool isCheckedCall(const CallBase& call) {
  return !isReadingCall(call) && any_of(call.users(), IsaPred<ICmpInst>);
}

bool isMathematical(const FunctionType& type) {
  return type.getReturnType()->isFloatingPointTy() && type.getNumParams() > 0 &&
         all_of(type.params(), [](const Type* each) { return each->isFloatingPointTy(); });
}

} // namespace

LibraryCall::LibraryCall(CallBase& call, const Effects& effects, SiteMaker& sites)
    : call_(call), sites_(sites), ir_(&call) {
  Function& callee = *libraryCallee(call);
  name_ = sourceName(callee.getName());
  for (const Effect& effect : effects) {
    if (mayPrintErrno(effect, call)) effects_.push_back({Effect::Kind::Errno, effect.subject});
    if (effect.kind != Effect::Kind::Print && effect.kind != Effect::Kind::Scan)
      effects_.push_back(effect);
    else if (const std::optional<Effects> expanded = effectsOfFormat(effect, call))
      append_range(effects_, *expanded);
    else
      formatUnknown_ = true;
  }
  // Mathematics is called in the hottest loops, and is not worth an event of its own.
  const bool trusted = effects.empty() && callee.isDeclaration() &&
                       (isStandardFunction(callee) || callee.getName().starts_with("__")) &&
                       !call.mayThrow();
  interrupts_ = !trusted || call.doesNotReturn();
  if (!trusted) forgetStandardMeaning(call, callee);
}

void LibraryCall::addBefore(EventPath& path) {
  if (formatUnknown_) addObstacle(ObstacleKind::UnknownCall, path);
  if (isCheckedCall(call_)) errnoBefore_ = loadErrno(ir_);
  for (Use& argument : call_.args())
    if (const unsigned position = argument.getOperandNo(); call_.isByValArgument(position))
      addStruct(false, argument, call_.getParamByValType(position), path);
  for (const Effect& effect : effects_)
    if (!comesAfter(effect)) add(effect, path);
}

void LibraryCall::addAfter(EventPath& path, Instruction& next) {
  ir_.SetInsertPoint(next.getParent(), next.getIterator());
  ir_.SetCurrentDebugLocation(call_.getDebugLoc());
  if (call_.hasStructRetAttr())
    addStruct(true, call_.getArgOperandUse(0), call_.getParamStructRetType(0), path);
  for (const Effect& effect : make_filter_range(effects_, comesAfter)) add(effect, path);
  trackFileMappings(path);
  if (errnoBefore_ != nullptr)
    path.add(StepKind::SetErrno, kNone, *ir_.CreateICmpNE(errnoBefore_, loadErrno(ir_)));
}

void LibraryCall::trackFileMappings(EventPath& path) {
  SmallVector<Value*> arguments(call_.args());
  if (name_ == "munmap" && arguments.size() == 2)
    askRuntime("forget_mappings", ir_.getVoidTy(), arguments);
  if (!is_contained({"mmap", "mmap64"}, name_) || arguments.size() != 6) return;
  arguments.front() = &call_;
  path.add(
      StepKind::ObstacleToAll,
      sites_.obstacle(ObstacleKind::UnknownCall, "mmap of a file that is mapped already", call_),
      *askRuntime("note_mapping", ir_.getInt8Ty(), arguments));
}

/// With a subject, only if that is a format with `%m`.
void LibraryCall::addErrnoRead(const Operand& format, EventPath& path) {
  Value* reads = format.kind == Operand::Kind::Argument
                     ? askRuntime("prints_errno", ir_.getInt8Ty(), startOf(format))
                     : ir_.getTrue();
  path.add(StepKind::ReadErrno, sites_.obstacle(ObstacleKind::ThreadLocal, "errno", call_), *reads);
  // `snprintf` has no hidden state to keep a loop around it from being parallel.
  if (format.kind == Operand::Kind::Argument)
    addObstacleUnless(ir_.CreateIsNull(reads), ObstacleKind::ThreadLocal, {}, "errno", path);
  else
    path.add(StepKind::Obstacle, sites_.obstacle(ObstacleKind::ThreadLocal, "errno", call_));
}

void LibraryCall::addStruct(bool writes, Use& address, Type* type, EventPath& path) {
  const DataLayout& layout = call_.getDataLayout();
  if (sites_.needsEvents(*address))
    path.addAccess(writes, sites_.site(address), *address,
                   *ir_.getInt64(layout.getTypeStoreSize(type)), layout);
}

void LibraryCall::add(const Effect& effect, EventPath& path) {
  using enum Effect::Kind;
  switch (effect.kind) {
  case State: return addState(effect.subject, path);
  case Stream: return addStream(effect, path);
  case PrintList: return addListedStrings(effect, path);
  case Leave: return addObstacle(ObstacleKind::LeftAbruptly, path);
  case Callback: return addCallback(effect, path);
  case Errno: return addErrnoRead(effect.subject, path);
  case Keep: return;
  default: return addAccess(effect, path);
  }
}

void LibraryCall::addAccess(const Effect& effect, EventPath& path) {
  using enum Effect::Kind;
  Value* address = valueOf(effect.subject, true);
  if (!sites_.needsEvents(*address) ||
      (isa<ConstantPointerNull>(address) && effect.kind != Reallocate))
    return;
  if (effect.guard)
    address =
        ir_.CreateSelect(holds(*effect.guard), address, Constant::getNullValue(ir_.getPtrTy()));
  const std::string unseen = name_ + " of a block from another thread or uninstrumented code";
  if (effect.kind == Free) return path.add(StepKind::Free, callFacts(effect, unseen), *address);

  Value& extent = *extentOf(effect, *address);
  if (effect.kind == Allocate) return path.addRange(StepKind::Allocate, kNone, *address, extent);
  if (effect.kind == Reallocate)
    return path.addRange(StepKind::Reallocate, callFacts(effect, unseen), *address, extent, &call_);
  if (effect.kind != Write) path.addRange(StepKind::ReadRange, siteOf(effect), *address, extent);
  if (effect.kind != Read) path.addRange(StepKind::WriteRange, siteOf(effect), *address, extent);
}

/// A string stream is ordinary memory. Any other leads to a file, or to code that may keep state.
void LibraryCall::addStream(const Effect& effect, EventPath& path) {
  Value* ios = askRuntime("locate_ios", ir_.getPtrTy(), valueOf(effect.subject, true));
  Value* state = ir_.CreatePtrAdd(ios, ir_.getInt64(kIosStateOffset));
  Value* buffer =
      ir_.CreateLoad(ir_.getPtrTy(), ir_.CreatePtrAdd(ios, ir_.getInt64(kIosBufferOffset)));
  for (const StepKind kind : {StepKind::ReadRange, StepKind::WriteRange}) {
    path.addRange(kind, siteOf(effect), *state, *ir_.getInt64(kIosStateBytes));
    path.addRange(kind, siteOf(effect), *buffer, *ir_.getInt64(kStreamBufferBytes));
  }
  addObstacleUnless(ir_.CreateIsNotNull(askRuntime("is_string_stream", ir_.getInt8Ty(), ios)),
                    ObstacleKind::HiddenState, effect, name_, path);
}

void LibraryCall::addListedStrings(const Effect& format, EventPath& path) {
  addAccess({Effect::Kind::Read, format.subject, {}, Effect::Measure::String}, path);
  const Operand list{Operand::Kind::Argument, format.subject.number + 1};
  const auto listed = [&](unsigned index) {
    return askRuntime("listed_string", StructType::get(ir_.getPtrTy(), ir_.getInt64Ty()),
                      {startOf(format.subject), startOf(list), ir_.getInt64(index)});
  };
  for (unsigned index = 0; index < kMaxListedStrings; ++index) {
    Value* text = listed(index);
    path.addRange(StepKind::ReadRange, siteOf({}), *ir_.CreateExtractValue(text, 0),
                  *ir_.CreateExtractValue(text, 1));
  }
  addObstacleUnless(ir_.CreateIsNull(ir_.CreateExtractValue(listed(kMaxListedStrings), 0)),
                    ObstacleKind::UnknownCall, format, name_, path);
}

void LibraryCall::addCallback(const Effect& effect, EventPath& path) {
  if (effect.subject.kind != Operand::Kind::Argument)
    return path.add(StepKind::Call, callFacts(effect, {}));
  Value* answer = askRuntime("is_instrumented", ir_.getInt8Ty(), valueOf(effect.subject, true));
  addObstacleUnless(ir_.CreateIsNotNull(answer), ObstacleKind::UnknownCall, {},
                    "the function passed to " + name_, path);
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
    address = isStream
                  ? ir_.CreateLoad(ir_.getPtrTy(),
                                   call_.getModule()->getOrInsertGlobal(state.name, ir_.getPtrTy()))
                  : ir_.CreateIntToPtr(ir_.getInt64(cell * sizeof(channel::Word)), ir_.getPtrTy());
    site = sites_.site(call_, {.variable = isStream ? state.name : state.name + " (hidden state)"});
  }
  for (const bool writes : {false, true})
    path.addAccess(writes, site, *address, *ir_.getInt64(1), call_.getDataLayout());
}

void LibraryCall::addObstacle(ObstacleKind kind, EventPath& path) {
  path.add(StepKind::Obstacle, sites_.obstacle(kind, name_, call_));
}

/// An indirect call is the one step whose obstacle depends on a word of the event.
void LibraryCall::addObstacleUnless(Value* excused, ObstacleKind kind, const Effect& effect,
                                    std::string subject, EventPath& path) {
  path.add(StepKind::IndirectCall,
           sites_.call({siteOf(effect), sites_.obstacle(kind, std::move(subject), call_)}),
           *ir_.CreateSelect(excused, ir_.getInt64(channel::kFunctionMark), ir_.getInt64(0)));
}

Index LibraryCall::callFacts(const Effect& effect, std::string unseen) {
  return sites_.call({siteOf(effect), unseen.empty() ? kNone
                                                     : sites_.obstacle(ObstacleKind::UnknownCall,
                                                                       std::move(unseen), call_)});
}

Index LibraryCall::siteOf(const Effect& effect) {
  const Operand& subject = effect.subject;
  if (subject.kind == Operand::Kind::Global) return sites_.site(call_, {.variable = subject.name});
  if (subject.kind != Operand::Kind::Argument)
    return sites_.site(call_, {.variable = name_ + "()", .indirect = true});
  const Use& argument = call_.getArgOperandUse(operandOf(call_, subject.number));
  if (subject.isDirect() && effect.kind != Effect::Kind::Stream) return sites_.site(argument);
  // What lies behind the argument goes by its name, but is no part of the variable.
  return sites_.site(call_,
                     {.variable = nameBehind(*argument).value_or(name_ + "()"), .indirect = true});
}

Value* LibraryCall::startOf(const Operand& operand) {
  switch (operand.kind) {
  case Operand::Kind::Result: return &call_;
  case Operand::Kind::Argument: return call_.getArgOperand(operandOf(call_, operand.number));
  case Operand::Kind::Global:
    if (Value* global = call_.getModule()->getGlobalVariable(operand.name)) return global;
    return Constant::getNullValue(ir_.getPtrTy());
  default: return ir_.getInt64(operand.number);
  }
}

Value* LibraryCall::valueOf(const Operand& operand, bool isPointer) {
  Value* value = startOf(operand);
  if (const Type* type = value->getType(); type->isIntegerTy())
    value = ir_.CreateIntCast(value, ir_.getInt64Ty(), /*isSigned=*/!type->isIntegerTy(1));
  for (const Operand::Step& step : operand.steps) {
    if (!isPointer && &step == &operand.steps.back() && step.kind == Operand::Step::Kind::Add)
      value = ir_.CreateBitOrPointerCast(value, ir_.getInt64Ty());
    if (step.kind == Operand::Step::Kind::Locate)
      value = askRuntime("locate_" + step.locator, ir_.getPtrTy(), value);
    else if (step.kind == Operand::Step::Kind::Load)
      value = askRuntime("load", ir_.getPtrTy(), value);
    else if (value->getType()->isIntegerTy())
      value = ir_.CreateAdd(value, ir_.getInt64(step.amount));
    else // Null stays null, since it stands for no access.
      value = ir_.CreateSelect(ir_.CreateIsNull(value), value,
                               ir_.CreatePtrAdd(value, ir_.getInt64(step.amount)));
  }
  return isPointer ? value : ir_.CreateBitOrPointerCast(value, ir_.getInt64Ty());
}

Value* LibraryCall::holds(const Guard& guard) {
  return ir_.CreateICmp(guard.kind == Guard::Kind::Equal     ? CmpInst::ICMP_EQ
                        : guard.kind == Guard::Kind::Unequal ? CmpInst::ICMP_NE
                                                             : CmpInst::ICMP_SGE,
                        valueOf(guard.tested, false), ir_.getInt64(guard.number));
}

Value* LibraryCall::productOf(const std::vector<Operand>& factors) {
  if (factors.empty()) return ir_.getInt64(SIZE_MAX);
  Value* product = valueOf(factors.front(), false);
  for (const Operand& factor : drop_begin(factors))
    product = ir_.CreateMul(product, valueOf(factor, false));
  return product;
}

Value* LibraryCall::extentOf(const Effect& effect, Value& address) {
  using enum Effect::Measure;
  Type* word = ir_.getInt64Ty();
  Value* text = effect.measured ? valueOf(*effect.measured, true) : &address;
  Value* limit = productOf(effect.limit);
  switch (effect.measure) {
  case String: return askRuntime("string_bytes", word, {text, limit});
  case Wide: return askRuntime("wide_bytes", word, {text, limit});
  case Compared:
    return askRuntime(
        "compared_bytes", word,
        {startOf({Operand::Kind::Argument, 0}), startOf({Operand::Kind::Argument, 1}), limit});
  case Searched: return askRuntime("searched_bytes", word, {text, &call_, limit});
  case Numeral: return askRuntime("number_bytes", word, text);
  case Mpi: return messageBytes(effect.message, address);
  case None: break;
  }
  // A negative count reports a failure.
  Value* bytes =
      ir_.CreateBinaryIntrinsic(Intrinsic::smax, productOf(effect.factors), ir_.getInt64(0));
  return ir_.CreateBinaryIntrinsic(Intrinsic::umin, bytes, limit);
}

Value* LibraryCall::messageBytes(const std::vector<Operand>& message, Value& buffer) {
  // Weak, since the stubs that stand in for MPI in a serial build lack them.
  const auto query = [&](StringRef name) -> Value* {
    Module& module = *call_.getModule();
    if (Function* declared = module.getFunction(name)) return declared;
    return Function::Create(FunctionType::get(ir_.getInt32Ty(), true),
                            GlobalValue::ExternalWeakLinkage, name, module);
  };
  const auto part = [&](std::size_t index) {
    return index < message.size() ? valueOf(message[index], false) : ir_.getInt64(-1);
  };
  Value* items = part(0);
  if (message.size() > 2)
    items = ir_.CreateMul(
        items, askRuntime("mpi_shares", ir_.getInt64Ty(),
                          {part(2), part(3), query("PMPI_Comm_size"), query("PMPI_Comm_rank")}));
  return askRuntime(
      "mpi_bytes", ir_.getInt64Ty(),
      {&buffer, items, part(1), query("PMPI_Type_get_extent"), query("PMPI_Type_get_true_extent")});
}

Value* LibraryCall::askRuntime(StringRef name, Type* answer, ArrayRef<Value*> arguments) {
  const auto types = to_vector(map_range(arguments, [](Value* value) { return value->getType(); }));
  return ir_.CreateCall(
      call_.getModule()->getOrInsertFunction((DP_RUNTIME_SYMBOL("") + name).str(),
                                             FunctionType::get(answer, types, false)),
      arguments);
}

Value* loadErrno(IRBuilder<>& ir) {
  CallInst* address = ir.CreateCall(
      ir.GetInsertBlock()->getModule()->getOrInsertFunction("__errno_location", ir.getPtrTy()));
  address->setDoesNotAccessMemory();
  for (const auto attribute : {Attribute::NoUnwind, Attribute::WillReturn})
    address->addFnAttr(attribute);
  return ir.CreateLoad(ir.getInt32Ty(), address);
}

void addErrnoSteps(const Instruction& instruction, const FunctionAnalysis& analysis,
                   SiteMaker& sites, EventPath& path) {
  Value& always = *ConstantInt::getTrue(instruction.getContext());
  if (assignsErrno(instruction)) path.add(StepKind::SetErrno, kNone, always);
  if (!readsErrno(instruction)) return;
  const Index obstacle = sites.obstacle(ObstacleKind::ThreadLocal, "errno", instruction);
  path.add(StepKind::ReadErrno, obstacle, always);
  if (analysis.roles.lookup(&instruction).readsOldErrno) path.add(StepKind::Obstacle, obstacle);
}

Value* markOfMathematics(CallBase& call) {
  if (!isMathematical(*call.getFunctionType())) return nullptr;
  IRBuilder<> ir(&call);
  return ir.CreateCall(call.getModule()->getOrInsertFunction(DP_RUNTIME_SYMBOL("mark_of"),
                                                             ir.getInt64Ty(), ir.getPtrTy()),
                       call.getCalledOperand());
}

void notePureFunctions(Instruction& before) {
  Module& module = *before.getModule();
  IRBuilder<> ir(&before);
  for (Function& function : module)
    if (isMathematical(*function.getFunctionType()) && function.hasAddressTaken() &&
        isPureLibraryFunction(function))
      ir.CreateCall(
          module.getOrInsertFunction(DP_RUNTIME_SYMBOL("note_pure"), ir.getVoidTy(), ir.getPtrTy()),
          &function);
}

void redirectSignalCalls(Module& module) {
  for (const StringRef name : {"sigaction", "signal", "__sysv_signal"})
    if (Function* function = module.getFunction(name);
        function != nullptr && function->isDeclaration())
      function->setName(DP_RUNTIME_SYMBOL("") + name);
}

void hideStringMembers(Module& module) {
  for (Function& function : module)
    if (function.hasLinkOnceODRLinkage() &&
        (function.getName().starts_with("_ZNSt7__cxx1112basic_string") ||
         function.getName().starts_with("_ZNKSt7__cxx1112basic_string")))
      function.setVisibility(GlobalValue::HiddenVisibility);
}

} // namespace dp
