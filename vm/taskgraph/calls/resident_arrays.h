// The Java arrays that plain calls have left on devices. No program can tell where one is.
#pragma once
#include <array>
#include <mutex>

#include "vm/taskgraph/calls/resident_array.h"
#include "vm/taskgraph/runtime.h"

namespace landspout::taskgraph {

/// It is never destroyed.
class ResidentArrays final : public system::PageGuard, public Evictor {
 public:
  ResidentArrays(Runtime& runtime, system::FixedHeap& heap, const std::atomic<int>& excuses);

  /// A call holds this from its first take() to its end. A thread that touches a guarded page waits for it.
  std::unique_lock<std::recursive_mutex> lock();
  /// For a call, which has to clear is_in_call. Null if the array cannot be resident now. Throws if the device is full.
  ResidentArray* take(std::span<std::byte> elements, backends::Device& device);

  bool on_fault(const std::byte* address, bool is_write) noexcept override;
  void on_exposure(const std::byte* elements) noexcept override;
  void on_marked(bool (*is_alive)(const std::byte* elements)) noexcept override;
  bool evict_from(backends::Device& device) override;

 private:
  /// Each splits the process's memory map into up to a hundred parts, of which Linux allows 65,530.
  static constexpr size_t kMostArrays = 256;
  using Owner = std::unique_ptr<ResidentArray>;

  bool drop_garbage();
  Owner* find(const std::byte* elements);
  Owner* least_recent(const backends::Device* device);
  void release(Owner& array);
  void bring_back(ResidentArray& array, const std::function<void(Channel&)>& move) noexcept;

  Runtime& runtime_;
  system::FixedHeap& heap_;
  const std::atomic<int>& excuses_;
  std::recursive_mutex mutex_;
  std::array<Owner, kMostArrays> arrays_;
  std::array<std::atomic<ResidentArray*>, kMostArrays> living_{};  // The same, for the collector.
  uint64_t calls_ = 0;
  uint64_t releases_ = 0;
};

/// For when the only copy of some of the program's data is gone.
[[noreturn]] void abort_for_lost_data(const backends::Device& device, std::string_view cause);

}  // namespace landspout::taskgraph
