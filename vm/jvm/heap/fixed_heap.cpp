#include "vm/jvm/heap/fixed_heap.h"

#include <cerrno>
#include <mutex>
#include <unordered_set>

#include "vm/jvm/classes/class.h"
#include "vm/jvm/heap/collector.h"
#include "vm/jvm/jni/handles.h"

namespace landspout::jvm {
namespace {

static_assert(system::FixedHeap::kElementsOffset == kArrayDataOffset);

std::atomic<system::PageGuard*> page_guard = nullptr;

/// The guard may wait for a device, or for a thread that is pausing the others.
template <typename Action>
void as_native_code(const Action& action) {
  const Thread* thread = Thread::current_or_null();
  if (!thread || thread->carrier->whereabouts >= Whereabouts::Outside) return action();
  run_outside(*thread, action);
}

/// The collector gives each large object whole pages.
class CollectedHeap final : public system::FixedHeap {
 public:
  std::byte* address_of(void* object) override {
    const InsideScope inside(Thread::current());
    return reinterpret_cast<std::byte*>(object_of(static_cast<jobject>(object)));
  }

  std::vector<std::span<std::byte>> rows_of(void* list) override {
    const InsideScope inside(Thread::current());
    const auto arrays = elements<Object*>(object_of(static_cast<jobject>(list)));
    std::vector<std::span<std::byte>> rows;
    rows.reserve(arrays.size());
    const Class* type = nullptr;
    for (Object* array : arrays) {
      const std::span<std::byte> row = rows.emplace_back(bytes_in(array));
      if (!array) continue;
      if (!row.data() || (type && array->klass != type)) return {};
      type = array->klass;
    }
    return rows;
  }

  size_t offset_of(void* field) override { return static_cast<Field*>(field)->offset; }
  void set_guard(system::PageGuard& guard) override { page_guard = &guard; }

  void expose(std::span<const std::byte> elements) override {
    if (elements.size() < kLeastGuardedBytes) return;
    std::unique_lock lock(mutex_);
    exposed_.insert(elements.data());
    lock.unlock();
    if (system::PageGuard* guard = page_guard) as_native_code([&] { guard->on_exposure(elements.data()); });
  }

  void conceal(std::span<const std::byte> elements) override {
    if (elements.size() < kLeastGuardedBytes) return;
    const std::lock_guard lock(mutex_);
    if (const auto found = exposed_.find(elements.data()); found != exposed_.end()) exposed_.erase(found);
  }

  bool is_exposed(const std::byte* elements) override {
    const std::lock_guard lock(mutex_);
    return exposed_.contains(elements);
  }

  void pause_others(const std::function<void(bool)>& action) override {
    with_other_threads_paused([&] {
      bool has_interrupted = false;
      for (Thread* native = Thread::first_native(); native; native = native->next())
        has_interrupted |= native->whereabouts == Whereabouts::Stopped;
      action(has_interrupted);
    });
  }

 private:
  std::mutex mutex_;
  std::unordered_multiset<const std::byte*> exposed_;
};

}  // namespace

system::FixedHeap& fixed_heap() {
  static CollectedHeap heap;
  return heap;
}

std::span<std::byte> bytes_in(Object* object) {
  if (!object || !object->klass->is_array() || !object->klass->component->is_primitive()) return {};
  return {elements<std::byte>(object).data(), size_t{object->klass->element_size} * object->length};
}

bool resolve_fault(const void* address, bool is_write) {
  system::PageGuard* guard = page_guard;
  if (!guard) return false;
  const int saved_errno = errno;
  bool is_resolved = false;
  as_native_code([&] { is_resolved = guard->on_fault(static_cast<const std::byte*>(address), is_write); });
  errno = saved_errno;
  return is_resolved;
}

void unguard_dead_arrays() {
  if (system::PageGuard* guard = page_guard)
    guard->on_marked([](const std::byte* elements) { return is_marked(elements - kArrayDataOffset); });
}

}  // namespace landspout::jvm
