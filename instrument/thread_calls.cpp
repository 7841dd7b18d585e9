#include "instrument/thread_calls.h"

#include "model/channel.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace dp {

using namespace llvm;

namespace {

// These are the starts of names.
constexpr std::array kStartThreads = {"pthread_create", "thrd_create", "__kmpc_fork_",
                                      "_ZNSt6thread15_M_start_thread"};
// clang-format off
constexpr std::array kReleaseThreads = {
    "pthread_mutex_unlock", "pthread_rwlock_unlock", "pthread_spin_unlock", "pthread_barrier_wait",
    "pthread_cond_", "sem_post", "mtx_unlock", "cnd_", "_ZNSt18condition_variable",
    "__kmpc_barrier", "__kmpc_end_critical", "__kmpc_end_ordered", "__kmpc_end_reduce",
    "__kmpc_reduce", "__kmpc_omp_task", "omp_unset_"};
// clang-format on

bool calls(const Instruction& instruction, ArrayRef<const char*> names) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && isa<Function>(call->getCalledOperand()) &&
         any_of(names, [&](const char* name) {
           return call->getCalledOperand()->getName().starts_with(name);
         });
}

/// OpenMP's library joins the threads once each has returned from its part of a region.
bool endsOpenMpRegion(const Instruction& instruction) {
  const StringRef name = instruction.getFunction()->getName();
  return isa<ReturnInst>(instruction) &&
         (name.contains(".omp_outlined") || name.contains(".omp_task_entry"));
}

} // namespace

void orderThreads(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      const bool starts = calls(instruction, kStartThreads);
      if (!starts && !calls(instruction, kReleaseThreads) && !endsOpenMpRegion(instruction))
        continue;
      IRBuilder<> ir(&instruction);
      ir.CreateCall(module.getOrInsertFunction(DP_RUNTIME_SYMBOL("hand_over"), ir.getVoidTy(),
                                               ir.getInt32Ty()),
                    ir.getInt32(starts ? 1 : 0));
    }
  }
}

} // namespace dp
