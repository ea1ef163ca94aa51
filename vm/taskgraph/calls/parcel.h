// The data of a plain call that is neither resident nor used in place, packed so that it crosses the bus as one.
//
// Only the elements that the kernels have changed are written back, because other threads may own the rest.
#pragma once
#include <mutex>

#include "vm/taskgraph/bind/leaf.h"
#include "vm/taskgraph/memory/channel.h"

namespace landspout::taskgraph {

/// Host memory for the parcels of one device, which is costly to lock and to touch for the first time. Thread-safe.
class BlockPool {
 public:
  struct Block {
    Block(backends::Device& its_device, size_t size) : device(its_device), bytes(size), memory(its_device, size) {}
    backends::Device& device;
    size_t bytes;
    HostBlock memory;
  };

  std::unique_ptr<Block> borrow(backends::Device& device, size_t bytes);
  void give_back(std::unique_ptr<Block> block);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Block>> idle_;
};

/// A leaf, and its place in a parcel.
struct Item {
  LeafRef leaf;
  std::span<std::byte> elements;  ///< They have no address if only the leaf can reach them, and in a bundle.
  size_t offset = 0;

  /// What lies end to end in the parcel; none if only the leaf can reach it.
  std::span<const std::span<std::byte>> arrays() const {
    return elements.data() != nullptr ? std::span(&elements, 1) : leaf->rows();
  }
};

void pack(std::span<const Item> items, std::byte* parcel);
/// Stores the elements that differ between the two parcels.
void unpack_changes(std::span<const Item> items, const std::byte* before, const std::byte* after);
/// The same for some elements of `size` bytes.
void store_changes(std::span<std::byte> to, const std::byte* before, const std::byte* after, size_t size);

}  // namespace landspout::taskgraph
