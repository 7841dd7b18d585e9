#include "cli/patching/child.h"

#include "model/error.h"
#include "model/files.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>

namespace dp::cli {
namespace {

volatile std::sig_atomic_t gInterrupted = 0;

class Descriptor {
public:
  Descriptor(long number, std::string_view purpose) : number_(static_cast<int>(number)) {
    if (number < 0) throw Error("cannot {}: {}", purpose, std::strerror(errno));
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  operator int() const { return number_; }
  [[nodiscard]] std::string contents() const {
    return readFile(fmt::format("/proc/self/fd/{}", number_)).value_or("");
  }

private:
  int number_;
};

long landlockVersion() {
  return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

/// All that change a file or a folder. The bits after the first version's are REFER and TRUNCATE.
std::uint64_t writingRights() {
  constexpr std::uint64_t kReading =
      LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
  return ((LANDLOCK_ACCESS_FS_MAKE_SYM << std::min(landlockVersion(), 3L)) - 1) & ~kReading;
}

void addRules(std::optional<Descriptor>& rules,
              const std::vector<std::filesystem::path>& writable) {
  const landlock_ruleset_attr handled{.handled_access_fs = writingRights()};
  rules.emplace(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled.handled_access_fs, 0),
                "confine the program");
  for (const std::filesystem::path& path : writable) {
    const Descriptor folder(open(path.c_str(), O_PATH | O_CLOEXEC), "open " + path.string());
    const landlock_path_beneath_attr rule{handled.handled_access_fs, folder};
    if (syscall(SYS_landlock_add_rule, int{*rules}, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
      throw Error("cannot confine the program: {}", std::strerror(errno));
  }
}

/// A pipe that holds one byte.
int tellTalePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return -1;
  const Descriptor writer(ends[1], "make a pipe");
  return write(writer, "\n", 1) == 1 ? ends[0] : -1;
}

/// `env` does after the fork what a process with threads may not.
Command underEnv(const Child& child) {
  Command words{"/usr/bin/env", "--default-signal=PIPE,XFSZ"};
  if (!child.folder.empty()) words.push_back("--chdir=" + child.folder.string());
  for (const auto& [name, value] : child.environment) words.push_back(name + "=" + value);
  // It would take a program with `=` in its path for one more variable.
  if (child.command.front().find('=') != std::string::npos)
    words.insert(words.end(), {"nice", "-n0"});
  words.insert(words.end(), child.command.begin(), child.command.end());
  return words;
}

pid_t start(const Child& child, int in, int out, int err) {
  std::optional<Descriptor> rules;
  if (!child.writable.empty()) addRules(rules, child.writable);
  Command words = underEnv(child);
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const pid_t process = fork();
  if (process < 0) throw Error("cannot start {}: {}", child.command.front(), std::strerror(errno));
  if (process > 0) return process;
  const bool ready = setpgid(0, 0) == 0 && dup2(in, STDIN_FILENO) >= 0 &&
                     dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0 &&
                     prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
                     (!rules || (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                                 syscall(SYS_landlock_restrict_self, int{*rules}, 0) == 0));
  if (ready) execv(argv[0], argv.data());
  _exit(126);
}

} // namespace

bool canConfine() { return landlockVersion() > 0; }

void catchInterrupts() {
  std::signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(number, [](int) { gInterrupted = 1; }) == SIG_IGN) std::signal(number, SIG_IGN);
}

Ending runChild(const Child& child) {
  const Descriptor in(child.input.empty() ? tellTalePipe()
                                          : open(child.input.c_str(), O_RDONLY | O_CLOEXEC),
                      "read the input " + child.input);
  const Descriptor out(memfd_create("stdout", MFD_CLOEXEC), "keep the output");
  const Descriptor err(memfd_create("stderr", MFD_CLOEXEC), "keep the output");
  const auto began = std::chrono::steady_clock::now();
  const pid_t process = start(child, in, out, err);
  const Descriptor handle(syscall(SYS_pidfd_open, process, 0), "watch the program");
  pollfd ended{handle, POLLIN};
  const int ready =
      gInterrupted != 0
          ? -1
          : poll(&ended, 1,
                 child.mostSeconds > 0 ? static_cast<int>(std::min(child.mostSeconds * 1000, 2e9))
                                       : -1);
  Ending ending{
      .timedOut = ready == 0,
      .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count()};
  // Also what it left running, which could write during the next run.
  kill(process, SIGKILL);
  kill(-process, SIGKILL);
  ending.status = shellStatus(waitFor(process));
  if (ready < 0) throw Error("interrupted");
  int unread = 0;
  ending.readInput = child.input.empty() && ioctl(in, FIONREAD, &unread) == 0 && unread == 0;
  ending.out = out.contents();
  ending.err = err.contents();
  return ending;
}

} // namespace dp::cli
