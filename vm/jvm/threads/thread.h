// The VM's state of one native thread that runs Java code.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <vector>

#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

struct Frame;
class LocalHandles;

constexpr size_t kGranule = 16;
constexpr size_t kMaxSmallObject = 256;

/// Stack below Thread::stack_limit, for the VM's own code and for native methods.
constexpr size_t kStackReserve = size_t{96} << 10;

constexpr int64_t kNoTimeout = INT64_MAX;

/// Lives in the collected heap, so a pointer to it stays valid after the thread has ended.
struct Thread {
  const void* jni_functions = nullptr;  // First, so that a Thread* is a JNIEnv*.
  Object* exception = nullptr;          // Thrown, and not yet caught.
  Frame* top_frame = nullptr;
  uintptr_t stack_limit = 0;  // A method whose frame lies below throws StackOverflowError.
  uint32_t lock_id = 0;       // Stands for this thread in the lock words of the objects that it owns.
  int32_t resume_bci = -1;    // See Compiler::on_loop().
  Object* object = nullptr;   // The java.lang.Thread.
  Object* scoped_value_cache = nullptr;
  std::array<std::array<Object*, kMaxSmallObject / kGranule + 1>, 2> free_lists{};  // By Contents, then by granules.
  LocalHandles* local_handles = nullptr;
  std::atomic<bool> has_permit = false;  // Of LockSupport.

  static Thread& current() { return *current_; }
  static Thread* current_or_null() { return current_; }

  /// A thread that does not run yet, or null if there is no memory or no lock id for one.
  static Thread* create();

  /// Makes this the Thread of the calling native thread, which must be registered with the heap.
  void enter();

  /// Undoes create() and enter().
  void retire();

  /// The threads between create() and retire(), as a scanned array that ends in null.
  static Thread** all();

  /// Sleeps until `is_done`, which is asked again after each wake(), or until the time is up.
  void block(const std::function<bool()>& is_done, int64_t timeout_nanos);
  void wake();

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Thread* current_ = nullptr;

  std::atomic<uint32_t> wake_count_ = 0;
  std::atomic<bool> is_blocked_ = false;
};

int64_t monotonic_nanos() noexcept;

/// Saturates at kNoTimeout.
int64_t millis_to_nanos(int64_t millis);

}  // namespace landspout::jvm
