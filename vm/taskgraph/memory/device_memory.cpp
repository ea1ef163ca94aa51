#include "vm/taskgraph/memory/device_memory.h"

#include <thread>

#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/settings.h"

namespace landspout::taskgraph {
namespace {

using backends::DeviceError;

constexpr std::string_view kCapKey = "tornado.device.memory";

/// A dropped plan is freed by another thread, soon after the collection that finds it.
constexpr std::chrono::milliseconds kCleanerDelay{50};

}  // namespace

DeviceMemory::DeviceMemory(Heap& heap, backends::Device& device)
    : heap_(heap), device_(device), pool_(device), used_(heap) {
  if (const auto cap = heap.property(kCapKey)) cap_ = parse_size(*cap, 1024, kCapKey);
}

backends::MemoryPool::Block DeviceMemory::try_allocate(size_t bytes) {
  if (cap_ && used_.bytes() + bytes > *cap_) return nullptr;
  try {
    return pool_.allocate(bytes);
  } catch (const DeviceError& error) {
    if (error.kind != DeviceError::Kind::OutOfMemory) throw;
    return nullptr;
  }
}

backends::MemoryPool::Block DeviceMemory::allocate(size_t bytes) {
  if (bytes > device_.info().max_allocation_bytes) {
    throw DeviceError(DeviceError::Kind::OutOfMemory,
                      fmt::format("a buffer of {} bytes exceeds the largest allocation of {}, {} bytes", bytes,
                                  device_.info().name, device_.info().max_allocation_bytes));
  }
  used_.relieve_if_due();
  backends::MemoryPool::Block block = try_allocate(bytes);
  Evictor* evictor = evictor_;
  while (!block && evictor != nullptr && evictor->evict_from(device_)) block = try_allocate(bytes);
  if (!block) {
    heap_.collect_garbage();
    std::this_thread::sleep_for(kCleanerDelay);
    if (cap_ && used_.bytes() + bytes > *cap_) {
      throw api_error("TornadoOutOfMemoryException", "{} more bytes on {}, beside the {} in use, exceed {}={}", bytes,
                      device_.info().name, used_.bytes(), kCapKey, heap_.property(kCapKey).value_or(""));
    }
    block = pool_.allocate(bytes);
  }
  used_.add(static_cast<int64_t>(bytes));
  return block;
}

Allocation::~Allocation() {
  if (block_) owner_.used_.add(-static_cast<int64_t>(bytes_));
}

backends::Slice Allocation::slice(size_t offset) {
  if (adopted_) return {adopted_.get(), offset};
  if (!block_) block_ = owner_.allocate(bytes_);
  return {block_.get(), offset};
}

}  // namespace landspout::taskgraph
