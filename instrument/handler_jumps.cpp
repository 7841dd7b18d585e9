#include "instrument/handler_jumps.h"

#include "model/channel.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

void catchHandlerJumps(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call == nullptr || !call->canReturnTwice()) continue;
      IRBuilder<> ir(call);
      Value* running = ir.CreateCall(
          module.getOrInsertFunction(DP_RUNTIME_SYMBOL("running_handlers"), ir.getInt32Ty()));
      ir.SetInsertPoint(call->getNextNode());
      ir.CreateCall(module.getOrInsertFunction(DP_RUNTIME_SYMBOL("leave_handlers"), ir.getVoidTy(),
                                               ir.getInt32Ty()),
                    running);
    }
  }
}

} // namespace dp
