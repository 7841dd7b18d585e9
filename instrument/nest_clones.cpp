#include "instrument/nest_clones.h"

#include "model/channel.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace dp {

using namespace llvm;

namespace {

class NestCloner {
public:
  NestCloner(const ProvedNest& nest, FunctionAnalysis& analysis)
      : nest_(nest), root_(*nest.root), analysis_(analysis), function_(analysis.function),
        ir_(function_.getContext()), words_(nest.words.size()) {}

  /// Returns the places of the two events.
  std::pair<Instruction*, Instruction*> run() {
    BasicBlock* header = root_.header();
    BasicBlock* before = root_.natural->getLoopPredecessor();
    BasicBlock* entry = newBlock("dp.guard");
    analysis_.nest.adopt(entry, root_.parent);
    before->getTerminator()->replaceSuccessorWith(header, entry);
    fallback_ = newBlock("dp.unproved");
    BranchInst::Create(header, fallback_);
    header->replacePhiUsesWith(before, fallback_);

    ir_.SetInsertPoint(entry);
    ir_.SetCurrentDebugLocation(root_.start);
    for (Instruction* invariant : nest_.invariants) hoist(*invariant);
    for (auto [word, polynomial] : zip(words_, nest_.words)) word = valueOf(polynomial);
    require(guardsHold());
    return cloneLoop();
  }

  [[nodiscard]] ArrayRef<Value*> words() const { return words_; }
  [[nodiscard]] BasicBlock* fallback() const { return fallback_; }
  [[nodiscard]] Value* cloneOf(Value* value) const {
    Value* clone = clones_.lookup(value);
    return clone != nullptr ? clone : value;
  }

private:
  BasicBlock* newBlock(const char* name) {
    BasicBlock* block = BasicBlock::Create(ir_.getContext(), name, &function_, root_.header());
    analysis_.unprofiled.insert(block);
    return block;
  }

  AllocaInst* newLocal(unsigned words) {
    return new AllocaInst(ArrayType::get(ir_.getInt64Ty(), words), 0, "dp.words",
                          function_.getEntryBlock().begin());
  }

  void require(Value* condition) {
    BasicBlock* next = newBlock("dp.proved");
    ir_.CreateCondBr(condition, next, fallback_,
                     MDBuilder(ir_.getContext()).createLikelyBranchWeights());
    ir_.SetInsertPoint(next);
  }

  Value* hoist(Value& value) {
    auto* original = dyn_cast<Instruction>(&value);
    if (original == nullptr || !root_.natural->contains(original)) return &value;
    if (Value* known = hoisted_.lookup(original)) return known;
    if (const auto found = nest_.preconditions.find(original); found != nest_.preconditions.end())
      require(ir_.CreateOr(isReached(found->second, 0), isReached(found->second, 1)));
    Instruction* copy = original->clone();
    copy->dropPoisonGeneratingAnnotations();
    copy->setMetadata(LLVMContext::MD_noundef, nullptr);
    for (Use& operand : copy->operands()) operand = hoist(*operand);
    return hoisted_[original] = ir_.Insert(copy);
  }

  /// Whether the nest has the iteration in which each counter is `lead` more than the next one in.
  /// The inner loop of a triangle is often empty at first.
  Value* isReached(const Precondition& precondition, unsigned lead) {
    Value* reached = ir_.getTrue();
    const std::size_t depth = precondition.loops.size();
    for (const auto& [outside, forms] : enumerate(precondition.loops)) {
      for (const Affine& form : forms) {
        Value* value = valueOf(form.terms[0]);
        for (std::size_t level = 1; level <= outside + 1; ++level) {
          if (level == outside + 1) reached = ir_.CreateAnd(reached, ir_.CreateIsNotNeg(value));
          const std::size_t counter = precondition.loops[level - 1].empty() ? 0 : depth - level;
          value = ir_.CreateAdd(
              value, ir_.CreateMul(valueOf(form.terms[level]), ir_.getInt64(counter * lead)));
        }
        reached = ir_.CreateAnd(reached, ir_.CreateIsNotNeg(value));
      }
    }
    return reached;
  }

