// Reuses a device's allocations: a driver takes far longer to allocate and free than to launch a kernel.
#pragma once
#include <list>
#include <map>
#include <mutex>

#include "backends/device.h"

namespace landspout::backends {

/// Thread-safe. It outlives the memory that it hands out.
class MemoryPool {
 public:
  struct GiveBack {
    MemoryPool* pool = nullptr;
    void operator()(Memory* memory) const { pool->give_back(std::unique_ptr<Memory>(memory)); }
  };
  /// Goes back to the pool when it is destroyed, which needs the queues that use it to have finished.
  using Block = std::unique_ptr<Memory, GiveBack>;

  /// Keeps at most a sixteenth of the device's memory idle.
  explicit MemoryPool(Device& device) : device_(device), idle_limit_(device.info().memory_bytes / 16) {}

  /// Uninitialized, and maybe larger than asked; `bytes` may be 0. Frees all idle memory before it reports OutOfMemory.
  Block allocate(size_t bytes);
  /// Returns the idle memory to the driver.
  void trim();

  size_t bytes_in_use() const;
  size_t idle_bytes() const;

 private:
  using Idle = std::list<std::unique_ptr<Memory>>;

  std::unique_ptr<Memory> take_idle(size_t bytes);
  std::unique_ptr<Memory> allocate_new(size_t bytes);
  std::unique_ptr<Memory> remove(std::multimap<size_t, Idle::iterator>::iterator entry);
  void give_back(std::unique_ptr<Memory> memory);

  Device& device_;
  size_t idle_limit_;
  mutable std::mutex mutex_;
  Idle idle_;                                      // Oldest first.
  std::multimap<size_t, Idle::iterator> by_size_;  // Among equal sizes too.
  size_t idle_bytes_ = 0;
  size_t bytes_in_use_ = 0;
};

}  // namespace landspout::backends
