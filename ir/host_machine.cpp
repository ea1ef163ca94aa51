#include <cstring>

#include "ir/error.h"
#include "ir/evaluator.h"

namespace landspout::ir {
namespace {

template <typename Cell>
Bits read_as(const void* address) {
  Cell cell;
  std::memcpy(&cell, address, sizeof cell);
  return cell;
}

// Shows up in results, so that code which relies on fresh memory being zero fails its tests.
constexpr std::byte kUninitialized{0xCD};

}  // namespace

Bits read_element(Element element, const void* address) {
  switch (element) {
    case Element::I8: return read_as<int8_t>(address);
    case Element::I16: return read_as<int16_t>(address);
    case Element::U16: return read_as<uint16_t>(address);
    case Element::I32: return read_as<int32_t>(address);
    case Element::F32: return read_as<uint32_t>(address);
    default: return read_as<int64_t>(address);
  }
}

void write_element(Element element, void* address, Bits value) {
  static_assert(std::endian::native == std::endian::little);
  std::memcpy(address, &value, size_of(element));
}

Bits HostMachine::add_buffer(Element element, void* data, int64_t count) {
  if (free_handles_.empty()) {
    free_handles_.push_back(std::ssize(buffers_));
    buffers_.emplace_back();
  }
  const Bits handle = free_handles_.back();
  free_handles_.pop_back();
  buffers_[handle] = {element, static_cast<std::byte*>(data), count, {}};
  return handle;
}

std::span<std::byte> HostMachine::contents(Bits buffer) const {
  const Buffer& found = buffers_.at(buffer);
  return {found.data, static_cast<size_t>(found.count * size_of(found.element))};
}

Bits HostMachine::allocate(const Node& alloc, int32_t count) {
  const BufferInfo& info = alloc.result()->buffer;
  require(count >= 0, "an Alloc has a negative count");
  std::vector<std::byte> bytes(size_t{1} * count * size_of(info.element),
                               info.space == Space::Global ? std::byte{0} : kUninitialized);
  const Bits handle = add_buffer(info.element, bytes.data(), count);
  buffers_[handle].owned = std::move(bytes);
  return handle;
}

void HostMachine::release(Bits buffer) {
  buffers_[buffer] = {};
  free_handles_.push_back(buffer);
}

std::byte* HostMachine::address(const Access& access) {
  const Buffer& buffer = buffers_.at(access.buffer);
  if (access.index < 0 || access.index >= buffer.count) {
    throw InternalError("an access at " + std::to_string(access.index) + " leaves its buffer of " +
                        std::to_string(buffer.count));
  }
  return buffer.data + size_t{1} * access.index * size_of(buffer.element);
}

Bits HostMachine::load(const Access& access) {
  return read_element(buffers_.at(access.buffer).element, address(access));
}

void HostMachine::store(const Access& access, Bits value) {
  write_element(buffers_.at(access.buffer).element, address(access), value);
}

}  // namespace landspout::ir
