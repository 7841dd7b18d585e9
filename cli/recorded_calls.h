// Each object and program carries the compiler calls that made it. So `patch` and `verify` can
// compile the same sources again, whichever build system made those calls.
#pragma once

#include "cli/compiler_call.h"
#include "cli/process.h"

#include <string_view>

namespace dp::cli {

struct RecordedCall {
  bool links = false; ///< A call that both compiles and links has a record for each.
  std::filesystem::path folder;
  std::string compiler; ///< As the build named it: `gcc-12`, `dp-hybrid-c++`.
  Command arguments;

  auto operator<=>(const RecordedCall&) const = default;
};

/// Adds to Clang's arguments what makes it record the call.
void recordCall(std::string_view compiler, const CompilerCall& call, Command& clangArguments);

/// Those in an object, an archive or a program, in their order there.
std::vector<RecordedCall> callsRecordedIn(std::string_view bytes);

} // namespace dp::cli
