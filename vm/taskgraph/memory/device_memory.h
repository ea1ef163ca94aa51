// Device memory for plans' data: pooled, capped by `tornado.device.memory`, and reclaimed from dropped plans.
#pragma once
#include "backends/memory_pool.h"
#include "vm/taskgraph/memory/pressure.h"

namespace landspout::taskgraph {

/// Holds memory of devices that it can do without.
class Evictor {
 public:
  virtual ~Evictor() = default;
  /// Frees some. Returns false if it has none.
  virtual bool evict_from(backends::Device& device) = 0;
};

/// One device's memory. Thread-safe.
class DeviceMemory {
 public:
  DeviceMemory(Heap& heap, backends::Device& device);

  backends::Device& device() const { return device_; }
  /// How much plans may allocate.
  uint64_t capacity() const { return cap_.value_or(device_.info().memory_bytes); }
  void trim() { pool_.trim(); }
  void set_evictor(Evictor& evictor) { evictor_ = &evictor; }

 private:
  friend class Allocation;
  backends::MemoryPool::Block allocate(size_t bytes);
  backends::MemoryPool::Block try_allocate(size_t bytes);

  Heap& heap_;
  backends::Device& device_;
  backends::MemoryPool pool_;
  std::optional<uint64_t> cap_;
  Pressure used_;
  std::atomic<Evictor*> evictor_ = nullptr;
};

/// Memory that is taken from the device only when first needed.
class Allocation {
 public:
  Allocation(DeviceMemory& owner, size_t bytes) : owner_(owner), bytes_(bytes) {}
  /// Over the host's own memory.
  Allocation(DeviceMemory& owner, std::unique_ptr<backends::Memory> adopted)
      : owner_(owner), bytes_(adopted->size()), adopted_(std::move(adopted)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  /// Throws DeviceError if the device is full, and JavaError if the program's own cap is reached.
  backends::Slice slice(size_t offset = 0);
  backends::Device& device() const { return owner_.device(); }
  size_t bytes() const { return bytes_; }
  bool is_adopted() const { return adopted_ != nullptr; }

 private:
  DeviceMemory& owner_;
  size_t bytes_;
  std::unique_ptr<backends::Memory> adopted_;
  backends::MemoryPool::Block block_;
};

}  // namespace landspout::taskgraph
