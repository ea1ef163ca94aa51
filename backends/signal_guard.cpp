#include "backends/signal_guard.h"

#include <array>
#include <csignal>
#include <mutex>

namespace landspout::backends {
namespace {

// Those that LLVM, which most drivers contain, takes over.
constexpr std::array kSignals = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,
                                 SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};

std::mutex mutex;
int living_guards = 0;
std::array<struct sigaction, kSignals.size()> saved;

}  // namespace

SignalGuard::SignalGuard() {
  const std::lock_guard lock(mutex);
  if (living_guards++ > 0) return;  // A driver's handlers may be in place right now.
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], nullptr, &saved[i]);
}

SignalGuard::~SignalGuard() {
  const std::lock_guard lock(mutex);
  --living_guards;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    struct sigaction current = {};
    sigaction(kSignals[i], nullptr, &current);
    if (current.sa_handler != saved[i].sa_handler) sigaction(kSignals[i], &saved[i], nullptr);
  }
}

}  // namespace landspout::backends
