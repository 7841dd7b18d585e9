#include "instrument/kept_bitcode.h"

#include "model/ddg.h"
#include "model/files.h"
#include "model/fingerprint.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Process.h>

namespace dp {

using namespace llvm;

KeptBitcode::KeptBitcode(Module& module, const std::deque<FunctionAnalysis>& functions)
    : folder_(sys::Process::GetEnv(kBitcodeVariable).value_or("")) {
  if (folder_.empty()) return;
  LLVMContext& context = module.getContext();
  for (const FunctionAnalysis& analysis : functions)
    for (const SourceLoop& loop : analysis.nest.loops)
      loop.header()->getTerminator()->setMetadata(
          kLoopMetadata, MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(
                                                  Type::getInt32Ty(context), loop.id))));
  raw_string_ostream out(bytes_);
  WriteBitcodeToFile(module, out);
}

void KeptBitcode::store(Module& module, const ModuleFacts& facts) const {
  if (folder_.empty()) return;
  try {
    std::filesystem::create_directories(folder_);
    replaceFile(std::filesystem::path(folder_) / bitcodeName(fingerprintOf(facts)), bytes_);
  } catch (const std::exception& fault) {
    module.getContext().emitError(Twine("dp-hybrid cannot keep the bitcode: ") + fault.what());
  }
}

} // namespace dp
