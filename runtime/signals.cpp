// Gives signal handlers a stream of their own, since one may interrupt an event that is
// half written. Instrumented code calls these in place of libc's functions.
#include "runtime/runtime.h"

#include <csignal>

namespace dp::runtime {

int installAction(int number, const struct sigaction* action, struct sigaction* old)
    DP_EXPORT("sigaction");
sighandler_t installHandler(int number, sighandler_t handler) DP_EXPORT("signal");
sighandler_t installOneShotHandler(int number, sighandler_t handler) DP_EXPORT("__sysv_signal");

namespace {

/// Handlers of both kinds are called with three arguments, as the kernel calls them.
using Handler = void (*)(int, siginfo_t*, void*);

std::atomic<Handler> gHandlers[NSIG];

void runOnOwnStream(int number, siginfo_t* info, void* context) {
  noteUnprofiledThread();
  const unsigned running = beginHandler();
  gHandlers[number].load()(number, info, context);
  endHandler(running);
}

sighandler_t installWith(sighandler_t (*install)(int, sighandler_t), int number,
                         sighandler_t handler) {
  struct sigaction action{};
  struct sigaction old{};
  if (installAction(number, nullptr, &old) != 0) return SIG_ERR;
  // libc chooses the flags; then the handler is wrapped, with its signal held back meanwhile.
  sigset_t held;
  sigset_t before;
  sigemptyset(&held);
  sigaddset(&held, number);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  const bool installed = install(number, handler) != SIG_ERR &&
                         sigaction(number, nullptr, &action) == 0 &&
                         installAction(number, &action, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return installed ? old.sa_handler : SIG_ERR;
}

} // namespace

int installAction(int number, const struct sigaction* action, struct sigaction* old) {
  if (gChannel == nullptr || number <= 0 || number >= NSIG) return sigaction(number, action, old);
  const Handler previous = gHandlers[number];
  struct sigaction wrapped{};
  if (action != nullptr && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
      action->sa_sigaction != runOnOwnStream) {
    wrapped = *action;
    gHandlers[number] = action->sa_sigaction;
    wrapped.sa_sigaction = runOnOwnStream;
    action = &wrapped;
  }
  const int result = sigaction(number, action, old);
  if (result == 0 && old != nullptr && old->sa_sigaction == runOnOwnStream)
    old->sa_sigaction = previous;
  return result;
}

sighandler_t installHandler(int number, sighandler_t handler) {
  return installWith(signal, number, handler);
}

sighandler_t installOneShotHandler(int number, sighandler_t handler) {
  return installWith(sysv_signal, number, handler);
}

} // namespace dp::runtime
