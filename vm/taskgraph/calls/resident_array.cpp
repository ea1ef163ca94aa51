#include "vm/taskgraph/calls/resident_array.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "backends/cores.h"

namespace landspout::taskgraph {
namespace {

constexpr size_t kPageBytes = system::FixedHeap::kPageBytes;
constexpr size_t kLeastPieceBytes = 32 << 10;
constexpr size_t kMostPieces = 8192;
/// Less is copied before other cores wake.
constexpr size_t kLeastSharedBytes = 1 << 20;
/// Scattered faults double what one is given after so many. A fault beside what the host already has does so at once.
constexpr int kFaultsPerDoubling = 4;

std::span<std::byte> whole_pages_of(std::span<std::byte> elements) {
  const auto to_boundary = [](std::byte* at) { return at + -reinterpret_cast<uintptr_t>(at) % kPageBytes; };
  return {to_boundary(elements.data()), to_boundary(elements.data() + elements.size())};
}

void protect(std::span<std::byte> pages, int access) {
  if (mprotect(pages.data(), pages.size(), access) == 0) return;
  std::perror("fatal error: cannot protect an array that is on a device; is vm.max_map_count too low?");
  std::abort();
}

}  // namespace

ResidentArray::ResidentArray(system::FixedHeap& heap, std::span<std::byte> elements, std::unique_ptr<Allocation> memory,
                             std::atomic<ResidentArray*>& slot)
    : heap_(heap),
      elements_(elements),
      pages_(whole_pages_of(elements)),
      memory_(std::move(memory)),
      slot_(slot),
      piece_bytes_(std::max(kLeastPieceBytes, std::bit_ceil(pages_.size() / kMostPieces))),
      pieces_((pages_.size() + piece_bytes_ - 1) / piece_bytes_, State::Host) {
  slot_ = this;
}

std::span<std::byte> ResidentArray::part(size_t first, size_t end) const {
  return {page_of(first), std::min(page_of(end), elements_.data() + elements_.size())};
}

backends::Slice ResidentArray::slice_of(std::span<const std::byte> part) const {
  return memory_->slice(part.data() - elements_.data());
}

template <class Visit>
void ResidentArray::for_each_run(size_t first, size_t end, State state, const Visit& visit) {
  for (size_t stop = first; first < end; first = ++stop) {
    while (stop < end && pieces_[stop] == state) ++stop;
    if (stop > first) visit(first, stop);
  }
}

void ResidentArray::set_state(size_t first, size_t end, State state) {
  protect({page_of(first), page_of(end)}, state == State::Device ? PROT_NONE
                                          : state == State::Both ? PROT_READ
                                                                 : PROT_READ | PROT_WRITE);
  std::ranges::fill(std::span(pieces_).subspan(first, end - first), state);
}

size_t ResidentArray::send(Channel& channel) {
  size_t bytes = 0;
  for_each_run(0, pieces_.size(), State::Host, [&](size_t first, size_t end) {
    const std::span<const std::byte> stale = part(first, end);
    set_state(first, end, State::Both);
    try {
      channel.queue().upload(slice_of(stale), stale.data(), stale.size());
      channel.queue().finish();
    } catch (...) {
      set_state(first, end, State::Host);
      throw;
    }
    bytes += stale.size();
  });
  if (!is_ahead()) appetite_ = 0;
  return bytes;
}

bool ResidentArray::is_ahead() const { return std::ranges::find(pieces_, State::Device) != pieces_.end(); }

void ResidentArray::move_to_device() {
  appetite_ = 0;
  if (std::ranges::count(pieces_, State::Device) < std::ssize(pieces_)) set_state(0, pieces_.size(), State::Device);
}

void ResidentArray::roll_back(std::unique_ptr<Allocation> earlier) {
  device_head.clear();
  if (earlier) {
    memory_ = std::move(earlier);
  } else {
    set_state(0, pieces_.size(), State::Host);
  }
}

/// The pages have to be writable before they are right, so no other thread may run meanwhile. While one block is copied
/// into them, the next crosses the bus.
void ResidentArray::fetch(size_t first, size_t end, State state, Channel& channel) {
  const size_t step = Channel::kBounceBytes / piece_bytes_;
  const size_t room = std::min(step, end - first) * piece_bytes_;
  const auto ask_for = [&](size_t at, size_t turn) {
    const std::span<const std::byte> wanted = part(at, std::min(at + step, end));
    channel.queue().download(channel.bounce(turn, room), slice_of(wanted), wanted.size());
  };
  ask_for(first, 0);
  for (size_t at = first, turn = 0; at < end; at += step, ++turn) {
    const size_t stop = std::min(at + step, end);
    channel.queue().finish();
    if (stop < end) ask_for(stop, turn + 1);
    const std::byte* block = channel.bounce(turn, room);
    heap_.pause_others([&](bool has_interrupted) {
      if (!is_alive()) return;
      set_state(at, stop, State::Host);
      const std::span<std::byte> stale = part(at, stop);
      if (has_interrupted || stale.size() < kLeastSharedBytes) {
        std::memcpy(stale.data(), block, stale.size());
      } else {
        backends::copy_on_all_cores(stale.data(), block, stale.size());
      }
      if (state != State::Host) set_state(at, stop, state);
    });
  }
}

void ResidentArray::admit(const std::byte* address, bool is_write, Channel& channel) {
  const State wanted = is_write ? State::Host : State::Both;
  const size_t piece = (address - pages_.data()) / piece_bytes_;
  const auto is_admitted = [&](size_t other) { return other < pieces_.size() && pieces_[other] >= wanted; };
  if (is_admitted(piece)) return;  // Another thread was first.
  appetite_ += is_admitted(piece - 1) || is_admitted(piece + 1) ? kFaultsPerDoubling : 1;
  const size_t count = size_t{1} << std::min<int>(appetite_ / kFaultsPerDoubling, std::bit_width(kMostPieces));
  const size_t first = piece / count * count;
  const size_t end = std::min(first + count, pieces_.size());
  for_each_run(first, end, State::Device, [&](size_t from, size_t to) { fetch(from, to, wanted, channel); });
  if (is_write) for_each_run(first, end, State::Both, [&](size_t from, size_t to) { set_state(from, to, wanted); });
}

void ResidentArray::release(Channel& channel) {
  for_each_run(0, pieces_.size(), State::Device,
               [&](size_t from, size_t to) { fetch(from, to, State::Host, channel); });
  heap_.pause_others([this](bool /*has_interrupted*/) {
    if (is_alive()) forget();
  });
}

void ResidentArray::forget() {
  protect(pages_, PROT_READ | PROT_WRITE);
  slot_ = nullptr;
}

}  // namespace landspout::taskgraph
