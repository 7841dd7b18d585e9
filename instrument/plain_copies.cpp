#include "instrument/plain_copies.h"

#include "model/channel.h"
#include "static/equivalence.h"
#include "static/errno_reads.h"
#include "static/formats.h"
#include "static/module_analysis.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace dp {

using namespace llvm;

namespace {

using LabelTables = SmallVector<GlobalVariable*>;

/// The constant tables that hold addresses of its labels. Nothing if such an address may outlive a
/// call, since the copy could then jump into the original.
std::optional<LabelTables> labelTablesOf(Function& function) {
  SetVector<Value*> holders;
  for (const BasicBlock& block : function)
    if (block.hasAddressTaken()) holders.insert(BlockAddress::lookup(&block));
  LabelTables tables;
  for (std::size_t next = 0; next < holders.size(); ++next) {
    for (User* user : holders[next]->users()) {
      auto* table = dyn_cast<GlobalVariable>(user);
      const bool stays =
          table != nullptr
              ? table->isConstant() && table->hasLocalLinkage()
              : isa<ConstantArray, IndirectBrInst, PHINode, LoadInst, GetElementPtrInst>(user);
      const auto* instruction = dyn_cast<Instruction>(user);
      if (!stays || (instruction != nullptr ? instruction->getFunction() != &function
                                            : isa<GlobalVariable>(holders[next])))
        return std::nullopt;
      if (holders.insert(user) && table != nullptr) tables.push_back(table);
    }
  }
  return tables;
}

Function* copyOf(Function& original, const LabelTables& tables) {
  ValueToValueMapTy values;
  for (GlobalVariable* table : tables)
    values[table] = new GlobalVariable(*original.getParent(), table->getValueType(), true,
                                       GlobalValue::PrivateLinkage, nullptr, "dp.labels");
  Function* copy = CloneFunction(&original, values);
  for (GlobalVariable* table : tables) {
    auto* twin = cast<GlobalVariable>(values[table]);
    twin->setAlignment(table->getAlign());
    twin->setInitializer(MapValue(table->getInitializer(), values));
  }
  copy->setName(original.getName() + ".plain");
  copy->setLinkage(GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  copy->addFnAttr(kUnprofiledAttribute);
  copy->removeFnAttr(Attribute::Memory);
  return copy;
}

bool hasEffect(const CallBase& call, ArrayRef<Effect::Kind> kinds) {
  const Effects* effects = libraryEffects(call);
  return effects != nullptr &&
         any_of(*effects, [&](const Effect& effect) { return is_contained(kinds, effect.kind); });
}

Value* addressOfInFocus(IRBuilder<>& ir) {
  Module& module = *ir.GetInsertBlock()->getModule();
  auto* flag =
      cast<GlobalVariable>(module.getOrInsertGlobal(DP_RUNTIME_SYMBOL("in_focus"), ir.getInt8Ty()));
  flag->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return ir.CreateThreadLocalAddress(flag);
}

/// Passes on the arguments of the function that `ir` is in, and returns the result.
CallInst* forwardTo(Function& target, IRBuilder<>& ir) {
  CallInst* call = ir.CreateCall(
      &target, to_vector_of<Value*>(make_pointer_range(ir.GetInsertBlock()->getParent()->args())));
  call->setCallingConv(target.getCallingConv());
  call->setAttributes(target.getAttributes().removeFnAttributes(ir.getContext()));
  if (call->getType()->isVoidTy())
    ir.CreateRetVoid();
  else
    ir.CreateRet(call);
  return call;
}

/// If the instruction may read `errno`, the format whose `%m` decides that, or a null pointer.
Value* errnoReader(Instruction& instruction) {
  Value* always = Constant::getNullValue(PointerType::getUnqual(instruction.getContext()));
  if (readsErrno(instruction)) return always;
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Effects* effects = call != nullptr ? libraryEffects(*call) : nullptr;
  if (effects == nullptr) return nullptr;
  if (hasEffect(*call, Effect::Kind::Errno)) return always;
  for (const Effect& effect : *effects)
    if (mayPrintErrno(effect, *call))
      return call->getArgOperand(operandOf(*call, effect.subject.number));
  return nullptr;
}

void reportErrnoRead(Instruction& before, Value* format) {
  constexpr StringLiteral kName = "dp.reads_errno";
  Module& module = *before.getModule();
  IRBuilder<> ir(&before);
  Function* report = module.getFunction(kName);
  if (report == nullptr) {
    report = Function::Create(FunctionType::get(ir.getVoidTy(), ir.getPtrTy(), false),
                              GlobalValue::InternalLinkage, kName, module);
    IRBuilder<> body(BasicBlock::Create(ir.getContext(), "", report));
    Value* reads = body.CreateIsNotNull(
        body.CreateCall(module.getOrInsertFunction(DP_RUNTIME_SYMBOL("reads_errno_of_focus"),
                                                   ir.getInt8Ty(), ir.getPtrTy()),
                        report->getArg(0)));
    body.SetInsertPoint(SplitBlockAndInsertIfThen(reads, body.CreateRetVoid(), false));
    body.CreateCall(makeNoteTaker(module, {.readsErrno = true}));
  }
  ir.CreateCall(report, format);
}

} // namespace

PlainCopies::PlainCopies(Module& module) : module_(module) {
  for (Function* original : to_vector(make_pointer_range(module))) {
    for (const Instruction& instruction : instructions(*original))
      if (const auto* call = dyn_cast<CallBase>(&instruction)) addAllocationRelay(*call);
    const std::optional<LabelTables> tables = labelTablesOf(*original);
    if (!canInstrument(*original) || original->isVarArg() || !tables) continue;
    Function* copy = copyOf(*original, *tables);
    copies_[original] = copy;
    pairs_.emplace_back(original, copy);
  }
}

/// The relay is instrumented as library code is, and has no copy.
void PlainCopies::addAllocationRelay(const CallBase& call) {
  using enum Effect::Kind;
  Function* allocator = call.getCalledFunction();
  if (allocator == nullptr || allocator->isVarArg() || relays_.contains(allocator) ||
      !hasEffect(call, {Allocate, Free, Reallocate}))
    return;
  Function* relay = Function::Create(allocator->getFunctionType(), GlobalValue::InternalLinkage,
                                     "dp.relay", module_);
  relay->setAttributes(allocator->getAttributes().removeFnAttributes(module_.getContext()));
  relay->addFnAttr(Attribute::NoInline);
  relay->setUWTableKind(UWTableKind::Default);
  IRBuilder<> ir(BasicBlock::Create(module_.getContext(), "", relay));
  forwardTo(*allocator, ir);
  relays_[allocator] = relay;
}

Function* PlainCopies::of(const Function& original) const { return copies_.lookup(&original); }

void PlainCopies::drop(const Function& original) {
  Function* copy = of(original);
  if (copy == nullptr) return;
  copies_.erase(&original);
  erase_if(pairs_, [&](const auto& pair) { return pair.second == copy; });
  copy->eraseFromParent();
}

void PlainCopies::confine(BasicBlock& block) {
  for (Instruction* instruction : to_vector(make_pointer_range(block))) {
    if (Value* format = errnoReader(*instruction))
      reportErrnoRead(isa<PHINode>(instruction) ? *block.getFirstInsertionPt() : *instruction,
                      format);
    if (mayRunProgramCode(*instruction)) confine(cast<CallBase>(*instruction));
  }
}

void PlainCopies::confine(CallBase& call) const {
  const Function* callee = call.getCalledFunction();
  const bool known = libraryEffects(call) != nullptr;
  Function* target = known ? relays_.lookup(callee) : copies_.lookup(callee);
  // The analysis may have discarded the body that a header offered.
  if (target != nullptr && (known || (!callee->isDeclaration() && !callee->isInterposable()))) {
    call.setCalledFunction(target);
    call.removeFnAttr(Attribute::Builtin);
    call.removeFnAttr(Attribute::Memory);
  } else if (!known || callsBack(call)) {
    // An exception or a jump may have left the focus without clearing the flag.
    storeInFocus(call, ConstantInt::get(Type::getInt8Ty(call.getContext()), 0));
  }
}

void PlainCopies::confineAll() {
  for (const auto& [original, copy] : pairs_)
    for (BasicBlock& block : *copy) confine(block);
}

void PlainCopies::addDispatch() const {
  for (const auto& [handle, copy] : pairs_) {
    auto* original = cast_or_null<Function>(handle);
    if (original == nullptr || original->isDeclaration()) continue;
    BasicBlock& start = original->getEntryBlock();
    const auto locals = to_vector(make_filter_range(make_pointer_range(start), [](const auto* at) {
      return isa<AllocaInst>(at) && cast<AllocaInst>(at)->isStaticAlloca();
    }));
    IRBuilder<> ir(BasicBlock::Create(module_.getContext(), "dp.dispatch", original, &start));
    BasicBlock* outside = BasicBlock::Create(module_.getContext(), "dp.outside", original);
    if (DISubprogram* scope = original->getSubprogram())
      ir.SetCurrentDebugLocation(DILocation::get(module_.getContext(), 0, 0, scope));
    Instruction* branch = ir.CreateCondBr(ir.CreateIsNotNull(loadInFocus(ir)), &start, outside);
    for (Instruction* local : locals) local->moveBefore(branch);
    ir.SetInsertPoint(outside);
    // LLVM 19 may overwrite the return address when a forced tail call copies a struct.
    const bool copiesStruct = copy->getAttributes().hasAttrSomewhere(Attribute::ByVal);
    CallInst* call = forwardTo(*copy, ir);
    if (!copiesStruct) call->setTailCallKind(CallInst::TCK_MustTail);
  }
}

Value* loadInFocus(IRBuilder<>& ir) { return ir.CreateLoad(ir.getInt8Ty(), addressOfInFocus(ir)); }

void storeInFocus(Instruction& before, Value* inFocus) {
  IRBuilder<> ir(&before);
  ir.CreateStore(inFocus, addressOfInFocus(ir));
  if (auto* call = dyn_cast<CallBase>(&before)) {
    // The callee reads the flag, whatever it promises.
    call->removeFnAttr(Attribute::Memory);
    if (Function* callee = call->getCalledFunction()) callee->removeFnAttr(Attribute::Memory);
  }
}

bool mayRunProgramCode(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || isa<IntrinsicInst>(call) || call->isInlineAsm() || isMarker(*call))
    return false;
  const Effects* effects = libraryEffects(*call);
  return effects == nullptr || !effects->empty();
}

