#include "cli/patching/reruns.h"

#include "cli/layout.h"
#include "cli/words.h"
#include "model/error.h"
#include "reports/source_lines.h"
#include "reports/text.h"

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

Error cannotRepeat(const Rerun& rerun, std::string_view why) {
  return Error("cannot repeat `{}`: {}", printable(joinWords(rerun.command)), why);
}

} // namespace

Reruns::Reruns(Scratch& scratch, std::vector<Rerun> reruns)
    : scratch_(scratch), reruns_(std::move(reruns)) {
  for (const Rerun& rerun : reruns_) {
    if (!rerun.input.empty() && !fs::exists(rerun.input))
      throw cannotRepeat(rerun, fmt::format("its input {} is gone. Name another with --input FILE",
                                            printable(rerun.input)));
    const std::string program = findProgram(rerun.command.front());
    Command& words = redirected_.emplace_back();
    words.push_back(program.find('/') == std::string::npos
                        ? program
                        : scratch
                              .inside(fs::weakly_canonical(fs::absolute(program).parent_path()) /
                                      fs::path(program).filename())
                              .string());
    for (const std::string& argument : std::span(rerun.command).subspan(1)) {
      if (argument.starts_with("/dev/fd/") && argument != "/dev/fd/0" && argument != "/dev/fd/1")
        throw cannotRepeat(rerun,
                           fmt::format("{} was a pipe, which is gone. Give the command with a file "
                                       "in its place: dp-hybrid verify -- PROG ARGS...",
                                       argument));
      words.push_back(scratch.redirectArgument(argument));
    }
  }
}

Ending Reruns::run(std::size_t index, const Environment& environment, double mostSeconds,
                   Observation& observation) {
  Child child = scratch_.child(redirected_[index], fs::current_path());
  for (const auto& [name, value] : environment) child.environment[name] = value;
  child.input = reruns_[index].input;
  child.mostSeconds = mostSeconds;
  Ending ending;
  patch::Outputs outputs = scratch_.filesWrittenBy([&] { ending = runChild(child); });
  outputs.insert({{"the exit status", std::to_string(ending.status)},
                  {"stdout", std::move(ending.out)},
                  {"stderr", ending.err}});
  const std::string which =
      reruns_.size() > 1
          ? fmt::format(" of `{}` (run {})", joinWords(reruns_[index].command), index + 1)
          : "";
  for (auto& [name, bytes] : outputs) observation.outputs[name + which] = std::move(bytes);
  observation.seconds += ending.seconds;
  observation.timedOut |= ending.timedOut;
  return ending;
}

Observation Reruns::observeFirst() {
  Observation observation;
  for (std::size_t index = 0; index < reruns_.size(); ++index) {
    const Rerun& rerun = reruns_[index];
    const Ending ending = run(index, {}, 0, observation);
    if (ending.readInput)
      throw cannotRepeat(
          rerun, "it reads its standard input, and what came from a pipe or a terminal is gone. "
                 "Save that in a file, and name it with --input FILE");
    if (ending.status == rerun.status.value_or(0)) continue;
    const std::vector<std::string_view> lines = splitLines(ending.err);
    throw cannotRepeat(
        rerun, fmt::format("unpatched, it ends with status {} instead of {}{}. It may lack an "
                           "input that it once had, or write "
                           "outside the project by a path that is not among its arguments, which "
                           "`verify` prevents",
                           ending.status, rerun.status.value_or(0),
                           lines.empty() ? ""
                                         : fmt::format(" ({})", printable(scratch_.shown(
                                                                    std::string(lines.back()))))));
  }
  return observation;
}

Observation Reruns::observe(const Environment& environment, double mostSeconds) {
  Observation observation;
  for (std::size_t index = 0; index < reruns_.size() && !observation.timedOut; ++index)
    run(index, environment, mostSeconds, observation);
  return observation;
}

} // namespace dp::cli
