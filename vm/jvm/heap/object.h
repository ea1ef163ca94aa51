// Java's objects and values in memory. Objects never move, so a reference is a plain pointer.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace landspout::jvm {

struct Class;

struct Object {
  Class* klass;
  uint32_t lock;
  int32_t length;  // Of an array. An instance's fields start here.
};

constexpr uint32_t kFirstFieldOffset = offsetof(Object, length);
constexpr uint32_t kArrayDataOffset = sizeof(Object);

template <typename T>
T& field_at(Object* object, int64_t offset) {
  return *reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(object) + offset);
}

template <typename T>
std::span<T> elements(Object* array) {
  return {&field_at<T>(array, kArrayDataOffset), static_cast<size_t>(array->length)};
}

/// A hash whose high bits are the best.
inline uint64_t scatter(const void* address) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return reinterpret_cast<uintptr_t>(address) * kGoldenRatio;
}

inline int32_t identity_hash(const Object* object) noexcept { return static_cast<int32_t>(scatter(object) >> 33); }

/// A local variable, operand, argument or result. An int or float is in the low half, and the high half is undefined.
/// A long or double takes two slots, as in bytecode, and the first holds all of it.
using Slot = uint64_t;

template <typename T>
constexpr int kSlotCount =
    std::is_arithmetic_v<T> && sizeof(std::conditional_t<std::is_arithmetic_v<T>, T, char>) == 8 ? 2 : 1;

template <typename T>
Slot to_slot(T value) {
  if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else if constexpr (sizeof(T) == sizeof(Slot)) {
    return std::bit_cast<Slot>(value);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else {
    return static_cast<uint32_t>(static_cast<int32_t>(value));
  }
}

template <typename T>
T from_slot(Slot slot) {
  if constexpr (sizeof(T) == sizeof(Slot)) {
    return std::bit_cast<T>(slot);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(slot));
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<uint8_t>(slot) != 0;
  } else {
    return static_cast<T>(slot);
  }
}

}  // namespace landspout::jvm
