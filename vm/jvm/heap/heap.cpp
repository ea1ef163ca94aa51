#include "vm/jvm/heap/heap.h"

#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "vm/jvm/heap/references.h"
#include "vm/jvm/interpreter/dead_slots.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

constexpr int32_t kMaxArrayLength = INT32_MAX - 2;
constexpr size_t kMinBytesBetweenCollections = size_t{24} << 20;

HeapSettings settings;
std::array<int, 2> small_kinds;  // By Contents.

/// Our own kinds leave out the collector's padding byte. The one for primitives scans only the first word, which links
/// the thread's free list.
void define_small_kinds() {
  small_kinds[static_cast<size_t>(Contents::References)] = GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1);
  small_kinds[static_cast<size_t>(Contents::Primitives)] =
      GC_new_kind(GC_new_free_list(), sizeof(void*) | GC_DS_LENGTH, 0, 1);
}

Object* allocate_small(Contents contents, size_t bytes) {
  Thread& thread = Thread::current();
  if (Object* object = pop_free_list(thread, contents, bytes)) return object;
  static std::atomic<uint32_t> refills;
  if (settings.stress_period != 0 && ++refills % settings.stress_period == 0) GC_gcollect();
  const size_t granules = (bytes + kGranule - 1) / kGranule;
  const auto kind = static_cast<size_t>(contents);
  GC_generic_malloc_many(granules * kGranule, small_kinds[kind],
                         reinterpret_cast<void**>(&thread.free_lists[kind][granules]));
  return pop_free_list(thread, contents, bytes);
}

Object* try_allocate(const Class& klass, size_t bytes) {
  if (klass.strength != Strength::Strong) return try_allocate_reference(klass);
  if (bytes <= kMaxSmallObject) return allocate_small(klass.contents, bytes);
  if (klass.contents == Contents::References) return static_cast<Object*>(GC_malloc(bytes));
  void* memory = GC_malloc_atomic(bytes);
  return static_cast<Object*>(memory ? std::memset(memory, 0, bytes) : nullptr);
}

/// The collector's own frames would lie over what finished calls left here, and it would take that for roots.
[[gnu::noinline]] void wipe_dead_stack() {
  std::array<char, kStackReserve / 4> area;
  explicit_bzero(area.data(), area.size());
}

/// Objects never move, so an array may fit under the limit and yet in no gap. The heap then grows beyond the limit; the
/// gaps have been given back to the system.
void make_room_if_fragmented(size_t bytes) {
  constexpr size_t kSlack = size_t{1} << 20;
  const HeapUsage usage = heap_usage();
  if (bytes <= kMaxSmallObject || usage.total_bytes - usage.free_bytes + bytes + kSlack > settings.max_bytes) return;
  GC_set_max_heap_size(std::max(settings.max_bytes, usage.total_bytes + GC_get_unmapped_bytes() + bytes + kSlack));
}

Object* allocate(Class& klass, size_t bytes) {
  Object* object = try_allocate(klass, bytes);
  for (const bool clear_soft : {false, true}) {
    if (object || bytes > settings.max_bytes) break;
    forget_dead_slots(Thread::current());
    wipe_dead_stack();
    with_soft_references_cleared(clear_soft, GC_gcollect_and_unmap);
    make_room_if_fragmented(bytes);
    object = try_allocate(klass, bytes);
  }
  if (!object) raise_out_of_memory();
  object->klass = &klass;
  return object;
}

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
  GC_set_no_dls(1);  // Static data holds no roots, and that of LLVM and the drivers is large.
  GC_set_all_interior_pointers(1);
  GC_set_handle_fork(0);
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_init();
  GC_allow_register_threads();
  GC_set_max_heap_size(settings.max_bytes);
  GC_set_free_space_divisor(1);  // Collect after allocating about twice what has to be scanned.
  GC_set_min_bytes_allocd(std::min(kMinBytesBetweenCollections, settings.max_bytes / 8));
  GC_expand_hp(std::min(settings.initial_bytes, settings.max_bytes / 2));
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

Object* keep_forever(Object* object) {
  constexpr size_t kChunkLength = 1023;
  static std::mutex mutex;
  static std::span<Object*> room;
  const std::lock_guard lock(mutex);
  if (room.empty()) room = {RootAllocator<Object*>().allocate(kChunkLength), kChunkLength};
  room[0] = object;
  room = room.subspan(1);
  return object;
}

void* allocate_root_memory(size_t bytes) {
  void* memory = GC_malloc_uncollectable(bytes);
  if (!memory) raise_out_of_memory();
  return memory;
}

void free_root_memory(void* memory) { GC_free(memory); }

void* allocate_scanned_memory(size_t bytes) { return GC_malloc(bytes); }

void register_thread_with_heap() {
  GC_stack_base base{};
  GC_get_stack_base(&base);
  GC_register_my_thread(&base);
}

void unregister_thread_from_heap() { GC_unregister_my_thread(); }

void with_other_threads_paused(const std::function<void()>& action) {
  GC_stop_world_external();
  action();
  GC_start_world_external();
}

void collect_garbage() {
  wipe_dead_stack();
  GC_gcollect();
}

HeapUsage heap_usage() {
  GC_word total = 0;
  GC_word free = 0;
  GC_get_heap_usage_safe(&total, &free, nullptr, nullptr, nullptr);
  return {total, free, settings.max_bytes};
}

}  // namespace landspout::jvm
