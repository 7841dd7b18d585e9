#include "static/statements.h"

#include "static/debug_info.h"
#include "static/equivalence.h"
#include "static/errno_reads.h"

#include <llvm/IR/IntrinsicInst.h>

#include <span>

namespace dp {

using namespace llvm;

namespace {

/// An instruction of the region's chain, with the blocks that it leads into. No cut divides it.
struct Piece {
  Statement content;
  bool isControl = false;
  bool computes = false; ///< It writes something other than a constant.
  bool writes = false;
};

/// Whether the instruction may take any length of time.
bool isOpenEndedCall(const Instruction& instruction) {
  if (const auto* fill = dyn_cast<MemIntrinsic>(&instruction))
    return !isa<Constant>(fill->getLength());
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) && !isPureCall(instruction);
}

/// The user's function that the instruction was inlined from, or null.
const DISubprogram* inlinedCallee(const Instruction& instruction) {
  const DILocation* at = userLocation(instruction);
  return at != nullptr && at->getInlinedAt() != nullptr ? at->getScope()->getSubprogram() : nullptr;
}

/// Jumps and the ends of lives have the lines of braces, and tell nothing of their statements.
std::uint32_t lineOf(const Instruction& instruction) {
  const auto* branch = dyn_cast<BranchInst>(&instruction);
  const DILocation* at = ownLocation(instruction);
  const bool silent = isa<PHINode, AllocaInst>(instruction) || instruction.isEHPad() ||
                      instruction.isLifetimeStartOrEnd() ||
                      (branch != nullptr && branch->isUnconditional());
  const DISubprogram* function = instruction.getFunction()->getSubprogram();
  return silent || at == nullptr || function == nullptr || at->getFile() != function->getFile()
             ? 0
             : at->getLine();
}

void include(StatementFacts& into, const StatementFacts& part) {
  if (into.firstLine == 0 || (part.firstLine != 0 && part.firstLine < into.firstLine))
    into.firstLine = part.firstLine;
  into.lastLine = std::max(into.lastLine, part.lastLine);
  into.kind = std::max(into.kind, part.kind);
  if (into.callee.empty()) into.callee = part.callee;
  into.exits |= part.exits;
  into.usesErrno |= part.usesErrno;
}

void include(Piece& into, const Piece& part) {
  append_range(into.content.instructions, part.content.instructions);
  include(into.content.facts, part.content.facts);
  into.computes |= part.computes;
  into.writes |= part.writes;
}

class Cutter {
public:
  Cutter(const ControlRegion& region, const LoopNest& nest) : region_(region), nest_(nest) {}

  std::vector<Statement> cut() {
    collectPieces();
    // The lines of a `for` loop's step lie before those of its body.
    std::vector<std::uint32_t> lowestLater(pieces_.size() + 1, UINT32_MAX);
    for (std::size_t i = pieces_.size(); i-- > 0;)
      lowestLater[i] = pieces_[i].isControl
                           ? UINT32_MAX
                           : std::min(lowestLater[i + 1], pieces_[i].content.facts.firstLine);
    std::uint32_t highest = 0;
    std::size_t first = 0;
    for (std::size_t next = 1; next <= pieces_.size(); ++next) {
      const Piece& piece = pieces_[next - 1];
      if (!piece.isControl) highest = std::max(highest, piece.content.facts.lastLine);
      if (next == pieces_.size() || pieces_[next].isControl != piece.isControl ||
          (!piece.isControl && highest < lowestLater[next]))
        addLines({pieces_.data() + std::exchange(first, next), pieces_.data() + next});
    }
    return std::move(statements_);
  }

private:
  [[nodiscard]] bool isBody() const { return region_.loop != nullptr && region_.depth == 0; }

  void add(Piece& piece, Instruction& instruction) const {
    piece.content.instructions.push_back(&instruction);
    const std::uint32_t line = lineOf(instruction);
    StatementFacts facts{.firstLine = line, .lastLine = line, .usesErrno = isErrno(instruction)};
    if (isOpenEndedCall(instruction)) {
      facts.kind = UnitKind::Call;
      if (const Function* callee = cast<CallBase>(instruction).getCalledFunction())
        facts.callee = callee->isIntrinsic() ? "" : displayName(callee->getName());
    } else if (const DISubprogram* callee = inlinedCallee(instruction)) {
      facts.callee = callee->getName();
    }
    if (instruction.isTerminator() && isBody())
      facts.exits = any_of(successors(&instruction), [&](const BasicBlock* target) {
        return !target->isEHPad() && !nest_.contains(*region_.loop, target) &&
               !isa<UnreachableInst>(target->getTerminator());
      });
    include(piece.content.facts, facts);
    const auto* store = dyn_cast<StoreInst>(&instruction);
    piece.writes |= store != nullptr || isa<MemIntrinsic>(instruction);
    piece.computes |= isa<MemTransferInst>(instruction) ||
                      (store != nullptr && !isa<Constant>(store->getValueOperand()));
  }