  Value* valueOf(const Polynomial& polynomial) {
    Value* sum = nullptr;
    for (const auto& [parameters, factor] : polynomial) {
      Value* product = ir_.getInt64(factor);
      for (const unsigned parameter : parameters)
        product = ir_.CreateMul(valueOf(parameter), product);
      sum = sum != nullptr ? ir_.CreateAdd(sum, product) : product;
    }
    return sum != nullptr ? sum : ir_.getInt64(0);
  }

  Value* valueOf(unsigned index) {
    if (Value* known = parameters_.lookup(index)) return known;
    const Parameter& parameter = nest_.parameters[index];
    Value* value = hoist(*parameter.value);
    value = value->getType()->isPointerTy()
                ? ir_.CreatePtrToInt(value, ir_.getInt64Ty())
                : ir_.CreateIntCast(value, ir_.getInt64Ty(), parameter.isSigned);
    // A variable may be unset if the code that uses it does not run.
    return parameters_[index] = ir_.CreateFreeze(value);
  }

  template <typename Item> Value* tableOf(const std::vector<Item>& items) {
    static_assert(std::has_unique_object_representations_v<Item>);
    if (nest_.guards.empty()) return ConstantPointerNull::get(ir_.getPtrTy());
    GlobalVariable* table = ir_.CreateGlobalString(
        {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)}, "dp.nest");
    table->setAlignment(Align(alignof(Item)));
    return table;
  }

  Value* guardsHold() {
    Value* buffer = ConstantPointerNull::get(ir_.getPtrTy());
    if (!nest_.guards.empty()) {
      buffer = newLocal(words_.size() + 1);
      ir_.CreateLifetimeStart(buffer);
      for (const auto [index, word] : enumerate(words_))
        ir_.CreateStore(word, ir_.CreateConstInBoundsGEP1_32(word->getType(), buffer, index + 1));
    }
    Value* const arguments[] = {tableOf(nest_.guards),           ir_.getInt64(nest_.guards.size()),
                                tableOf(nest_.facts.loops),      tableOf(nest_.facts.coefficients),
                                ir_.getInt32(nest_.facts.width), buffer};
    const auto types =
        map_to_vector(arguments, [](const Value* value) { return value->getType(); });
    CallInst* call = ir_.CreateCall(
        function_.getParent()->getOrInsertFunction(
            DP_RUNTIME_SYMBOL("admit"), FunctionType::get(ir_.getInt8Ty(), types, false)),
        arguments);
    call->setDoesNotThrow();
    if (!nest_.guards.empty()) ir_.CreateLifetimeEnd(buffer);
    return ir_.CreateIsNotNull(call);
  }

  std::pair<Instruction*, Instruction*> cloneLoop() {
    BasicBlock* finish = root_.finish();
    BasicBlock* join = SplitBlock(finish, finish->getFirstNonPHIIt());
    // The names of blocks say what they are part of.
    join->takeName(finish);
    analysis_.nest.adopt(join, root_.parent);
    BasicBlock* after = newBlock("dp.summary");

    clones_[fallback_] = ir_.GetInsertBlock();
    clones_[finish] = after;
    SmallVector<BasicBlock*> blocks;
    for (const BasicBlock* block : root_.blocks) {
      clones_[block] = blocks.emplace_back(CloneBasicBlock(block, clones_, ".proved", &function_));
      analysis_.unprofiled.insert(blocks.back());
    }
    remapInstructionsInBlocks(blocks, clones_);
    Instruction* begin = ir_.CreateBr(cast<BasicBlock>(clones_[root_.header()]));
    Instruction* end = BranchInst::Create(join, after);

    FoldSingleEntryPHINodes(finish);
    for (BasicBlock* block : root_.blocks)
      for (Instruction& instruction : *block)
        mergeLaterUses(instruction, *clones_[&instruction], *after);
    countBlocks(*begin, *end);
    return {begin, end};
  }

  void mergeLaterUses(Instruction& original, Value& clone, BasicBlock& after) {
    const auto isLater = [&](const Use& use) {
      return !root_.natural->contains(cast<Instruction>(use.getUser()));
    };
    if (none_of(original.uses(), isLater)) return;
    PHINode* merged =
        PHINode::Create(original.getType(), 2, "", after.getSingleSuccessor()->begin());
    original.replaceUsesWithIf(merged, isLater);
    merged->addIncoming(&original, root_.finish());
    merged->addIncoming(&clone, &after);
  }

