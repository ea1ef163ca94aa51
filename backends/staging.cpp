#include "backends/staging.h"

#include <oneapi/tbb/parallel_for.h>

#include <cstring>
#include <utility>

namespace landspout::backends {
namespace {

constexpr size_t kSmallestStagedBytes = size_t{8} << 20;
constexpr size_t kBytesPerTask = size_t{128} << 10;

void copy_on_all_cores(std::byte* to, const std::byte* from, size_t bytes) {
  tbb::parallel_for(size_t{0}, bytes, kBytesPerTask,
                    [&](size_t at) { std::memcpy(to + at, from + at, std::min(kBytesPerTask, bytes - at)); });
}

}  // namespace

std::unique_lock<std::mutex> Staging::claim(size_t bytes) {
  if (bytes < kSmallestStagedBytes) return {};
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && allocate_) slots_ = std::exchange(allocate_, nullptr)(kSlots * kSlotBytes);
  return lock && slots_ != nullptr ? std::move(lock) : std::unique_lock<std::mutex>();
}

std::byte* Staging::settled_slot(size_t offset) {
  if (const Wait wait = std::exchange(pending(offset), nullptr)) wait();
  return slots_ + offset % (kSlots * kSlotBytes);
}

bool Staging::upload(const void* from, size_t bytes, const Start& start) {
  const std::unique_lock lock = claim(bytes);
  if (!lock) return false;
  for (size_t at = 0; at < bytes; at += kSlotBytes) {
    const size_t piece = std::min(kSlotBytes, bytes - at);
    std::byte* slot = settled_slot(at);
    copy_on_all_cores(slot, static_cast<const std::byte*>(from) + at, piece);
    pending(at) = start(slot, at, piece);
  }
  return true;
}

bool Staging::download(void* to, size_t bytes, const Start& start) {
  const std::unique_lock lock = claim(bytes);
  if (!lock) return false;
  size_t started = 0;
  for (size_t at = 0; at < bytes; at += kSlotBytes) {
    for (; started < std::min(bytes, at + kSlots * kSlotBytes); started += kSlotBytes) {
      std::byte* slot = settled_slot(started);
      pending(started) = start(slot, started, std::min(kSlotBytes, bytes - started));
    }
    copy_on_all_cores(static_cast<std::byte*>(to) + at, settled_slot(at), std::min(kSlotBytes, bytes - at));
  }
  return true;
}

}  // namespace landspout::backends
