// The costs of running iterations side by side. All times count instructions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dp {

struct Machine {
  std::string name;
  unsigned cores = 0;
  double forkJoin = 0;    ///< Starting the other cores and waiting for them, once an invocation.
  double signal = 0;      ///< Until another core sees a signal or a value.
  double synchronise = 0; ///< Executing a segment's Wait and Signal.
  bool speculates = false;
  double spawn = 0;         ///< Between the starts of two speculative iterations.
  double commit = 0;        ///< Of one iteration. Commits take turns.
  double commitPerByte = 0; ///< That it wrote.
  double squash = 0;        ///< From a violation to the restart.
  double slowdown = 1;      ///< The factor on speculative code, for its checks.
  double bufferBytes = 0;   ///< What an iteration can write before it must be the oldest.
};

/// The first is the default.
const std::vector<Machine>& namedMachines();

/// One of `namedMachines`, or else the file at that path.
Machine loadMachine(const std::string& nameOrPath);

/// As a file that `loadMachine` reads.
std::string describeMachine(const Machine& machine);

/// Applies `KEY=VALUE`, where the keys are those of the file.
void setCost(Machine& machine, std::string_view assignment);

} // namespace dp
