#include "vm/jvm/heap/collector.h"

#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <tuple>
#include <utility>

#include "vm/jvm/classes/unloading.h"
#include "vm/jvm/heap/fixed_heap.h"
#include "vm/jvm/heap/references.h"
#include "vm/jvm/heap/stack_roots.h"
#include "vm/jvm/interpreter/dead_slots.h"

extern "C" void GC_incr_bytes_allocd(size_t bytes);  // Version 8.2 exports it, but has it in no header.

namespace landspout::jvm {
namespace {

/// For the least that is allocated between two collections.
constexpr size_t kFirstAllowance = size_t{24} << 20;
constexpr size_t kLargestAllowance = size_t{128} << 20;

size_t max_bytes;
std::atomic<size_t> ceiling;      // For the blocks in use. It is higher than the limit while they are full of gaps.
CollectionStatistics statistics;  // Guarded by the collector's lock.

size_t block_bytes() { return GC_get_heap_size() - GC_get_free_bytes(); }

/// A fragmented heap can be larger than its limit, which Java's programs do not expect to hear.
HeapUsage usage_while_locked() {
  const size_t total = std::min(GC_get_heap_size(), max_bytes);
  return {total, total - std::min(block_bytes(), total), max_bytes};
}

void push_stacks() {
  with_registers_on_stack([](uintptr_t stack_end) {
    visit_stack_roots(collector_entry != 0 ? collector_entry : stack_end, [](uintptr_t from, uintptr_t to) {
      GC_push_all_eager(std::bit_cast<void*>(from), std::bit_cast<void*>(to));
    });
  });
}

void set_allowance(size_t bytes) { GC_set_min_bytes_allocd(std::min({bytes, kLargestAllowance, max_bytes / 4})); }

/// A program that spends over a tenth of its time collecting gets more memory in exchange.
void note_collection(int64_t start) {
  constexpr int64_t kTolerableShare = 10;
  static int64_t last_end = 0;
  const int64_t end = monotonic_nanos();
  if ((end - start) * kTolerableShare > end - std::exchange(last_end, end))
    set_allowance(GC_get_min_bytes_allocd() * 3 / 2);
  ++statistics.count;
  statistics.nanos += end - start;
  statistics.after_last = usage_while_locked();
}

void on_event(GC_EventType event) {
  static int64_t start;
  switch (event) {
    case GC_EVENT_START:
      start = monotonic_nanos();
      if (usage_while_locked().used_bytes() > statistics.peak.used_bytes()) statistics.peak = usage_while_locked();
      break;
    case GC_EVENT_POST_STOP_WORLD: stop_world(); break;
    case GC_EVENT_MARK_START: wipe_dead_stack(); break;
    case GC_EVENT_MARK_END:
      clear_dead_referents();
      clear_dead_receivers();
      unguard_dead_arrays();
      break;
    case GC_EVENT_PRE_START_WORLD: resume_world(); break;
    case GC_EVENT_END:
      if (block_bytes() < max_bytes / 2) ceiling = max_bytes;
      note_collection(start);
      break;
    default: break;
  }
}

/// The collector avoids the pages that words which are not references point to, up to a size of object that it learns
/// one collection late. Until then it could grow the heap without end, so growing twice in vain calls for a collection.
void on_growth(GC_word heap_bytes) {
  static std::pair<GC_word, size_t> last;
  const std::pair now(GC_get_gc_no(), GC_get_bytes_since_gc());
  if (std::exchange(last, now) == now) GC_incr_bytes_allocd(4 * heap_bytes + kLargestAllowance);
}

/// A small int that is written over half of a stale address points near a multiple of 4 GB, so no object may lie there.
/// The heap grows downwards from the libraries.
void fence_off_round_addresses() {
  constexpr uintptr_t kPeriod = uintptr_t{1} << 32;
  constexpr size_t kReach = size_t{64} << 10;
  const uintptr_t first = reinterpret_cast<uintptr_t>(&max_bytes) / kPeriod;
  for (uintptr_t i = 0; i < std::min(first, max_bytes / kPeriod + 2); ++i) {
    std::ignore = mmap(std::bit_cast<void*>((first - i) * kPeriod - kReach), 2 * kReach, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  }
}

/// As of the last collection.
size_t live_bytes() {
  size_t total = 0;
  with_collector_locked([&] {
    GC_enumerate_reachable_objects_inner([](void*, size_t bytes, void* sum) { *static_cast<size_t*>(sum) += bytes; },
                                         &total);
  });
  return total;
}

bool fits_under_ceiling(size_t bytes) { return block_bytes() + bytes <= ceiling.load(std::memory_order_relaxed); }

/// Objects never move, so the live ones can lie in far more blocks than they would fill. Only their own size counts.
bool collect_to_fit(size_t bytes) {
  const size_t least_room = max_bytes / 50;  // With less, the program would do little but collect.
  do {
    // A large object may fit in no gap, which then has to go back to the system.
    call_collector(bytes > least_room ? GC_gcollect_and_unmap : GC_gcollect);
  } while (unload_dead_classes());
  ceiling = max_bytes;
  if (fits_under_ceiling(bytes + max_bytes / 8)) return true;
  const size_t needed = live_bytes() + bytes;
  if (needed + least_room > max_bytes) return false;
  ceiling = std::max(max_bytes, block_bytes() + bytes + (max_bytes - needed) / 2);
  return true;
}

}  // namespace

void start_collector(const HeapSettings& settings) {
  ceiling = max_bytes = settings.max_bytes;
  fence_off_round_addresses();
  GC_set_no_dls(1);  // Static data holds no roots, and that of LLVM and the drivers is large.
  GC_set_all_interior_pointers(1);
  GC_set_handle_fork(0);
  GC_set_finalize_on_demand(1);
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_init();
  GC_allow_register_threads();
  GC_unregister_my_thread();
  GC_set_push_other_roots(push_stacks);
  Thread::first_native();  // Makes the lists of threads, which a collection could not.
  GC_set_on_collection_event(on_event);
  GC_set_free_space_divisor(1);  // Collect after allocating about twice what has to be scanned.
  set_allowance(kFirstAllowance);
  GC_expand_hp(std::min(settings.initial_bytes, max_bytes / 2));
  GC_set_on_heap_resize(on_growth);
}

void with_collector_locked(const std::function<void()>& action) {
  GC_alloc_lock();
  action();
  GC_alloc_unlock();
}

void with_other_threads_paused(const std::function<void()>& action) {
  with_collector_locked([&] {
    stop_world();
    action();
    resume_world();
  });
}

void collect_garbage() {
  call_collector(GC_gcollect);
  unload_dead_classes();
}

bool make_room(size_t bytes) {
  if (fits_under_ceiling(bytes)) return true;
  // The compiler's thread, and one that is still attaching, take little.
  if (!Thread::current_or_null() || !Thread::current().object) return true;
  if (bytes > max_bytes) return false;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (fits_under_ceiling(bytes) || collect_to_fit(bytes)) return true;
  forget_dead_slots(Thread::current());
  if (collect_to_fit(bytes)) return true;
  const SoftReferencesCleared cleared;
  return collect_to_fit(bytes);
}

bool is_marked(const void* object) { return GC_is_marked(object) != 0; }

HeapUsage heap_usage() {
  HeapUsage usage{};
  with_collector_locked([&] { usage = usage_while_locked(); });
  return usage;
}

CollectionStatistics collection_statistics() {
  CollectionStatistics copy;
  with_collector_locked([&] { copy = statistics; });
  return copy;
}

void reset_peak_heap_usage() {
  with_collector_locked([] { statistics.peak = {}; });
}

}  // namespace landspout::jvm
