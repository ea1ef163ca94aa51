#include "vm/jvm/threads/thread.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <mutex>

#include "vm/jvm/heap/heap.h"
#include "vm/jvm/jni/functions.h"
#include "vm/jvm/jni/handles.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/futex.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm {
namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;

std::mutex mutex;
std::vector<Thread*, RootAllocator<Thread*>> threads;  // By lock id, less one.
std::vector<uint32_t> free_ids;

uintptr_t stack_low_end() {
  pthread_attr_t attributes;
  void* low_end = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &low_end, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(low_end);
}

}  // namespace

Thread* Thread::create() {
  void* memory = allocate_scanned_memory(sizeof(Thread));
  const std::lock_guard lock(mutex);
  if (!memory || (free_ids.empty() && threads.size() == kMaxLockId)) return nullptr;
  if (free_ids.empty()) {
    threads.push_back(nullptr);
    free_ids.push_back(threads.size());
  }
  auto* thread = new (memory) Thread();
  thread->jni_functions = &jni_function_table();
  thread->local_handles = new LocalHandles();
  thread->lock_id = free_ids.back();
  free_ids.pop_back();
  return threads[thread->lock_id - 1] = thread;
}

void Thread::enter() {
  current_ = this;
  stack_limit = stack_low_end() + kStackReserve;
}

void Thread::retire() {
  delete std::exchange(local_handles, nullptr);
  free_lists = {};
  if (current_ == this) current_ = nullptr;
  const std::lock_guard lock(mutex);
  threads[lock_id - 1] = nullptr;
  free_ids.push_back(lock_id);
}

Thread** Thread::all() {
  std::unique_lock lock(mutex);
  auto** list = static_cast<Thread**>(allocate_scanned_memory((threads.size() + 1) * sizeof(Thread*)));
  if (list) std::copy_if(threads.begin(), threads.end(), list, [](Thread* thread) { return thread != nullptr; });
  lock.unlock();
  if (!list) raise_out_of_memory();
  return list;
}

void Thread::block(const std::function<bool()>& is_done, int64_t timeout_nanos) {
  const int64_t start = monotonic_nanos();
  is_blocked_ = true;
  for (uint32_t seen = wake_count_; !is_done(); seen = wake_count_) {
    const int64_t left = timeout_nanos - (monotonic_nanos() - start);
    if (left <= 0) break;
    const timespec timeout{left / kNanosPerSecond, left % kNanosPerSecond};
    futex_wait(wake_count_, seen, timeout_nanos == kNoTimeout ? nullptr : &timeout);
  }
  is_blocked_ = false;
}

void Thread::wake() {
  ++wake_count_;
  if (is_blocked_) futex_wake_all(wake_count_);
}

int64_t monotonic_nanos() noexcept {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int64_t millis_to_nanos(int64_t millis) {
  constexpr int64_t kNanosPerMilli = 1'000'000;
  return millis > kNoTimeout / kNanosPerMilli ? kNoTimeout : millis * kNanosPerMilli;
}

}  // namespace landspout::jvm
