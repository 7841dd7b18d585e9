#include "static/loop_headers.h"

#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/llvm_versions.h"
#include "static/registers.h"
#include "static/spellings.h"
#include "static/variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dp {

using namespace llvm;

namespace {

class HeaderReader {
public:
  HeaderReader(const SourceLoop& loop, const LoopNest& nest, FactsBuilder& builder)
      : loop_(loop), nest_(nest), builder_(builder), facts_(builder.facts.loops[loop.id]) {}

  LoopHeader read() {
    LoopHeader header;
    if (!facts_.testsFirst) return header;
    const auto increment = find_if(loop_.blocks, [&](const BasicBlock* block) {
      return block->getName().starts_with("for.inc") && nest_.innermost(block) == &loop_;
    });
    for (BasicBlock* block : loop_.natural->blocks()) {
      const bool tests = !nest_.dominators.dominates(loop_.test->getSuccessor(0), block);
      if (tests ||
          (increment != loop_.blocks.end() && nest_.dominators.dominates(*increment, block)))
        for (Instruction& instruction : *block)
          add(instruction, tests ? header.condition : header.increment);
    }
    if (!loop_.isFor) return header;

    std::set<Target> read;
    for (Instruction* instruction : initialiser()) {
      add(*instruction, header.initialiser);
      if (!isa<StoreInst>(instruction)) addTargets(*instruction, read);
    }
    header.startOverwritten = !read.empty() && writesAny(read);
    return header;
  }

private:
  struct Target {
    Index object;     ///< kNone behind a pointer.
    bool aliased;     ///< A pointer may lead to it.
    const Type* type; ///< Null if it may be any.

    [[nodiscard]] bool mayMeet(const Target& other) const {
      if (object != kNone && other.object != kNone) return object == other.object;
      return aliased && other.aliased &&
             (type == nullptr || other.type == nullptr || type == other.type);
    }
    auto operator<=>(const Target&) const = default;
  };

  /// What runs before the loop, but stands after its keyword.
  [[nodiscard]] SmallVector<Instruction*> initialiser() const {
    SmallVector<Instruction*> found;
    SmallSetVector<BasicBlock*, 4> blocks;
    const auto collect = [&](BasicBlock& block) {
      for (Instruction& instruction : reverse(block)) {
        const DILocation* at = ownLocation(instruction);
        if (at == nullptr) continue;
        if (at->getLine() > facts_.lastLine ||
            std::pair(at->getLine(), at->getColumn()) <
                std::pair(facts_.place.line, facts_.place.column))
          return;
        found.push_back(&instruction);
      }
      blocks.insert(pred_begin(&block), pred_end(&block));
    };
    blocks.insert(pred_begin(loop_.header()), pred_end(loop_.header()));
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (std::size_t next = 0; next < blocks.size(); ++next)
      if (nest_.innermost(blocks[next]) == loop_.parent) collect(*blocks[next]);
    return found;
  }

  void add(Instruction& instruction, HeaderPart& part) {
    if (instruction.isLifetimeStartOrEnd()) return addWrite(*subjectOfLifetime(instruction), part);
    if (!mayWrite(instruction) || isReadingCall(instruction)) return;
    const auto addresses = addressOperands(instruction);
    if (!addresses.empty() && (!isa<CallBase>(instruction) || isa<MemIntrinsic>(instruction)))
      return addWrite(**addresses.front(), part);
    part.calls = true;
    for (const Use* address : addresses)
      part.lent.insert(builder_.objectOf(*getUnderlyingObject(address->get(), 0)));
  }

  void addWrite(Value& address, HeaderPart& part) {
    Value& storage = *getUnderlyingObject(&address, 0);
    auto* local = dyn_cast<AllocaInst>(&storage);
    if (local == nullptr || !(isCompilersOwn(*local) || loop_.encloses(scopeOf(*local, nest_))))
      part.written.insert(builder_.objectOf(storage));
  }

  void addTargets(Instruction& instruction, std::set<Target>& all) const {
    const Type* type =
        isa<LoadInst, StoreInst>(instruction) ? getLoadStoreType(&instruction) : nullptr;
    for (const Use* address : addressOperands(instruction)) {
      Value& storage = *getUnderlyingObject(address->get(), 0);
      const auto* local = dyn_cast<AllocaInst>(&storage);
      all.insert({builder_.objectOf(storage), local == nullptr || !fitsRegister(*local), type});
    }
  }

  [[nodiscard]] bool writesAny(const std::set<Target>& read) const {
    std::set<Target> written;
    for (BasicBlock* block : loop_.blocks)
      for (Instruction& instruction : *block)
        if (mayWrite(instruction) && !isReadingCall(instruction)) addTargets(instruction, written);
    return any_of(read, [&](const Target& target) {
      return any_of(written, [&](const Target& other) { return target.mayMeet(other); });
    });
  }

  const SourceLoop& loop_;
  const LoopNest& nest_;
  FactsBuilder& builder_;
  const LoopFacts& facts_;
};

} // namespace

LoopHeader readHeader(const SourceLoop& loop, const LoopNest& nest, FactsBuilder& builder) {
  return HeaderReader(loop, nest, builder).read();
}

} // namespace dp
