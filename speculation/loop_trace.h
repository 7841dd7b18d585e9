// All that one loop did in one run: the two traces, and what their symbols mean.
#pragma once

#include "model/terms.h"
#include "speculation/control_trace.h"
#include "speculation/stride_trace.h"

namespace dp {

/// A read or a write. In a callee, there is one for each call in the loop that leads to it.
struct TracedInstruction {
  Location node;  ///< Its own place, or that call's.
  Location place; ///< In library code, that of the user's call.
  std::string variable;
  bool writes = false;
  bool inRegister = false;
  /// Storage that is born in the loop has addresses of its own, which nothing else ever gets.
  StrideTrace addresses;

  auto fields() { return std::tie(node, place, variable, writes, inRegister, addresses); }
};

/// A symbol of the control-flow trace: instructions that always run together.
struct TracedBlock {
  struct Access {
    std::uint32_t instruction = 0;
    std::uint32_t offset = 0;

    auto fields() { return std::tie(instruction, offset); }
  };

  std::uint32_t length = 0;
  std::vector<Access> accesses;

  auto fields() { return std::tie(length, accesses); }
};

struct LoopTrace {
  Location where;
  std::uint32_t ordinal = 0;
  std::vector<TracedInstruction> instructions;
  std::vector<TracedBlock> blocks;
  ControlTrace control;
  bool truncated = false;     ///< It reached its limit, and holds only the loop's beginning.
  std::uint64_t rawBytes = 0; ///< Of the events that it was made from.

  /// The fingerprints of the run's modules, and where the loop is among them.
  std::vector<std::uint64_t> modules;
  std::uint64_t module = 0;
  std::uint32_t loopInModule = 0;
  std::string run; ///< Encoded, with this loop alone.

  auto fields() {
    return std::tie(where, ordinal, instructions, blocks, control, truncated, rawBytes, modules,
                    module, loopInModule, run);
  }
};

std::string encodeTrace(const LoopTrace& trace);
/// Throws an Error that says what is wrong with bytes that are not a trace of this release.
LoopTrace decodeTrace(std::string_view bytes);

/// What one iteration with a given pattern executes.
struct PatternSummary {
  std::uint64_t length = 0;
  std::uint64_t accesses = 0;
  std::vector<std::pair<std::uint32_t, std::uint64_t>> executions; ///< Of each instruction.
};

/// Only those of the patterns that whole iterations have are filled in.
std::vector<PatternSummary> summarisePatterns(const LoopTrace& trace);

} // namespace dp
