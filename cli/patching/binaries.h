// The instrumented programs and libraries, and how they were built.
#pragma once

#include "cli/recorded_calls.h"
#include "cli/run_store.h"
#include "model/profile.h"

namespace dp::cli {

/// One source of a recorded call.
struct CompileUnit {
  std::filesystem::path source; ///< Absolute.
  /// Its arguments name that source last, and nothing to write or to link.
  RecordedCall call;

  auto operator<=>(const CompileUnit&) const = default;
};

struct Binary {
  std::filesystem::path path; ///< Absolute.
  RecordedCall link;
  std::vector<CompileUnit> units;
};

/// The programs that the commands name. For a script, and for libraries, those in the project that
/// hold code of the runs. The libraries come first, as they must be linked. Throws an Error if
/// there are none.
std::vector<Binary> binariesBehind(const std::vector<Command>& commands,
                                   const std::vector<StoredRun>& runs);

/// The link's arguments, less its output and the inputs that were instrumented.
Command linkArguments(const Binary& binary);

} // namespace dp::cli
