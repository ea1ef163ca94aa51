// A large Java array whose value may be on a device, in the Java heap, or in both.
//
// The pages after the one that holds the array's header are cut into pieces, and the host may do with a piece only what
// keeps its state true. The elements on the header's page, the *head*, stay the host's, and every call compares them.
#pragma once
#include <atomic>

#include "system/call_order.h"
#include "system/fixed_heap.h"
#include "vm/taskgraph/memory/channel.h"
#include "vm/taskgraph/memory/device_memory.h"

namespace landspout::taskgraph {

/// All but forget() needs the lock of ResidentArrays.
class ResidentArray {
 public:
  /// `slot` points to this for as long as the Java array is alive and guarded.
  ResidentArray(system::FixedHeap& heap, std::span<std::byte> elements, std::unique_ptr<Allocation> memory,
                std::atomic<ResidentArray*>& slot);

  const std::byte* elements() const { return elements_.data(); }
  bool is_alive() const { return slot_ == this; }
  bool guards(const std::byte* address) const { return address >= pages_.data() && address < page_of(pieces_.size()); }
  backends::Device& device() const { return memory_->device(); }
  backends::Slice slice() const { return memory_->slice(); }

  /// Brings the device's copy of the pieces up to date, and keeps the host from changing them. Returns the bytes moved.
  size_t send(Channel& channel);
  /// Whether the device has something that the host has not.
  bool is_ahead() const;
  /// A kernel has written it.
  void move_to_device();
  /// A kernel has failed, and may have written anything. `earlier` is a copy from before, or null if it was not ahead.
  void roll_back(std::unique_ptr<Allocation> earlier);

  std::span<std::byte> head() const { return elements_.first(pages_.data() - elements_.data()); }
  /// The head as the device has it; empty if it has none.
  std::vector<std::byte> device_head;

  /// Lets the host read, or also write, the piece with this address. The more it asks for, the more it is given.
  void admit(const std::byte* address, bool is_write, Channel& channel);
  /// Makes all of it ordinary memory again.
  void release(Channel& channel);
  /// The same without the data, for an array that is garbage. Only while the other threads are paused.
  void forget();

  system::Debt* debt = nullptr;
  bool is_excused = false;  ///< All that has made the device's copy stale was; see CallOrder::excuses.
  bool is_in_call = false;
  uint64_t last_call = 0;

 private:
  /// Who has a piece's value. In the order of what the host may do: nothing, read, anything.
  enum class State : uint8_t { Device, Both, Host };

  std::byte* page_of(size_t piece) const { return pages_.data() + std::min(piece * piece_bytes_, pages_.size()); }
  /// The elements in those pieces.
  std::span<std::byte> part(size_t first, size_t end) const;
  backends::Slice slice_of(std::span<const std::byte> part) const;
  template <class Visit>
  void for_each_run(size_t first, size_t end, State state, const Visit& visit);
  void set_state(size_t first, size_t end, State state);
  void fetch(size_t first, size_t end, State state, Channel& channel);

  system::FixedHeap& heap_;
  std::span<std::byte> elements_;
  std::span<std::byte> pages_;
  std::unique_ptr<Allocation> memory_;
  std::atomic<ResidentArray*>& slot_;
  size_t piece_bytes_;
  std::vector<State> pieces_;
  int appetite_ = 0;  // Grows with each fault.
};

}  // namespace landspout::taskgraph
