#include "vm/jvm/threads/monitor.h"

#include <list>
#include <mutex>
#include <unordered_map>

#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/futex.h"
#include "vm/jvm/threads/java_thread.h"

namespace landspout::jvm {
namespace {

constexpr uint32_t kOneEntry = kMaxLockId + 1;
constexpr uint32_t kContended = 1U << 31;
constexpr uint32_t kEntryMask = kContended - kOneEntry;
constexpr int kSpins = 64;

/// Entries beyond what a lock word can count.
thread_local std::unordered_map<Object*, size_t> excess_entries;

struct Waiter {
  Object* object;
  Thread* thread;
  std::atomic<bool> is_notified = false;
};

struct WaitList {
  std::mutex mutex;
  std::list<Waiter*> waiters;
};

WaitList& wait_list_of(const Object* object) {
  static std::array<WaitList, 256> lists;
  return lists[identity_hash(object) % lists.size()];
}

void acquire(Thread& thread, Object* object) {
  const std::atomic_ref word(object->lock);
  for (int spin = 0; spin < kSpins; ++spin) {
    uint32_t expected = 0;
    if (word.load(std::memory_order_relaxed) == 0 && word.compare_exchange_strong(expected, thread.lock_id)) return;
    __builtin_ia32_pause();
  }
  const StatusScope status(thread, ThreadStatus::Blocked);
  for (;;) {
    // A thread that has slept cannot know that it was the last, so it takes the monitor as contended.
    uint32_t seen = 0;
    if (word.compare_exchange_strong(seen, thread.lock_id | kContended)) return;
    if (word.compare_exchange_strong(seen, seen | kContended)) futex_wait(object->lock, seen | kContended);
  }
}

/// Gives up all entries, and returns their part of the lock word.
uint32_t release(Object* object) {
  const uint32_t last = std::atomic_ref(object->lock).exchange(0);
  if (last & kContended) futex_wake(object->lock, 1);
  return last & kEntryMask;
}

bool has_full_count(Object* object) { return (std::atomic_ref(object->lock).load() & kEntryMask) == kEntryMask; }

}  // namespace

void enter_monitor_slowly(Thread& thread, Object* object) noexcept {
  if (!holds_monitor(thread, object)) {
    acquire(thread, object);
  } else if (has_full_count(object)) {
    ++excess_entries[object];
  } else {
    std::atomic_ref(object->lock) += kOneEntry;
  }
}

bool exit_monitor_slowly(Thread& thread, Object* object) noexcept {
  if (!holds_monitor(thread, object)) return false;
  const std::atomic_ref word(object->lock);
  if (has_full_count(object) && excess_entries.contains(object)) {
    if (--excess_entries[object] == 0) excess_entries.erase(object);
  } else if (word & kEntryMask) {
    word -= kOneEntry;
  } else {
    release(object);
  }
  return true;
}

void raise_not_owner() { raise("java/lang/IllegalMonitorStateException", "current thread is not owner"); }

void wait_on_monitor(Object* object, int64_t timeout_nanos) {
  Thread& thread = Thread::current();
  if (!holds_monitor(thread, object)) raise_not_owner();
  Waiter waiter{object, &thread};
  WaitList& list = wait_list_of(object);
  std::unique_lock lock(list.mutex);
  const auto position = list.waiters.insert(list.waiters.end(), &waiter);
  lock.unlock();

  const uint32_t entries = release(object);
  {
    const StatusScope status(thread, timeout_nanos == kNoTimeout ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
    thread.block([&] { return waiter.is_notified || is_interrupted(thread); }, timeout_nanos);
  }
  lock.lock();
  if (!waiter.is_notified) list.waiters.erase(position);
  lock.unlock();
  enter_monitor(thread, object);
  std::atomic_ref(object->lock) += entries;
  if (!waiter.is_notified) raise_if_interrupted(thread, nullptr);
}

void notify_monitor(Object* object, bool all) {
  if (!holds_monitor(Thread::current(), object)) raise_not_owner();
  WaitList& list = wait_list_of(object);
  const std::lock_guard lock(list.mutex);
  for (auto position = list.waiters.begin(); position != list.waiters.end();) {
    Waiter& waiter = **position;
    if (waiter.object != object) {
      ++position;
      continue;
    }
    position = list.waiters.erase(position);
    waiter.is_notified = true;
    waiter.thread->wake();
    if (!all) return;
  }
}

}  // namespace landspout::jvm
