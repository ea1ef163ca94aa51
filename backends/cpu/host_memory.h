#pragma once
#include "backends/device.h"

namespace landspout::backends::cpu {

/// Memory of this process.
class HostMemory : public Memory {
 public:
  /// Allocates. Throws DeviceError if there is no room.
  explicit HostMemory(size_t bytes);
  /// Refers to memory that the caller keeps.
  HostMemory(void* address, size_t bytes) : address_(static_cast<std::byte*>(address)), size_(bytes) {}

  size_t size() const override { return size_; }
  std::byte* host_address() const override { return address_; }

 private:
  std::unique_ptr<void, decltype(&std::free)> owned_{nullptr, std::free};
  std::byte* address_;
  size_t size_;
};

inline std::byte* address_of(Slice slice) {
  return slice.memory == nullptr ? nullptr : slice.memory->host_address() + slice.offset;
}

}  // namespace landspout::backends::cpu
