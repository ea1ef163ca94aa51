#include "vm/jvm/heap/heap.h"

#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "vm/jvm/classes/unloading.h"
#include "vm/jvm/heap/references.h"
#include "vm/jvm/heap/stack_roots.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

constexpr int32_t kMaxArrayLength = INT32_MAX - 2;
constexpr size_t kBlockBytes = 4096;  // The collector's.
constexpr size_t kCacheLineBytes = 64;
constexpr uint32_t kRefillsPerWipe = 61;

HeapSettings settings;
std::array<int, 2> small_kinds;  // By Contents.

/// Our own kinds leave out the collector's padding byte. The one for primitives scans only the first word, which links
/// the thread's free list.
void define_small_kinds() {
  small_kinds[static_cast<size_t>(Contents::References)] = GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1);
  small_kinds[static_cast<size_t>(Contents::Primitives)] =
      GC_new_kind(GC_new_free_list(), sizeof(void*) | GC_DS_LENGTH, 0, 1);
}

/// A native thread's free lists for larger objects, by Contents and then by how many fit in a block. They are not in
/// its Thread, since each virtual thread has one of those.
class MediumLists {
 public:
  MediumLists() = default;
  MediumLists(const MediumLists&) = delete;
  MediumLists& operator=(const MediumLists&) = delete;
  ~MediumLists() { free_root_memory(std::exchange(heads_, nullptr)); }

  Object*& head(Contents contents, size_t per_block) {
    if (!heads_) heads_ = static_cast<Heads*>(allocate_root_memory(sizeof(Heads)));
    return (*heads_)[static_cast<size_t>(contents)][per_block];
  }

 private:
  using Heads = std::array<std::array<Object*, kBlockBytes / kMaxSmallObject>, 2>;
  Heads* heads_ = nullptr;
};

/// Fills an empty list with the free objects of one block or a few.
[[gnu::noinline]] void refill(Object*& head, Contents contents, size_t object_bytes) {
  Thread& thread = Thread::current();
  [[gnu::tls_model("initial-exec")]] static constinit thread_local uint32_t refills = 0;
  if (++refills % kRefillsPerWipe == 0) thread.stack_limit |= kWantsWipe;
  if (settings.stress_period != 0 && refills % settings.stress_period == 0) collect_garbage();
  if (!make_room(object_bytes)) return;
  call_collector([&] {
    GC_generic_malloc_many(object_bytes, small_kinds[static_cast<size_t>(contents)], reinterpret_cast<void**>(&head));
  });
  // The next block is likely to be the next one used, and the processor does not fetch ahead across pages.
  const uintptr_t next = (reinterpret_cast<uintptr_t>(head) | (kBlockBytes - 1)) + 1;
  for (size_t at = 0; at < kBlockBytes; at += kCacheLineBytes) __builtin_prefetch(std::bit_cast<void*>(next + at), 1);
  unload_dead_classes();
}

Object* take_from(Object*& head, Contents contents, size_t object_bytes) {
  if (!head) refill(head, contents, object_bytes);
  Object* object = head;
  if (object) head = field_at<Object*>(object, 0);
  return object;
}

Object* allocate_small(Contents contents, size_t bytes) {
  const size_t granules = (bytes + kGranule - 1) / kGranule;
  return take_from(Thread::current().free_lists[static_cast<size_t>(contents)][granules], contents,
                   granules * kGranule);
}

Object* allocate_medium(Contents contents, size_t bytes) {
  [[clang::always_destroy]] static thread_local MediumLists lists;
  const size_t per_block = kBlockBytes / kGranule / ((bytes + kGranule - 1) / kGranule);
  return take_from(lists.head(contents, per_block), contents, kBlockBytes / kGranule / per_block * kGranule);
}

