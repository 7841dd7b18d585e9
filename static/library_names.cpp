#include "static/library_names.h"

#include "static/spellings.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace dp {

using namespace llvm;

void nameLibraryCalls(FunctionAnalysis& analysis, const AddressTracker& addresses,
                      FactsBuilder& builder) {
  for (Instruction& instruction : instructions(analysis.function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || callee->isDeclaration() || !isLibraryCode(*callee)) continue;
    SmallVector<Use*, 2> named = addressOperands(*call);
    Use* const lender = named.empty() ? nullptr : named.front();
    const auto nameOf = [&](const Use* operand) { return builder.spellingOf(*operand)->variable; };
    erase_if(named, [&](const Use* operand) { return nameOf(operand) == kNameless; });
    if (named.empty()) continue;

    const auto* written = find_if(named, [&](const Use* operand) {
      return !addresses.onlyReads(*call, operand->getOperandNo());
    });
    analysis.roles[call].guessesName = !all_equal(map_range(named, nameOf));
    // The copy of a struct that is passed by value has a site of its own, and needs its name.
    if (call->isByValArgument(lender->getOperandNo())) continue;
    const Spelling spelling =
        *builder.spellingOf(written != named.end() ? **written : *named.front());
    builder.spell(*lender, spelling);
  }
}

} // namespace dp
