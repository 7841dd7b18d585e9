#include "cli/profiled_process.h"

#include "parallel-analysis/analyser.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <future>

namespace dp::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<pid_t> gProgram;
/// The program may be running, and be sent a signal, before `spawn` has returned its number.
std::atomic<int> gPendingSignal;

void sendPendingSignal() {
  const pid_t program = gProgram;
  if (program <= 0) return;
  if (const int number = gPendingSignal.exchange(0); number != 0) kill(program, number);
}

/// The program decides what a signal means, and its profile so far is kept either way. A terminal
/// sends its signals to the program as well, so only the others are passed on. An ignored signal
/// stays ignored, since the program would inherit a handled one as the default.
void passSignalsOn() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int number, siginfo_t* info, void*) {
    if (info->si_code == SI_KERNEL) return;
    gPendingSignal = number;
    sendPendingSignal();
  };
  for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

/// Orphans become this process's children, so that they still find it among their ancestors.
int waitAmongOrphans(pid_t program) {
  int status = 0;
  for (pid_t ended = 0; ended != program && (ended >= 0 || errno == EINTR);) ended = wait(&status);
  gProgram = 0;
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  return status;
}

void showProgress(const Analyser& analyser, const std::future<Run>& analysis) {
  if (isatty(STDERR_FILENO) == 0 || analysis.wait_for(1s) == std::future_status::ready) return;
  const auto start = std::chrono::steady_clock::now() - 1s;
  // The cursor goes back to the start of the line, so that the program's output overwrites it.
  do {
    fmt::print(stderr, "\033[Kdp-hybrid: profiling, {} s, {} million instructions\r",
               (std::chrono::steady_clock::now() - start) / 1s,
               analyser.instructionsSoFar() / 1'000'000);
  } while (analysis.wait_for(500ms) != std::future_status::ready);
  fmt::print(stderr, "\033[K");
}

} // namespace

ProfiledProcess profileProcess(const Command& command, const AnalysisOptions& options,
                               EventTap* tap) {
  Analyser analyser(options);
  analyser.showEventsTo(tap);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  passSignalsOn();
  const pid_t program = gProgram = spawn(command);
  sendPendingSignal();

  std::future<int> status = std::async(std::launch::async, [&] {
    const int waitStatus = waitAmongOrphans(program);
    analyser.programEnded(WIFEXITED(waitStatus));
    return shellStatus(waitStatus);
  });
  std::future<Run> analysis = std::async(std::launch::async, [&] { return analyser.analyse(); });
  showProgress(analyser, analysis);
  return {analysis.get(), status.get()};
}

} // namespace dp::cli