[[gnu::noinline]] Object* try_allocate(const Class& klass, Contents contents, size_t bytes) {
  if (klass.strength != Strength::Strong) return try_allocate_reference(klass);
  if (bytes <= kMaxSmallObject) return allocate_small(contents, bytes);
  if (bytes <= kBlockBytes / 2) return allocate_medium(contents, bytes);
  unload_dead_classes();
  if (contents == Contents::References || !klass.is_array())
    return static_cast<Object*>(allocate_of_kind(bytes, GC_I_NORMAL));
  void* memory = allocate_of_kind(bytes, GC_I_PTRFREE);
  return static_cast<Object*>(memory ? std::memset(memory, 0, bytes) : nullptr);
}

[[gnu::always_inline]] inline Object* allocate(Class& klass, Contents contents, size_t bytes) {
  Object* object = klass.strength == Strength::Strong ? pop_free_list(Thread::current(), contents, bytes) : nullptr;
  if (!object) object = or_out_of_memory(try_allocate(klass, contents, bytes));
  object->klass = &klass;
  return object;
}

Object* allocate(Class& klass, size_t bytes) { return allocate(klass, klass.contents, bytes); }

Object* fill_dimensions(Class& array_class, std::span<const int32_t> lengths) {
  Object* array = new_array(array_class, lengths[0]);
  if (lengths.size() == 1) return array;
  for (Object*& row : elements<Object*>(array)) row = fill_dimensions(*array_class.component, lengths.subspan(1));
  return array;
}

void check_length(int32_t length) {
  if (length < 0) raise("java/lang/NegativeArraySizeException", std::to_string(length));
}

}  // namespace

void start_heap(const HeapSettings& heap_settings) {
  settings = heap_settings;
  start_collector(settings);
  define_small_kinds();
  start_reference_processing();
}

Object* new_instance(Class& klass) { return allocate(klass, klass.instance_size); }

Object* new_array(Class& array_class, int32_t length) {
  check_length(length);
  if (length > kMaxArrayLength) raise("java/lang/OutOfMemoryError", "Requested array size exceeds VM limit");
  Object* array = allocate(array_class, array_bytes(array_class, length));
  array->length = length;
  return array;
}

Object* new_pointer_array(int32_t length) {
  Object* array = allocate(*known::long_array, Contents::References, array_bytes(*known::long_array, length));
  array->length = length;
  return array;
}

Object* new_multi_array(Class& array_class, std::span<const int32_t> lengths) {
  std::for_each(lengths.begin(), lengths.end(), check_length);
  return fill_dimensions(array_class, lengths);
}

Object* shallow_copy(Object* original) {
  Class& klass = *original->klass;
  const size_t bytes = klass.is_array() ? array_bytes(klass, original->length) : klass.instance_size;
  Object* copy = allocate(klass, bytes);
  std::memcpy(&copy->length, &original->length, bytes - kFirstFieldOffset);
  return copy;
}

void add_root(const void* pointer) {
  constexpr size_t kChunkLength = 1023;
  static std::mutex mutex;
  static std::span<const void*> room;
  const std::lock_guard lock(mutex);
  if (room.empty()) room = {RootAllocator<const void*>().allocate(kChunkLength), kChunkLength};
  room[0] = pointer;
  room = room.subspan(1);
}

void* allocate_of_kind(size_t bytes, int kind) {
  void* memory = nullptr;
  if (make_room(bytes)) call_collector([&] { memory = GC_generic_malloc(bytes, kind); });
  return memory;
}

void* allocate_root_memory(size_t bytes) { return or_out_of_memory(GC_malloc_uncollectable(bytes)); }

void free_root_memory(void* memory) { GC_free(memory); }

void* allocate_scanned_memory(size_t bytes) { return allocate_of_kind(bytes, GC_I_NORMAL); }

void* allocate_headed_memory(size_t bytes) {
  return allocate_of_kind(bytes, small_kinds[static_cast<size_t>(Contents::Primitives)]);
}

void allocate_and_publish(size_t bytes, const std::function<void(void*)>& publish) {
  const bool is_unseen = !Thread::current_or_null();
  if (is_unseen) GC_disable();
  if (void* memory = allocate_scanned_memory(bytes)) with_collector_locked([&] { publish(memory); });
  if (is_unseen) GC_enable();
}

}  // namespace landspout::jvm
