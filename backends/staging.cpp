#include "backends/staging.h"

#include <bit>
#include <utility>

#include "backends/cores.h"

namespace landspout::backends {
namespace {

constexpr size_t kSmallestStagedBytes = size_t{2} << 20;

/// Small enough that copying and moving overlap.
size_t piece_bytes(size_t total) { return std::min(Staging::kSlotBytes, std::bit_floor(total / Staging::kSlots)); }

}  // namespace

std::unique_lock<std::mutex> Staging::claim(size_t bytes) {
  if (bytes < kSmallestStagedBytes) return {};
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && allocate_) slots_ = std::exchange(allocate_, nullptr)(kSlots * kSlotBytes);
  return lock && slots_ != nullptr ? std::move(lock) : std::unique_lock<std::mutex>();
}

std::byte* Staging::settled_slot(size_t piece) {
  if (const Wait wait = std::exchange(pending_[piece % kSlots], nullptr)) wait();
  return slots_ + piece % kSlots * kSlotBytes;
}

bool Staging::upload(const void* from, size_t bytes, const Start& start) {
  const std::unique_lock lock = claim(bytes);
  if (!lock) return false;
  const size_t step = piece_bytes(bytes);
  for (size_t at = 0; at < bytes; at += step) {
    const size_t count = std::min(step, bytes - at);
    std::byte* slot = settled_slot(at / step);
    copy_on_all_cores(slot, static_cast<const std::byte*>(from) + at, count);
    pending_[at / step % kSlots] = start(slot, at, count);
  }
  return true;
}

bool Staging::download(void* to, size_t bytes, const Start& start) {
  const std::unique_lock lock = claim(bytes);
  if (!lock) return false;
  const size_t step = piece_bytes(bytes);
  size_t started = 0;
  for (size_t at = 0; at < bytes; at += step) {
    for (; started < std::min(bytes, at + kSlots * step); started += step) {
      std::byte* slot = settled_slot(started / step);
      pending_[started / step % kSlots] = start(slot, started, std::min(step, bytes - started));
    }
    copy_on_all_cores(static_cast<std::byte*>(to) + at, settled_slot(at / step), std::min(step, bytes - at));
  }
  return true;
}

}  // namespace landspout::backends
