// What the two commands do, apart from reading their options.
#pragma once

#include "cli/process.h"

namespace dp::cli {

struct PatchOptions {
  Command places;
  unsigned cores = 0; ///< 0 for this machine's.
  bool apply = false;
};

struct VerifyOptions {
  Command places;
  Command command; ///< In place of the recorded ones.
  std::string input;
  unsigned threads = 0; ///< 0 for one on each core.
  unsigned repeats = 3;
  double tolerance = 1e-6; ///< Relative, and only where a change reorders rounding.
  bool unconfined = false;
};

/// Both give the exit status.
int patchSources(const PatchOptions& options);
int verifyPatch(VerifyOptions options);

} // namespace dp::cli
