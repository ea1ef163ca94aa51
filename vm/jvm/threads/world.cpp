#include "vm/jvm/threads/world.h"

#include <sched.h>

#include <cerrno>
#include <cstring>
#include <mutex>

#include "vm/jvm/threads/futex.h"

namespace landspout::jvm {
namespace {

using enum Whereabouts;

std::atomic<uint32_t> resumptions;

void wait_while(const Thread& native, Whereabouts whereabouts) {
  const int saved_errno = errno;
  for (uint32_t seen = resumptions; native.whereabouts == whereabouts; seen = resumptions)
    futex_wait(resumptions, seen);
  errno = saved_errno;
}

bool change(Thread& native, Whereabouts from, Whereabouts to) {
  return native.whereabouts.compare_exchange_strong(from, to);
}

/// The system ends the saved registers with a marker of half a word. With the stale upper half of an address, that
/// would point into the heap in some runs, and keep an object for good.
void clear_after_marker(const ucontext_t& context) {
  constexpr size_t kLayoutOffset = 464;  // See <asm/sigcontext.h>.
  auto* saved = reinterpret_cast<char*>(context.uc_mcontext.fpregs);
  const auto& layout = *reinterpret_cast<const _fpx_sw_bytes*>(saved + kLayoutOffset);
  if (layout.magic1 == FP_XSTATE_MAGIC1)
    std::memset(saved + layout.extended_size, 0, -layout.extended_size % sizeof(uintptr_t));
}

/// The system has saved the registers above this frame.
void on_stop_signal(int, siginfo_t*, void* context) {
  const Thread* thread = Thread::current_or_null();
  if (!thread || thread->carrier->whereabouts != Signalled) return;
  clear_after_marker(*static_cast<const ucontext_t*>(context));
  Thread& native = *thread->carrier;
  const uintptr_t earlier = native.stopped_at.exchange(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  native.whereabouts = Stopped;
  futex_wake(native.whereabouts, 1);
  wait_while(native, Stopped);
  native.stopped_at = earlier;
}

void install_handler() {
  struct sigaction action{};
  action.sa_sigaction = on_stop_signal;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  sigaction(kStopSignal, &action, nullptr);
}

void ask_to_stop(Thread& native) {
  while (!change(native, Outside, HeldOutside)) {
    if (!change(native, Inside, Signalled)) continue;
    pthread_kill(native.native_id, kStopSignal);
    return;
  }
}

}  // namespace

void join_world(Thread& thread) {
  static std::once_flag installed;
  std::call_once(installed, install_handler);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, kStopSignal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  thread.native_id = pthread_self();
  come_inside(thread);
}

void stop_world() {
  const Thread* self = Thread::current_or_null();
  for (Thread* native = Thread::first_native(); native; native = native->next()) {
    if (!self || native != self->carrier) ask_to_stop(*native);
  }
  for (Thread* native = Thread::first_native(); native; native = native->next()) {
    while (native->whereabouts == Signalled) futex_wait(native->whereabouts, static_cast<uint32_t>(Signalled));
  }
}

void resume_world() {
  for (Thread* native = Thread::first_native(); native; native = native->next()) {
    if (!change(*native, Stopped, Inside)) change(*native, HeldOutside, Outside);
  }
  ++resumptions;
  futex_wake_all(resumptions);
}

void go_outside(const Thread& thread, uintptr_t stack_end) {
  Thread& native = *thread.carrier;
  native.stopped_at.store(stack_end, std::memory_order_relaxed);
  while (!change(native, Inside, Outside)) sched_yield();  // The signal is on its way.
}

bool come_inside(const Thread& thread) {
  Thread& native = *thread.carrier;
  if (native.whereabouts < Outside) return false;
  while (!change(native, Outside, Inside)) wait_while(native, HeldOutside);
  return true;
}

}  // namespace landspout::jvm
