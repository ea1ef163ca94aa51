// The part of java.lang.management that libraries ask for in passing: the process, its heap, and thread counts.
// The rest reaches JVM_GetManagement()'s table, which refuses.
#include <unistd.h>
#include <ctime>

#include "vm/jvm/boot/options.h"
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/runtime/boxing.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/host.h"
#include "vm/jvm/runtime/strings.h"
#include "vm/jvm/threads/java_thread.h"

namespace landspout::jvm {
namespace {

constexpr const char* kManagement = "sun/management/VMManagementImpl";

constinit KnownMethod new_memory_usage{"java/lang/management/MemoryUsage", "<init>", "(JJJJ)V"};
constinit KnownMethod all_threads{"java/lang/Thread", "getAllThreads", "()[Ljava/lang/Thread;"};
constinit KnownMethod is_daemon{"java/lang/Thread", "isDaemon", "()Z"};

const int64_t start_millis = epoch_millis();
const int64_t start_nanos = monotonic_nanos();

int64_t uptime_millis() { return (monotonic_nanos() - start_nanos) / millis_to_nanos(1); }

void declare_optional_support() {
  Class& klass = Loader::boot().load(kManagement);
  named_field<bool>(klass, klass.mirror, "currentThreadCpuTimeSupport") = true;
}

Object* memory_usage(Object*, bool of_heap) {
  constexpr int64_t kUndefined = -1;
  const HeapUsage usage = of_heap ? heap_usage() : HeapUsage();
  return new_memory_usage.construct(kUndefined, usage.total_bytes - usage.free_bytes, usage.total_bytes,
                                    of_heap ? static_cast<int64_t>(usage.max_bytes) : kUndefined);
}

int32_t count_daemons() {
  int32_t count = 0;
  for (Object* thread : elements<Object*>(all_threads.call<Object*>())) count += is_daemon.call<bool>(thread);
  return count;
}

/// Without support for other threads, the JDK asks only about the current one.
int64_t thread_cpu_nanos() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return millis_to_nanos(time.tv_sec * 1000) + time.tv_nsec;
}

}  // namespace

void add_management_builtins() {
  Builtins(kManagement)
      .ignore({"getVerboseClass", "getVerboseGC", "getUnloadedClassCount", "isThreadAllocatedMemoryEnabled",
               "isThreadContentionMonitoringEnabled"})
      .add("initOptionalSupportFields", declare_optional_support)
      .add("isThreadCpuTimeEnabled", [] { return true; })
      .add("getVmArguments0", [] { return new_string_array(vm_options().arguments); })
      .add("getStartupTime", [] { return start_millis; })
      .add("getUptime0", uptime_millis)
      .add("getProcessId", getpid)
      .add("getLiveThreadCount", [] { return all_threads.call<Object*>()->length; })
      .add("getDaemonThreadCount", count_daemons);
  Builtins("sun/management/MemoryImpl")
      .add("getMemoryUsage0", memory_usage)
      .add("getMemoryPools0",
           [] { return new_array(Loader::boot().load("[Ljava/lang/management/MemoryPoolMXBean;"), 0); })
      .add("getMemoryManagers0",
           [] { return new_array(Loader::boot().load("[Ljava/lang/management/MemoryManagerMXBean;"), 0); });
  Builtins("sun/management/ThreadImpl")
      .add("getThreads", [] { return all_threads.call<Object*>(); })
      .add("getThreadTotalCpuTime0", thread_cpu_nanos);
}

}  // namespace landspout::jvm
