// Thread, parking, and the closing of shared arenas.
#include <sched.h>

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/runtime/backtrace.h"
#include "vm/jvm/runtime/boxing.h"
#include "vm/jvm/runtime/host.h"
#include "vm/jvm/threads/java_thread.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm {
namespace {

constinit KnownClass virtual_thread{"java/lang/BaseVirtualThread"};

/// The JDK keeps the lower ids for itself.
int64_t next_thread_id = 4;

Object* current_thread() noexcept { return Thread::current().object; }

void sleep(int64_t nanos) {
  Thread& thread = Thread::current();
  {
    const StatusScope status(thread, ThreadStatus::TimedWaiting);
    thread.block([&] { return is_interrupted(thread); }, nanos);
  }
  raise_if_interrupted(thread, "sleep interrupted");
}

/// `time` is a deadline in milliseconds of the epoch, or else a timeout in nanoseconds with 0 for none.
void park(Object*, bool is_deadline, int64_t time) {
  Thread& thread = Thread::current();
  if (time < 0) return;
  const int64_t timeout = is_deadline ? millis_to_nanos(std::max<int64_t>(time - epoch_millis(), 0))
                          : time == 0 ? kNoTimeout
                                      : time;
  const StatusScope status(thread, time == 0 ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
  thread.block([&] { return thread.has_permit.exchange(false) || is_interrupted(thread); }, timeout);
}

void unpark(Object* java_thread) {
  if (Thread* thread = thread_of(java_thread)) {
    thread->has_permit = true;
    thread->wake();
  }
}

Object* platform_threads() {
  std::vector<Object*, RootAllocator<Object*>> objects;
  for (Thread** thread = Thread::all(); *thread; ++thread) {
    Object* object = (*thread)->object;
    if (thread_of(object) && !is_instance(object, *virtual_thread)) objects.push_back(object);
  }
  return new_array_from(array_class_of(*known::thread), objects, std::identity());
}

Object* stack_trace(Object* java_thread) {
  const Thread* thread = thread_of(java_thread);
  return thread ? stack_trace_of(*thread) : nullptr;
}

Object* stack_traces(Object* threads) {
  return new_array_from(Loader::boot().load("[[Ljava/lang/StackTraceElement;"), elements<Object*>(threads),
                        stack_trace);
}

bool is_in_scoped_access(const Thread& thread) {
  FrameWalker walker(thread);
  for (Activation next = walker.next(); next.method; next = walker.next()) {
    if (next.method->is_scoped) return true;
  }
  return false;
}

/// The arena is already marked closed, so an access that starts from now on fails. Once each thread has been seen
/// outside any access, none can still be using the memory.
void await_scoped_accesses() {
  Thread** unseen = Thread::all();
  for (;;) {
    with_other_threads_paused([&] {
      Thread** kept = unseen;
      for (Thread** thread = unseen; *thread; ++thread) {
        if (*thread != &Thread::current() && is_in_scoped_access(**thread)) *kept++ = *thread;
      }
      *kept = nullptr;
    });
    if (!*unseen) return;
    sched_yield();
  }
}

}  // namespace

void add_thread_builtins() {
  Builtins("java/lang/Thread")
      .ignore({"registerNatives", "setPriority0", "setNativeName", "clearInterruptEvent",
               "ensureMaterializedForStackWalk", "findScopedValueBindings"})
      .add("currentThread", current_thread)
      .add("currentCarrierThread", current_thread)
      .add("scopedValueCache", []() noexcept { return Thread::current().scoped_value_cache; })
      .add("setScopedValueCache", [](Object* cache) noexcept { Thread::current().scoped_value_cache = cache; })
      .add("getNextThreadIdOffset", []() noexcept { return &next_thread_id; })
      .add("start0", start_thread)
      .add("yield0", sched_yield)
      .add("sleepNanos0", sleep)
      .add("interrupt0", unpark)
      .add("holdsLock", [](Object* object) { return holds_monitor(Thread::current(), non_null(object)); })
      .add("getThreads", platform_threads)
      .add("getStackTrace0", stack_trace)
      .add("dumpThreads", stack_traces);
  Builtins("java/lang/VirtualThread").ignore({"registerNatives"});
  Builtins("jdk/internal/misc/Unsafe").add("park", park).add("unpark", [](Object*, Object* thread) { unpark(thread); });
  Builtins("jdk/internal/misc/ScopedMemoryAccess")
      .ignore({"registerNatives"})
      .add("closeScope0", await_scoped_accesses);
}

}  // namespace landspout::jvm
