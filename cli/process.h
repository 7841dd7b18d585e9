// Starting other programs.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace dp::cli {

using Command = std::vector<std::string>;

struct SpawnOptions {
  std::filesystem::path folder; ///< Where the child starts; empty for the current folder.
  std::filesystem::path output; ///< The file that takes its stdout; empty for ours.
};

/// Starts a program, looked up on PATH, with our environment and stdio. It gets the signal mask and
/// dispositions that dp-hybrid itself started with, whatever has been ignored or blocked since.
pid_t spawn(const Command& command, const SpawnOptions& options = {});

/// Waits for the child to end, and gives its wait status.
int waitFor(pid_t child);

/// The exit code, or 128 plus the number of the signal that killed the child.
int shellStatus(int waitStatus);

/// Runs a command to its end, and throws unless it succeeds.
void runChecked(const Command& command, const SpawnOptions& options = {});

/// Replaces this process with the command.
[[noreturn]] void execute(const Command& command);

/// The words after `--` on dp-hybrid's own command line, exactly as given; `parsed` if it has no
/// `--`. CLI11 would unpack a word such as `[a,b]` into a list.
Command commandAfterDashes(const Command& parsed);

/// The variable's value; empty if it is not set.
std::string environmentValue(const char* name);

} // namespace dp::cli
