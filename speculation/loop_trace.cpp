#include "speculation/loop_trace.h"

#include "model/archive.h"
#include "model/error.h"

namespace dp {
namespace {

constexpr std::uint64_t kTraceFormat = 0x0001'6563'6172'7464; // "dtrace", 1

void countBlocks(const ControlTrace& control, std::uint32_t pattern, std::uint64_t times,
                 std::map<std::uint32_t, std::uint64_t>& counts) {
  for (const PatternItem& item : control.patterns[pattern]) {
    if (item.repetitions == 1)
      counts[item.index] += times;
    else
      countBlocks(control, item.index, times * item.repetitions, counts);
  }
}

} // namespace

std::string encodeTrace(const LoopTrace& trace) { return archived(kTraceFormat, trace); }

LoopTrace decodeTrace(std::string_view bytes) {
  LoopTrace trace;
  if (!unarchiveTagged(bytes, kTraceFormat, trace))
    throw Error("it is not a trace of this release of dp-hybrid");
  return trace;
}

std::vector<PatternSummary> summarisePatterns(const LoopTrace& trace) {
  std::vector<PatternSummary> summaries(trace.control.patterns.size());
  std::vector<bool> done(summaries.size());
  for (const IterationRun& run : trace.control.runs) {
    if (done[run.pattern]) continue;
    done[run.pattern] = true;
    PatternSummary& summary = summaries[run.pattern];
    std::map<std::uint32_t, std::uint64_t> blocks;
    countBlocks(trace.control, run.pattern, 1, blocks);
    std::map<std::uint32_t, std::uint64_t> executions;
    for (const auto& [index, times] : blocks) {
      const TracedBlock& block = trace.blocks[index];
      summary.length += block.length * times;
      summary.accesses += block.accesses.size() * times;
      for (const TracedBlock::Access& access : block.accesses)
        executions[access.instruction] += times;
    }
    summary.executions.assign(executions.begin(), executions.end());
  }
  return summaries;
}

} // namespace dp
