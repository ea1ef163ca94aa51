#include "vm/jvm/boot/boot.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "system/early_driver.h"
#include "system/signal_name.h"
#include "vm/jvm/boot/options.h"
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/verify.h"
#include "vm/jvm/heap/fixed_heap.h"
#include "vm/jvm/jit/jit.h"
#include "vm/jvm/jni/native_call.h"
#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/offload/offload.h"
#include "vm/jvm/runtime/backtrace.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/threads/java_thread.h"

namespace landspout::jvm {
namespace {

constinit KnownMethod init_phase_1{"java/lang/System", "initPhase1", "()V"};
constinit KnownMethod init_phase_2{"java/lang/System", "initPhase2", "(ZZ)I"};
constinit KnownMethod init_phase_3{"java/lang/System", "initPhase3", "()V"};

Class& initialize(const char* name) { return initialize(Loader::boot().load(name)); }

template <typename T>
void set_static(Class& klass, const char* name, T value) {
  named_field<T>(klass, klass.mirror, name) = value;
}

/// Java learns of a closed pipe or an oversized file from the failing call. Unlike SIG_IGN, children do not inherit
/// this.
void survive_io_signals() {
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int) {});
}

/// A fault may only mean that an array is on a device. Otherwise this says where Java was when native code crashed, and
/// the signal then ends the process as it would have.
void report_crashes() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int number, siginfo_t* info, void* context) {
    constexpr greg_t kWriteBit = 2;
    const bool is_write = (static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & kWriteBit) != 0;
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR && resolve_fault(info->si_addr, is_write)) return;
    std::signal(number, SIG_DFL);
    fmt::print(stderr, "fatal error: SIG{} in native code or in Landspout's VM\n", system::signal_name(number));
    if (const Thread* thread = Thread::current_or_null()) print_frames(*thread);
    std::raise(number);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGILL}) sigaction(number, &action, nullptr);
}

void start_core_classes() {
  set_static(initialize("java/lang/String"), "COMPACT_STRINGS", true);
  for (const char* name : {"java/lang/System", "java/lang/Class", "java/lang/ThreadGroup"}) initialize(name);
  Class& constants = initialize("jdk/internal/misc/UnsafeConstants");
  set_static<int32_t>(constants, "ADDRESS_SIZE0", sizeof(void*));
  set_static<int32_t>(constants, "PAGE_SIZE", getpagesize());
  set_static(constants, "UNALIGNED_ACCESS", true);
  create_main_thread();
  for (const char* name : {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"}) initialize(name);
  prepare_resource_errors();
}

void start_class_library() {
  start_core_classes();
  init_phase_1.call();
  // These depend on one another, so two threads that began with different ones would deadlock.
  for (const char* name :
       {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"}) {
    initialize(name);
  }
  // On failure this has printed the reason.
  if (init_phase_2.call<int32_t>(/*print_to_stderr=*/true, /*print_stack_trace=*/false) != 0) std::_Exit(EXIT_FAILURE);
  init_phase_3.call();
}

}  // namespace

bool boot() {
  const Options& options = vm_options();
  survive_io_signals();
  report_crashes();
  start_heap(options.heap);
  if (options.properties.contains(system::kEarlyDriverProperty)) system::start_cuda_driver();
  set_default_stack_size(options.stack_bytes);
  set_verification_enabled(options.verify);
  Thread::create()->enter();
  add_all_builtins();
  load_java_library(options.java_home);
  if (leave_pending([&] {
        Loader::start(options.java_home);
        start_class_library();
      })) {
    jit::start();
    start_offloading();
    return true;
  }
  fmt::print(stderr, "Error occurred during initialization of VM\n");
  print_throwable(Thread::current().exception);
  return false;
}

}  // namespace landspout::jvm
