#include "vm/taskgraph/memory/transfers.h"

#include <algorithm>
#include <bit>

namespace landspout::taskgraph {
namespace {

/// Up to here, one more copy on the host costs less than locking pages or waiting for the queue.
constexpr size_t kLargestStaged = 128 << 10;
constexpr size_t kStagingAlignment = 64;
/// The cores copy a larger block nearly twice as fast, but the bus idles during the first.
constexpr size_t kLargestBounce = 16 << 20;
constexpr size_t kLeastBounces = 8;

}  // namespace

void Transfers::add(const Piece& piece, backends::Slice on_device) {
  if (piece.leaf->address() != nullptr && piece.bytes > kLargestStaged) {
    runs_.push_back({.on_device = on_device, .bytes = piece.bytes, .pieces = {piece}, .is_direct = true});
    return;
  }
  const size_t step = std::clamp(std::bit_floor(piece.bytes / kLeastBounces), Channel::kBounceBytes, kLargestBounce);
  for (size_t done = 0; done < piece.bytes; done += step) {
    append({piece.leaf, piece.offset + done, std::min(step, piece.bytes - done)},
           {on_device.memory, on_device.offset + done});
  }
}

void Transfers::append(const Piece& piece, backends::Slice on_device) {
  const auto continues = [&](const Run& run) {
    return !run.is_direct && on_device == backends::Slice{run.on_device.memory, run.on_device.offset + run.bytes} &&
           run.bytes + piece.bytes <= Channel::kBounceBytes;
  };
  if (runs_.empty() || !continues(runs_.back())) runs_.push_back({.on_device = on_device});
  runs_.back().bytes += piece.bytes;
  runs_.back().pieces.push_back(piece);
}

void Transfers::choose_routes(size_t& staged_bytes, bool may_enqueue_direct) {
  for (Run& run : runs_) {
    if (run.is_direct) {
      Leaf& leaf = *run.pieces[0].leaf;
      run.host = leaf.address() + run.pieces[0].offset;
      const bool is_pinned = run.bytes == leaf.bytes() && leaf.pin_for(channel_.device());
      run.route = is_pinned && may_enqueue_direct ? Route::Pinned : Route::Direct;
    } else if (std::byte* mapped = run.on_device.memory->host_address()) {
      run.host = mapped + run.on_device.offset;
      run.route = Route::Mapped;
    } else if (run.bytes <= kLargestStaged && staged_bytes + run.bytes <= Channel::kStagingBytes) {
      run.host = channel_.staging().data() + staged_bytes;
      run.route = Route::Staged;
      staged_bytes += (run.bytes + kStagingAlignment - 1) / kStagingAlignment * kStagingAlignment;
    }
  }
}

/// Between the objects and host memory.
void Transfers::exchange(const Run& run, std::byte* memory) const {
  for (const Piece& piece : run.pieces) {
    if (direction_ == Direction::Upload) {
      piece.leaf->read(piece.offset, {memory, piece.bytes});
    } else {
      piece.leaf->write(piece.offset, {memory, piece.bytes});
    }
    memory += piece.bytes;
  }
}

/// Between host memory and the device.
void Transfers::move(const Run& run, std::byte* memory) {
  if (direction_ == Direction::Upload) {
    channel_.queue().upload(run.on_device, memory, run.bytes);
  } else {
    channel_.queue().download(memory, run.on_device, run.bytes);
  }
}

// While one bounce block crosses the bus, the host fills or empties the other.
void Transfers::run_on_host() {
  size_t turn = 0;
  const Run* arriving = nullptr;
  bool has_moved = false;
  size_t room = 0;
  for (const Run& run : runs_) room = std::max(room, run.route == Route::Bounced ? run.bytes : 0);
  for (const Run& run : runs_) {
    if (run.route == Route::Mapped || run.route == Route::Staged) exchange(run, run.host);
    if (run.route == Route::Direct) move(run, run.host);
    has_moved |= run.route == Route::Direct || run.route == Route::Bounced;
    if (run.route != Route::Bounced) continue;
    std::byte* block = channel_.bounce(++turn, room);
    if (direction_ == Direction::Upload) exchange(run, block);
    channel_.queue().finish();
    move(run, block);
    if (arriving != nullptr) exchange(*arriving, channel_.bounce(turn - 1, room));
    if (direction_ == Direction::Download) arriving = &run;
  }
  if (has_moved && direction_ == Direction::Download) channel_.queue().finish();
  if (arriving != nullptr) exchange(*arriving, channel_.bounce(turn, room));
}

void Transfers::enqueue() {
  for (const Run& run : runs_) {
    if (run.route == Route::Staged || run.route == Route::Pinned) move(run, run.host);
  }
}

bool Transfers::writes_host_early() const { return std::ranges::count(runs_, Route::Pinned, &Run::route) > 0; }

size_t Transfers::command_count() const {
  return std::ranges::count_if(runs_,
                               [](const Run& run) { return run.route == Route::Staged || run.route == Route::Pinned; });
}

}  // namespace landspout::taskgraph
