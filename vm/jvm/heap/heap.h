// Allocation and collection, on the Boehm collector. Stacks and registers are scanned conservatively, so runtime code
// and compiled code hold references in ordinary variables. Memory from `new` or `malloc` is not scanned.
#pragma once

#include <functional>

#include "vm/jvm/classes/class.h"
#include "vm/jvm/threads/thread.h"

namespace landspout::jvm {

struct HeapSettings {
  size_t initial_bytes = 0;
  size_t max_bytes = 0;
  uint32_t stress_period = 0;  // If not 0, collect at every so many refills of a free list.
};

void start_heap(const HeapSettings& settings);

/// Zeroed memory, from the thread's free list, or null if that is empty. The first word must be overwritten.
inline Object* pop_free_list(Thread& thread, Contents contents, size_t bytes) {
  if (bytes > kMaxSmallObject) return nullptr;
  Object*& head = thread.free_lists[static_cast<size_t>(contents)][(bytes + kGranule - 1) / kGranule];
  Object* object = head;
  if (object) head = field_at<Object*>(object, 0);
  return object;
}

inline size_t array_bytes(const Class& array_class, int32_t length) {
  return kArrayDataOffset + size_t{array_class.element_size} * static_cast<uint32_t>(length);
}

/// These raise OutOfMemoryError or NegativeArraySizeException. None initializes the class or runs a constructor.
Object* new_instance(Class& klass);
Object* new_array(Class& array_class, int32_t length);
Object* new_multi_array(Class& array_class, std::span<const int32_t> lengths);
Object* shallow_copy(Object* original);

/// Makes the object a root for the life of the VM, so that unscanned memory may point to it.
Object* keep_forever(Object* object);

/// Scanned memory that stays until it is freed.
void* allocate_root_memory(size_t bytes);
void free_root_memory(void* memory);

/// Scanned memory that the collector frees.
void* allocate_scanned_memory(size_t bytes);

/// Lets a standard container hold references.
template <typename T>
struct RootAllocator {
  using value_type = T;
  RootAllocator() = default;
  template <typename U>
  explicit RootAllocator(const RootAllocator<U>&) {}
  T* allocate(size_t count) { return static_cast<T*>(allocate_root_memory(count * sizeof(T))); }
  void deallocate(T* memory, size_t) { free_root_memory(static_cast<void*>(memory)); }
  bool operator==(const RootAllocator&) const = default;
};

/// A thread may touch the heap only between these.
void register_thread_with_heap();
void unregister_thread_from_heap();

/// Runs `action` while all other registered threads are paused anywhere. It must not allocate or take a lock.
void with_other_threads_paused(const std::function<void()>& action);

void collect_garbage();

struct HeapUsage {
  size_t total_bytes, free_bytes, max_bytes;
};
HeapUsage heap_usage();

}  // namespace landspout::jvm