  void fold(Piece& piece, const ControlRegion::Link& link) const {
    bool loops = false;
    for (BasicBlock* block : link.folded) {
      for (Instruction& instruction : *block) add(piece, instruction);
      loops |= nest_.naturalLoops.isLoopHeader(block);
      const SourceLoop* inner = nest_.innermost(block);
      if (inner != region_.loop && inner != nullptr && inner->header() == block)
        include(piece.content.facts, {.firstLine = inner->start->getLine()});
    }
    StatementFacts& facts = piece.content.facts;
    if (link.folded.empty() || (!loops && facts.kind == UnitKind::Compute)) return;
    const Instruction* jump = link.block->getTerminator();
    if (isa<InvokeInst>(jump) && !loops) return;
    facts.kind = jump->getNumSuccessors() == 1 ? UnitKind::Loop : UnitKind::Branch;
  }

  void collectPieces() {
    const BranchInst* test = isBody() ? region_.loop->test : nullptr;
    const bool testsFirst =
        test != nullptr && !region_.loop->header()->getName().starts_with("do.");
    bool inControl = testsFirst && any_of(region_.chain, [&](const ControlRegion::Link& link) {
                       return link.block == test->getParent();
                     });
    for (const ControlRegion::Link& link : region_.chain) {
      inControl |= isBody() && link.block->getName().starts_with("for.inc");
      for (Instruction& instruction : *link.block) {
        Piece piece{{&instruction}, inControl};
        add(piece, instruction);
        if (instruction.isTerminator()) fold(piece, link);
        // An iteration's first statement starts with it, so that no access lies outside them all.
        const bool opensBody = isBody() && pieces_.empty() && !isa<PHINode>(instruction);
        if (piece.content.facts.firstLine != 0 || opensBody)
          pieces_.push_back(std::move(piece));
        else if (!pieces_.empty())
          include(pieces_.back(), piece);
        if (&instruction == test) inControl = false;
      }
    }
  }

  /// The pieces share their lines.
  void addLines(std::span<const Piece> pieces) {
    const auto isHeavy = [](const Piece& piece) { return piece.content.mayBeHeavy(); };
    if (std::ranges::count_if(pieces, isHeavy) > 1) {
      for (auto heavy = std::ranges::find_if(pieces, isHeavy); heavy != pieces.end();
           heavy = std::ranges::find_if(pieces, isHeavy)) {
        addStatement({pieces.begin(), heavy + 1});
        pieces = {heavy + 1, pieces.end()};
      }
    }
    if (!pieces.empty()) addStatement(pieces);
  }

  void addStatement(std::span<const Piece> pieces) {
    Piece whole = pieces.front();
    for (const Piece& piece : pieces.subspan(1)) include(whole, piece);
    StatementFacts& facts = whole.content.facts;
    if (facts.kind == UnitKind::Compute) {
      // An inlined call counts as one, so that inlining makes no difference to the statements.
      if (!facts.callee.empty())
        facts.kind = UnitKind::Call;
      else if (whole.isControl)
        facts.kind = UnitKind::Control;
      else if (whole.writes && !whole.computes)
        facts.kind = UnitKind::Init;
    }
    // A closing brace is no statement, and neither is the start of an endless loop's body.
    const bool isEmpty = all_of(whole.content.instructions, [](const Instruction* instruction) {
      return lineOf(*instruction) == 0 || isa<ReturnInst>(instruction);
    });
    if (statements_.empty() || (statements_.size() < kMaxStatements && !isEmpty &&
                                statements_.back().facts.firstLine != 0)) {
      statements_.push_back(std::move(whole.content));
      return;
    }
    append_range(statements_.back().instructions, whole.content.instructions);
    if (!isEmpty) include(statements_.back().facts, facts);
  }

  const ControlRegion& region_;
  const LoopNest& nest_;
  std::vector<Piece> pieces_;
  std::vector<Statement> statements_;
};

} // namespace

std::vector<Statement> statementsOf(const ControlRegion& region, const LoopNest& nest) {
  return Cutter(region, nest).cut();
}

} // namespace dp
