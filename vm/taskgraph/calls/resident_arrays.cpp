#include "vm/taskgraph/calls/resident_arrays.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace landspout::taskgraph {

ResidentArrays::ResidentArrays(Runtime& runtime, system::FixedHeap& heap, const std::atomic<int>& excuses)
    : runtime_(runtime), heap_(heap), excuses_(excuses) {
  heap_.set_guard(*this);
}

std::unique_lock<std::recursive_mutex> ResidentArrays::lock() {
  std::unique_lock held(mutex_);
  drop_garbage();
  return held;
}

bool ResidentArrays::drop_garbage() {
  bool has_dropped = false;
  for (Owner& array : arrays_) {
    if (!array || array->is_alive()) continue;
    array.reset();
    has_dropped = true;
  }
  return has_dropped;
}

ResidentArrays::Owner* ResidentArrays::find(const std::byte* elements) {
  auto* found = std::ranges::find_if(
      arrays_, [&](const Owner& array) { return array && array->elements() == elements && array->is_alive(); });
  return found != arrays_.end() ? found : nullptr;
}

ResidentArrays::Owner* ResidentArrays::least_recent(const backends::Device* device) {
  Owner* oldest = nullptr;
  for (Owner& array : arrays_) {
    if (!array || array->is_in_call || (device != nullptr && &array->device() != device)) continue;
    if (oldest == nullptr || array->last_call < (*oldest)->last_call) oldest = &array;
  }
  return oldest;
}

ResidentArray* ResidentArrays::take(std::span<std::byte> elements, backends::Device& device) {
  if (elements.size() < system::FixedHeap::kLeastGuardedBytes || heap_.is_exposed(elements.data())) return nullptr;
  Owner* array = find(elements.data());
  if (array != nullptr && &(*array)->device() != &device) release(*std::exchange(array, nullptr));
  if (array == nullptr) {
    array = std::ranges::find(arrays_, Owner());
    if (array == arrays_.end()) array = least_recent(nullptr);
    if (array == nullptr) return nullptr;
    if (*array) release(*array);
    DeviceMemory& memory = runtime_.memory_of(device);
    memory.set_evictor(*this);
    auto allocation = std::make_unique<Allocation>(memory, elements.size());
    allocation->slice();
    *array = std::make_unique<ResidentArray>(heap_, elements, std::move(allocation), living_[array - arrays_.data()]);
  }
  (*array)->is_in_call = true;
  (*array)->last_call = ++calls_;
  return array->get();
}

void ResidentArrays::bring_back(ResidentArray& array, const std::function<void(Channel&)>& move) noexcept {
  const Clock::time_point start = Clock::now();
  try {
    std::unique_ptr<Channel> channel = runtime_.channels.borrow(array.device());
    move(*channel);
    runtime_.channels.give_back(std::move(channel));
    runtime_.trace.add("download", "touched by the host", start, Clock::now());
  } catch (const std::exception& error) {
    abort_for_lost_data(array.device(), error.what());
  }
  if (excuses_ == 0 && array.debt != nullptr) *array.debt += (Clock::now() - start).count();
}

void ResidentArrays::release(Owner& array) {
  bring_back(*array, [&](Channel& channel) { array->release(channel); });
  array.reset();
  ++releases_;
}

bool ResidentArrays::on_fault(const std::byte* address, bool is_write) noexcept {
  const auto held = lock();
  for (const Owner& array : arrays_) {
    if (!array || !array->guards(address) || !array->is_alive()) continue;
    bring_back(*array, [&](Channel& channel) { array->admit(address, is_write, channel); });
    array->is_excused &= !is_write || excuses_ > 0;
    return true;
  }
  // The array may have been released while this thread waited.
  thread_local uint64_t releases_seen = 0;
  return std::exchange(releases_seen, releases_) != releases_;
}

void ResidentArrays::on_exposure(const std::byte* elements) noexcept {
  const std::lock_guard held(mutex_);
  if (Owner* array = find(elements)) release(*array);
}

void ResidentArrays::on_marked(bool (*is_alive)(const std::byte*)) noexcept {
  for (ResidentArray* array : living_) {
    if (array != nullptr && !is_alive(array->elements())) array->forget();
  }
}

bool ResidentArrays::evict_from(backends::Device& device) {
  const std::lock_guard held(mutex_);
  if (drop_garbage()) return true;
  Owner* oldest = least_recent(&device);
  if (oldest != nullptr) release(*oldest);
  return oldest != nullptr;
}

void abort_for_lost_data(const backends::Device& device, std::string_view cause) {
  fmt::print(stderr, "fatal error: {} has failed while it alone held some of the program's arrays: {}\n",
             device.info().name, cause);
  std::abort();
}

}  // namespace landspout::taskgraph
