// Repeats the user's commands in the scratch folder.
#pragma once

#include "cli/patching/scratch.h"

#include <optional>

namespace dp::cli {

struct Rerun {
  Command command;           ///< As it was typed.
  std::string input;         ///< Empty if it is gone.
  std::optional<int> status; ///< That of the profiled run.

  auto operator<=>(const Rerun&) const = default;
};

/// Of all the commands, one after the other.
struct Observation {
  patch::Outputs outputs; ///< Also the exit statuses.
  double seconds = 0;
  bool timedOut = false;
};

class Reruns {
public:
  Reruns(Scratch& scratch, std::vector<Rerun> reruns);

  /// Throws an Error if a command does not go as it did when it was profiled.
  Observation observeFirst();

  Observation observe(const Environment& environment, double mostSeconds);

private:
  Ending run(std::size_t index, const Environment& environment, double mostSeconds,
             Observation& observation);

  const Scratch& scratch_;
  std::vector<Rerun> reruns_;
  std::vector<Command> redirected_;
};

} // namespace dp::cli