bool callsBack(const CallBase& call) { return hasEffect(call, Effect::Kind::Callback); }

Function* makeNoteTaker(Module& module, const FocusNote& note) {
  IRBuilder<> ir(module.getContext());
  Function* taker = Function::Create(FunctionType::get(ir.getVoidTy(), false),
                                     GlobalValue::InternalLinkage, "dp.note", module);
  taker->setDoesNotThrow();
  auto* taken = new GlobalVariable(module, ir.getInt8Ty(), false, GlobalValue::InternalLinkage,
                                   ir.getInt8(0), "dp.noted");
  ir.SetInsertPoint(BasicBlock::Create(module.getContext(), "", taker));
  Value* isNew = ir.CreateIsNull(ir.CreateLoad(ir.getInt8Ty(), taken));
  ir.SetInsertPoint(SplitBlockAndInsertIfThen(isNew, ir.CreateRetVoid(), false));
  const std::string bytes = encodeFocusNote(note);
  ir.CreateCall(module.getOrInsertFunction(DP_RUNTIME_SYMBOL("pin_note"), ir.getVoidTy(),
                                           ir.getPtrTy(), ir.getInt64Ty()),
                {ir.CreateGlobalString(bytes, "dp.note"), ir.getInt64(bytes.size())})
      ->addFnAttr(Attribute::Cold);
  ir.CreateStore(ir.getInt8(1), taken);
  return taker;
}

Instruction& startOf(Function& function) {
  return *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

} // namespace dp
