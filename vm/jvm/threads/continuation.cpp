#include "vm/jvm/threads/continuation.h"

#include <sys/mman.h>

#include <mutex>

#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/java_thread.h"
#include "vm/jvm/threads/world.h"

namespace landspout::jvm {

struct Continuation {
  Object* object = nullptr;
  bool is_virtual_thread = false;
  bool has_ended = false;
  Thread* thread = nullptr;
  Thread* parent = nullptr;
};

namespace {

constexpr const char* kContinuation = "jdk/internal/vm/Continuation";
constinit KnownField<Continuation*> vm_continuation{kContinuation, kVmField};
constinit KnownMethod enter{kContinuation, "enter", "(Ljdk/internal/vm/Continuation;Z)V"};

/// A process may have only some 65,000 mappings. So stacks are never unmapped, and the system can join them all into a
/// few. Only the pages that are in use cost memory.
class StackPool {
 public:
  std::optional<StackBounds> take() {
    const std::lock_guard lock(mutex_);
    if (warm_.empty() && cold_.empty()) map_more();
    std::vector<uintptr_t>& stacks = warm_.empty() ? cold_ : warm_;
    if (stacks.empty()) return std::nullopt;
    const uintptr_t low = stacks.back();
    stacks.pop_back();
    return StackBounds{low, low + bytes_};
  }

  void give_back(StackBounds stack) {
    std::unique_lock lock(mutex_);
    if (warm_.size() < kBatch) return warm_.push_back(stack.low);
    lock.unlock();
    madvise(std::bit_cast<void*>(stack.low), bytes_, MADV_DONTNEED);
    lock.lock();
    cold_.push_back(stack.low);
  }

 private:
  static constexpr size_t kBatch = 64;

  void map_more() {
    void* start = mmap(std::bit_cast<void*>(next_address_), kBatch * bytes_, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return;
    next_address_ += kBatch * bytes_;
    madvise(start, kBatch * bytes_, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < kBatch; ++i) {
      cold_.push_back(reinterpret_cast<uintptr_t>(start) + i * bytes_);
      guard(std::bit_cast<void*>(cold_.back()));
    }
  }

  /// Java code checks the depth itself. This stops native code that overflows before it reaches the next stack.
  void guard(void* low_end) {
    constexpr int kInstallGuard = 102;  // MADV_GUARD_INSTALL, since Linux 6.13. Before, a guard takes two mappings.
    constexpr size_t kMostMappedGuards = 16'384;
    constexpr size_t kGuardBytes = size_t{16} << 10;
    if (madvise(low_end, kGuardBytes, kInstallGuard) != 0 && mapped_guards_++ < kMostMappedGuards)
      mprotect(low_end, kGuardBytes, PROT_NONE);
  }

  const size_t bytes_ = stack_bytes_for(0);
  /// Far from the heap. The collector takes words that point between its parts for a reason to shun pages.
  uintptr_t next_address_ = uintptr_t{1} << 44;
  size_t mapped_guards_ = 0;
  std::mutex mutex_;
  std::vector<uintptr_t> warm_;
  std::vector<uintptr_t> cold_;  // Their pages have gone back to the system.
};

StackPool& stack_pool() {
  static StackPool pool;
  return pool;
}

/// What belongs to the carrier goes with it.
void hand_over(Thread& from, Thread& to) {
  to.carrier = from.carrier;
  to.carrier->mounted = &to;
  to.object = from.object;
  to.scoped_value_cache = from.scoped_value_cache;
  to.free_lists = from.free_lists;
  std::atomic_signal_fence(std::memory_order_release);
  from.free_lists = {};
  to.make_current();
}

/// What lies at the end of a suspended stack.
struct Suspension {
  std::array<uintptr_t, 6> registers;
  void (*resume)();
};

/// The C library's swapcontext() makes a system call, and its kilobyte would cost most waiting threads a second page.
[[gnu::naked]] void switch_stacks(uintptr_t* /*own_end*/, uintptr_t /*other_end*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rdi); mov %rsi, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

void change_sides(Thread& from, Thread& to) {
  hand_over(from, to);
  switch_stacks(&from.suspended_at, to.suspended_at);
}

void run_from_start() {
  Thread& thread = Thread::current();
  Continuation& continuation = *thread.continuation;
  enter.method().call(thread, pack_arguments(continuation.object, false).data());
  continuation.has_ended = true;
  yield_continuation(thread);
}

Continuation& create(Object* object, bool is_virtual_thread) {
  void* memory = or_out_of_memory(allocate_scanned_memory(sizeof(Continuation)));
  auto& continuation = *new (memory) Continuation{object, is_virtual_thread};
  const std::optional<StackBounds> stack = stack_pool().take();
  if (stack) continuation.thread = Thread::create(&continuation);
  if (!continuation.thread) {
    if (stack) stack_pool().give_back(*stack);
    raise("java/lang/OutOfMemoryError", "unable to create a stack for a virtual thread");
  }
  continuation.thread->set_stack(*stack);
  // Above it lies a return address of null, where an unwinder stops.
  auto* return_address = new (std::bit_cast<void**>(stack->high) - 1) void*();
  auto* start = new (reinterpret_cast<Suspension*>(return_address) - 1) Suspension{.resume = run_from_start};
  std::atomic_signal_fence(std::memory_order_release);
  continuation.thread->suspended_at = reinterpret_cast<uintptr_t>(start);
  if (is_virtual_thread) set_thread_of(Thread::current().object, continuation.thread);
  return *(vm_continuation(object) = &continuation);
}

void end(Continuation& continuation) {
  Thread& thread = *continuation.thread;
  vm_continuation(continuation.object) = nullptr;
  if (continuation.is_virtual_thread) set_thread_of(thread.object, nullptr);
  thread.retire();
  stack_pool().give_back(thread.stack);
  if (thread.exception) raise(thread.exception);
}

}  // namespace

void run_continuation(Object* continuation, bool is_virtual_thread) {
  Continuation* started = vm_continuation(continuation);
  Continuation& running = started ? *started : create(continuation, is_virtual_thread);
  running.parent = &Thread::current();
  change_sides(*running.parent, *running.thread);
  if (running.has_ended) end(running);
}

void yield_continuation(Thread& thread) { change_sides(thread, *thread.continuation->parent); }

bool can_unmount(const Thread& thread) {
  return thread.continuation && thread.continuation->is_virtual_thread && thread.pins == 0;
}

Thread* thread_of_continuation(Object* continuation) {
  const Continuation* started = vm_continuation(continuation);
  return started ? started->thread : nullptr;
}

}  // namespace landspout::jvm
