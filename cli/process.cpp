#include "cli/process.h"

#include "cli/words.h"
#include "model/error.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace dp::cli {
namespace {

struct Signals {
  sigset_t blocked;
  sigset_t notIgnored;
};

Signals currentSignals() noexcept {
  Signals signals{};
  sigprocmask(SIG_BLOCK, nullptr, &signals.blocked);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&signals.notIgnored, number);
  }
  return signals;
}

const Signals kSignalsAtStart = currentSignals();

std::vector<char*> argvOf(const Command& command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

Error cannotStart(const std::string& program, int fault) {
  if (fault != ENOENT) return Error("cannot run {}: {}", program, std::strerror(fault));
  if (program.find('/') != std::string::npos)
    return Error("cannot run {}: there is no such program. Check the path, or build it first",
                 program);
  if (access(program.c_str(), X_OK) == 0)
    return Error("cannot run {0}: it is not on PATH. For the one in this folder, write ./{0}",
                 program);
  return Error("cannot run {}: it is not on PATH. Install it, or give its path", program);
}

} // namespace

pid_t spawn(const Command& command, const SpawnOptions& options) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &kSignalsAtStart.blocked);
  posix_spawnattr_setsigdefault(&attributes, &kSignalsAtStart.notIgnored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!options.output.empty())
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, options.output.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (!options.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

  pid_t child = 0;
  const std::vector<char*> argv = argvOf(command);
  const int fault = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (fault != 0) throw cannotStart(command.front(), fault);
  return child;
}

int waitFor(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    throw Error("cannot wait for process {}: {}", child, std::strerror(errno));
  return status;
}

int shellStatus(int waitStatus) {
  return WIFSIGNALED(waitStatus) ? 128 + WTERMSIG(waitStatus) : WEXITSTATUS(waitStatus);
}

void runChecked(const Command& command, const SpawnOptions& options) {
  if (const int status = shellStatus(waitFor(spawn(command, options))); status != 0)
    throw Error("`{}` failed with status {}", joinWords(command), status);
}

void execute(const Command& command) {
  const std::vector<char*> argv = argvOf(command);
  execvp(argv[0], argv.data());
  throw cannotStart(command.front(), errno);
}

Command commandAfterDashes(const Command& parsed) {
  Command words;
  std::ifstream commandLine("/proc/self/cmdline");
  for (std::string word; std::getline(commandLine, word, '\0');) words.push_back(word);
  const auto dashes = std::ranges::find(words, "--");
  return dashes == words.end() ? parsed : Command(dashes + 1, words.end());
}

std::string environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

} // namespace dp::cli
