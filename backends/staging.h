// Large transfers of ordinary host memory. A driver copies it to page-locked memory on one core, which is several times
// slower than the bus; here all cores copy while the bus moves the previous piece.
#pragma once
#include <array>
#include <cstddef>
#include <functional>
#include <mutex>

namespace landspout::backends {

/// One serves a device. Thread-safe.
class Staging {
 public:
  static constexpr size_t kSlotBytes = size_t{4} << 20;
  static constexpr size_t kSlots = 4;

  using Wait = std::function<void()>;
  /// Starts to move `bytes` between `slot` and the device, at `offset` within the whole transfer.
  using Start = std::function<Wait(std::byte* slot, size_t offset, size_t bytes)>;

  /// `allocate` gives page-locked memory that lasts, or null. It is called on first use.
  explicit Staging(std::function<std::byte*(size_t bytes)> allocate) : allocate_(std::move(allocate)) {}

  /// Both return false, having done nothing, if the transfer is small or another thread is staging one.
  /// When they return true, they have finished with the host's memory.
  bool upload(const void* from, size_t bytes, const Start& start);
  bool download(void* to, size_t bytes, const Start& start);

 private:
  std::unique_lock<std::mutex> claim(size_t bytes);
  /// The slot that a piece takes, once its last transfer has ended.
  std::byte* settled_slot(size_t piece);

  std::function<std::byte*(size_t)> allocate_;
  std::mutex mutex_;
  std::byte* slots_ = nullptr;
  std::array<Wait, kSlots> pending_;
};

}  // namespace landspout::backends
