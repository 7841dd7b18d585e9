#include "static/local_flows.h"

#include "static/debug_info.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

namespace dp {

using namespace llvm;

struct LocalFlows::Bytes {
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;

  void cover(std::uint64_t first, std::uint64_t last) {
    *this = {std::min(begin, first), std::max(end, last)};
  }
  [[nodiscard]] bool meets(const Bytes& other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

/// What one statement does with one variable.
struct LocalFlows::Use {
  std::uint32_t statement = 0;
  Bytes read;
  Bytes input; ///< What it may read before it has written it.
  Bytes written;
  bool replaces = false; ///< No earlier value outlives it.
  SmallVector<const Instruction*, 2> wholeWrites;
};

LocalFlows::LocalFlows(Function& function, const LoopNest& nest, const AddressTracker& addresses)
    : nest_(nest) {
  for (const Instruction& instruction : instructions(function)) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable == nullptr) continue;
    const std::vector<AddressUse> uses = addresses.usesOf(*variable);
    if (escapes(uses)) continue;
    for (const AddressUse& use : uses) {
      Access access = describe(*variable, use);
      accesses_[use.user].push_back(access);
      access.writes = false;
      if (isa<AtomicRMWInst, AtomicCmpXchgInst>(use.user)) accesses_[use.user].push_back(access);
    }
  }
}

LocalFlows::Access LocalFlows::describe(const AllocaInst& variable, const AddressUse& use) {
  Access access{&variable, use.kind == AddressUse::Kind::Write};
  const Value* address = getLoadStorePointerOperand(use.user);
  if (address == nullptr) return access;
  const DataLayout& layout = variable.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  if (address->stripAndAccumulateConstantOffsets(layout, offset, true) != &variable) return access;
  access.begin = offset.getZExtValue();
  access.end = access.begin + layout.getTypeStoreSize(getLoadStoreType(use.user));
  access.whole = access.begin == 0 && !variable.isArrayAllocation() &&
                 access.end >= layout.getTypeStoreSize(variable.getAllocatedType());
  return access;
}

/// `following` starts the next statement, if there is one.
void LocalFlows::addUse(Use& use, const Access& access, const Instruction& instruction,
                        const Instruction* following) const {
  constexpr std::size_t kMaxWholeWrites = 8;
  if (access.writes) {
    use.written.cover(access.begin, access.end);
    if (!access.whole) return;
    use.replaces |= following != nullptr && nest_.dominators.dominates(&instruction, following);
    if (use.wholeWrites.size() < kMaxWholeWrites) use.wholeWrites.push_back(&instruction);
    return;
  }
  use.read.cover(access.begin, access.end);
  if (none_of(use.wholeWrites, [&](const Instruction* write) {
        return nest_.dominators.dominates(write, &instruction);
      }))
    use.input.cover(access.begin, access.end);
}

std::vector<StatementEdge> LocalFlows::between(const std::vector<Statement>& statements,
                                               bool repeated) const {
  using enum DependenceKind;
  std::set<StatementEdge> edges;
  DenseMap<const Value*, std::uint32_t> statementOf;
  MapVector<const AllocaInst*, std::vector<Use>> usesOf;
  for (std::uint32_t at = 0; at < statements.size(); ++at) {
    const Instruction* following = at + 1 < statements.size() ? statements[at + 1].first : nullptr;
    for (const Instruction* instruction : statements[at].instructions) {
      statementOf[instruction] = at;
      for (const Value* operand : instruction->operands())
        if (const auto from = statementOf.find(operand);
            from != statementOf.end() && from->second != at)
          edges.insert({from->second, at, Raw});
      for (const Access& access : accesses_.lookup(instruction)) {
        std::vector<Use>& uses = usesOf[access.variable];
        if (uses.empty() || uses.back().statement != at) uses.push_back({at});
        addUse(uses.back(), access, *instruction, following);
      }
    }
  }

  for (const auto& [variable, uses] : usesOf) {
    const DIVariable* declared = variableOf(*variable);
    const std::string name = declared != nullptr ? declared->getName().str() : "";
    const bool scalar = variable->getAllocatedType()->isSingleValueType();
    for (std::size_t sink = 0; sink < uses.size(); ++sink) {
      const Use& later = uses[sink];
      // Looks back from the sink, and in a loop round to the end of the iteration before.
      for (std::size_t back = 1; back <= (repeated ? uses.size() : sink); ++back) {
        const Use& earlier = uses[(sink + uses.size() - back) % uses.size()];
        const bool carried = back > sink;
        const auto add = [&](DependenceKind kind) {
          if (kind == Raw || (!carried && !name.empty()))
            edges.insert({earlier.statement, later.statement, kind, carried, scalar, name});
        };
        if (earlier.written.meets(later.input)) add(Raw);
        if (earlier.written.meets(later.written)) add(Waw);
        if (earlier.read.meets(later.written)) add(War);
        if (earlier.replaces) break;
      }
    }
  }
  return {edges.begin(), edges.end()};
}

} // namespace dp
