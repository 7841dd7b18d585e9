// Runs a program whose output is wanted, and which may have to be confined or stopped.
#pragma once

#include "cli/process.h"

#include <map>

namespace dp::cli {

using Environment = std::map<std::string, std::string>;

struct Child {
  Command command;
  std::filesystem::path folder;
  Environment environment; ///< On top of ours.
  /// If there are any, it can write only below these folders.
  std::vector<std::filesystem::path> writable;
  std::string input = "/dev/null"; ///< Empty for a pipe that tells whether it was read.
  double mostSeconds = 0;          ///< 0 for no limit.
};

struct Ending {
  int status = 0; ///< As a shell would give it.
  bool timedOut = false;
  bool readInput = false;
  double seconds = 0;
  std::string out;
  std::string err;
};

/// Whether this kernel can keep a child from writing elsewhere.
bool canConfine();

/// From now on Ctrl-C and its like end the running child, and make runChild throw. A closed
/// stdout gives an error too, so that temporary files are always removed.
void catchInterrupts();

Ending runChild(const Child& child);

} // namespace dp::cli
