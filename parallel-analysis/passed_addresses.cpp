#include "parallel-analysis/passed_addresses.h"

#include <algorithm>

namespace dp {

void settlePassedAddresses(Program& program) {
  std::unordered_map<std::uint64_t, bool> onlyBorrows;
  for (const Linked<FunctionFacts>& function : program.functions)
    for (const std::uint64_t symbol : function->symbols)
      onlyBorrows.try_emplace(symbol, true).first->second &= function->onlyBorrows;

  for (LinkedModule& module : program.modules)
    for (ObjectFacts& object : module.facts.objects)
      std::erase_if(object.passedIn, [&](const ForeignCall& call) {
        if (!onlyBorrows[call.callee]) return false;
        object.keptIn.erase(std::ranges::find(object.keptIn, call.loop));
        object.lentIn.push_back(call.loop);
        return true;
      });
}

} // namespace dp
