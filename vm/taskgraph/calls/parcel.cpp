#include "vm/taskgraph/calls/parcel.h"

#include <algorithm>
#include <bit>

#include "backends/cores.h"

namespace landspout::taskgraph {
namespace {

constexpr size_t kLeastBlockBytes = 64 << 10;
constexpr size_t kMostIdleBytes = size_t{512} << 20;
constexpr size_t kBytesPerCore = 128 << 10;

/// Some elements, and their place in a parcel.
struct Part {
  std::span<std::byte> elements;
  size_t offset;
  int element_size;
};

/// Calls `visit(part)` on all cores, for all that the items have an address for.
template <class Visit>
void share_out_bytes(std::span<const Item> items, const Visit& visit) {
  std::vector<Part> parts;
  size_t total = 0;
  for (const Item& item : items) {
    size_t offset = item.offset;
    const int size = ir::size_of(item.leaf->element());
    for (const std::span<std::byte> array : item.arrays()) {
      for (size_t at = 0; at < array.size(); at += kBytesPerCore)
        parts.push_back({array.subspan(at, std::min(kBytesPerCore, array.size() - at)), offset + at, size});
      offset += array.size();
    }
    total += offset - item.offset;
  }
  if (parts.empty()) return;
  const auto least = static_cast<int64_t>(parts.size() * kBytesPerCore / total);
  backends::share_out(std::ssize(parts), least, [&](int64_t first, int64_t end) {
    for (const Part& part : std::span(parts).subspan(first, end - first)) visit(part);
  });
}

template <class Word>
void store_changed_words(std::span<std::byte> to, const std::byte* before, const std::byte* after) {
  constexpr size_t kLine = 64 / sizeof(Word);
  auto* target = reinterpret_cast<Word*>(to.data());
  const auto* old_words = reinterpret_cast<const Word*>(before);
  const auto* new_words = reinterpret_cast<const Word*>(after);
  const size_t count = to.size() / sizeof(Word);
  Word unchanged = 0;  // Takes the other stores, so that no branch depends on the data.
  const auto store = [&](size_t i) { *(old_words[i] != new_words[i] ? target + i : &unchanged) = new_words[i]; };
  size_t at = 0;
  for (; at + kLine <= count; at += kLine) {
    size_t changes = 0;
    for (size_t i = at; i < at + kLine; ++i) changes += old_words[i] != new_words[i];
    if (changes == kLine) {
      std::copy_n(new_words + at, kLine, target + at);
    } else if (changes > 0) {
      for (size_t i = at; i < at + kLine; ++i) store(i);
    }
  }
  for (; at < count; ++at) store(at);
}

void write_changed_runs(const Leaf& leaf, const std::byte* before, const std::byte* after) {
  const size_t size = ir::size_of(leaf.element());
  const auto has_changed = [&](size_t at) { return !std::equal(before + at, before + at + size, after + at); };
  for (size_t first = 0, end = 0; first < leaf.bytes(); first = end += size) {
    while (end < leaf.bytes() && has_changed(end)) end += size;
    leaf.write(first, {after + first, end - first});
  }
}

}  // namespace

std::unique_ptr<BlockPool::Block> BlockPool::borrow(backends::Device& device, size_t bytes) {
  bytes = std::bit_ceil(std::max(bytes, kLeastBlockBytes));
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      idle_, [&](const auto& block) { return &block->device == &device && block->bytes == bytes; });
  if (found == idle_.end()) {
    lock.unlock();
    return std::make_unique<Block>(device, bytes);
  }
  std::unique_ptr<Block> block = std::move(*found);
  idle_.erase(found);
  return block;
}

void BlockPool::give_back(std::unique_ptr<Block> block) {
  const std::lock_guard lock(mutex_);
  idle_.insert(idle_.begin(), std::move(block));
  size_t kept = 0;
  std::erase_if(idle_, [&](const auto& each) {
    const bool fits = kept + each->bytes <= kMostIdleBytes;
    kept += fits ? each->bytes : 0;
    return !fits;
  });
}

void pack(std::span<const Item> items, std::byte* parcel) {
  for (const Item& item : items) {
    if (item.arrays().empty()) item.leaf->read(0, {parcel + item.offset, item.leaf->bytes()});
  }
  share_out_bytes(items, [&](const Part& part) { std::ranges::copy(part.elements, parcel + part.offset); });
}

void unpack_changes(std::span<const Item> items, const std::byte* before, const std::byte* after) {
  for (const Item& item : items) {
    if (item.arrays().empty()) write_changed_runs(*item.leaf, before + item.offset, after + item.offset);
  }
  share_out_bytes(items, [&](const Part& part) {
    store_changes(part.elements, before + part.offset, after + part.offset, part.element_size);
  });
}

void store_changes(std::span<std::byte> to, const std::byte* before, const std::byte* after, size_t size) {
  switch (size) {
    case 1: return store_changed_words<uint8_t>(to, before, after);
    case 2: return store_changed_words<uint16_t>(to, before, after);
    case 4: return store_changed_words<uint32_t>(to, before, after);
    default: return store_changed_words<uint64_t>(to, before, after);
  }
}

}  // namespace landspout::taskgraph
