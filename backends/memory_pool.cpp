#include "backends/memory_pool.h"

#include <algorithm>

namespace landspout::backends {
namespace {

constexpr size_t kGranule = 256;
constexpr size_t kMaxIdleBlocks = 4096;

}  // namespace

MemoryPool::Block MemoryPool::allocate(size_t bytes) {
  const size_t rounded = std::max(kGranule, (bytes + kGranule - 1) / kGranule * kGranule);
  std::unique_ptr<Memory> memory = take_idle(rounded);
  if (!memory) memory = allocate_new(rounded);
  const std::lock_guard lock(mutex_);
  bytes_in_use_ += memory->size();
  return Block(memory.release(), GiveBack{this});
}

std::unique_ptr<Memory> MemoryPool::take_idle(size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto fit = by_size_.lower_bound(bytes);
  if (fit == by_size_.end() || fit->first > bytes + bytes / 8) return nullptr;
  return remove(fit);
}

std::unique_ptr<Memory> MemoryPool::allocate_new(size_t bytes) {
  try {
    return device_.allocate(bytes);
  } catch (const DeviceError& error) {
    if (error.kind != DeviceError::Kind::OutOfMemory || idle_bytes() == 0) throw;
  }
  trim();
  return device_.allocate(bytes);
}

std::unique_ptr<Memory> MemoryPool::remove(std::multimap<size_t, Idle::iterator>::iterator entry) {
  std::unique_ptr<Memory> memory = std::move(*entry->second);
  idle_bytes_ -= entry->first;
  idle_.erase(entry->second);
  by_size_.erase(entry);
  return memory;
}

void MemoryPool::give_back(std::unique_ptr<Memory> memory) {
  std::vector<std::unique_ptr<Memory>> evicted;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  const size_t bytes = memory->size();
  bytes_in_use_ -= bytes;
  if (bytes > idle_limit_) return;
  idle_bytes_ += bytes;
  by_size_.emplace(bytes, idle_.insert(idle_.end(), std::move(memory)));
  while (idle_bytes_ > idle_limit_ || idle_.size() > kMaxIdleBlocks) {
    evicted.push_back(remove(by_size_.lower_bound(idle_.front()->size())));
  }
}

void MemoryPool::trim() {
  const std::lock_guard lock(mutex_);
  by_size_.clear();
  idle_.clear();
  idle_bytes_ = 0;
}

size_t MemoryPool::bytes_in_use() const {
  const std::lock_guard lock(mutex_);
  return bytes_in_use_;
}

size_t MemoryPool::idle_bytes() const {
  const std::lock_guard lock(mutex_);
  return idle_bytes_;
}

}  // namespace landspout::backends