  void countBlocks(Instruction& begin, Instruction& end) {
    DenseMap<const BasicBlock*, Value*> totals;
    Type* word = ir_.getInt64Ty();
    for (const BlockCount& count : nest_.counts) {
      Value*& total = totals[count.block];
      if (total == nullptr) {
        AllocaInst* counter = newLocal(1);
        ir_.SetInsertPoint(&begin);
        ir_.CreateStore(ir_.getInt64(0), counter);
        ir_.SetInsertPoint(cast<BasicBlock>(clones_[count.block])->getTerminator());
        ir_.CreateStore(ir_.CreateAdd(ir_.CreateLoad(word, counter), ir_.getInt64(1)), counter);
        ir_.SetInsertPoint(&end);
        total = ir_.CreateLoad(word, counter);
      }
      words_[count.word - 1] =
          count.less == 0 ? total : ir_.CreateSub(total, words_[count.less - 1]);
    }
  }

  const ProvedNest& nest_;
  const SourceLoop& root_;
  FunctionAnalysis& analysis_;
  Function& function_;
  IRBuilder<> ir_;
  BasicBlock* fallback_ = nullptr;
  SmallVector<Value*> words_;
  ValueToValueMapTy clones_;
  DenseMap<const Value*, Value*> hoisted_;
  DenseMap<unsigned, Value*> parameters_;
};

} // namespace

Fallback cloneNest(ProvedNest nest, FunctionAnalysis& analysis, ModuleFacts& facts,
                   std::vector<PlannedEvent>& plan) {
  NestCloner cloner(nest, analysis);
  const auto [begin, end] = cloner.run();

  const auto firstEvent = static_cast<Index>(facts.events.size());
  std::ranges::move(nest.events, std::back_inserter(facts.events));
  for (NestNode& node : nest.facts.nodes) {
    node.event += firstEvent;
    for (Detour& detour : node.detours) detour.event += firstEvent;
  }
  const auto subject = static_cast<Index>(facts.nests.size());
  facts.nests.push_back(std::move(nest.facts));

  const auto addEvent = [&](Step step, Instruction* before, ArrayRef<Value*> words) {
    plan.push_back({before, static_cast<Index>(facts.events.size()), to_vector<4>(words)});
    facts.events.push_back({.words = static_cast<std::uint8_t>(words.size() + 1), .steps = {step}});
  };
  addEvent({StepKind::BeginNest, subject}, begin, {});
  for (auto& [block, words] : nest.gathered) {
    for (Value*& word : words) word = cloner.cloneOf(word);
    addEvent({.kind = StepKind::Gather, .extent = static_cast<std::uint8_t>(words.size())},
             cast<BasicBlock>(cloner.cloneOf(block))->getTerminator(), words);
  }
  addEvent({StepKind::Nest, subject}, end, cloner.words());
  return {cloner.fallback(), end->getSuccessor(0), nest.gathered.empty()};
}

void setAside(ArrayRef<Fallback> fallbacks) {
  std::map<const Function*, CodeExtractorAnalysisCache> caches;
  for (const auto& [entry, join, rare] : fallbacks) {
    if (!rare) continue;
    df_iterator_default_set<BasicBlock*> seen;
    seen.insert(join);
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : depth_first_ext(entry, seen)) blocks.push_back(block);
    CodeExtractor extractor(blocks);
    Function& function = *entry->getParent();
    Function* outlined =
        extractor.extractCodeRegion(caches.try_emplace(&function, function).first->second);
    if (outlined == nullptr) continue;
    for (const auto attribute : {Attribute::AlwaysInline, Attribute::MinSize,
                                 Attribute::OptimizeForSize, Attribute::OptimizeForDebugging})
      outlined->removeFnAttr(attribute);
    outlined->addFnAttr(Attribute::NoInline);
    outlined->addFnAttr(Attribute::OptimizeNone);
  }
}

} // namespace dp
