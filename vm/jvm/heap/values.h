// Values whose type is known only at run time.
#pragma once

#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

using classfile::BasicType;

/// Calls `visit(T{})` with the C++ type that stores `type`.
template <typename Visitor>
auto with_storage_type(BasicType type, const Visitor& visit) {
  switch (type) {
    case BasicType::Boolean: return visit(bool{});
    case BasicType::Byte: return visit(int8_t{});
    case BasicType::Char: return visit(uint16_t{});
    case BasicType::Short: return visit(int16_t{});
    case BasicType::Int: return visit(int32_t{});
    case BasicType::Long: return visit(int64_t{});
    case BasicType::Float: return visit(float{});
    case BasicType::Double: return visit(double{});
    default: return visit(static_cast<Object*>(nullptr));
  }
}

inline uint32_t size_of(BasicType type) {
  return with_storage_type(type, []<typename T>(T) { return uint32_t{sizeof(T)}; });
}

/// Of the arrays that an instruction such as `iaload` or `bastore` accesses.
inline BasicType element_type_of(classfile::Opcode opcode) {
  using enum classfile::Opcode;
  const int first = static_cast<int>(opcode >= Iastore ? Iastore : Iaload);
  return static_cast<BasicType>("IJFDLBCS"[static_cast<int>(opcode) - first]);
}

inline Slot load_value(BasicType type, Object* base, int64_t offset) {
  return with_storage_type(type, [&]<typename T>(T) { return to_slot(field_at<T>(base, offset)); });
}

inline void store_value(BasicType type, Object* base, int64_t offset, Slot value) {
  with_storage_type(type, [&]<typename T>(T) { field_at<T>(base, offset) = from_slot<T>(value); });
}

/// A value of that type from a register, whose other bits C leaves undefined.
inline Slot normalize(BasicType type, Slot bits) {
  return with_storage_type(type, [&]<typename T>(T) { return to_slot(from_slot<T>(bits)); });
}

/// One indivisible access. A volatile store is sequentially consistent; on x86-64 every load then is.
template <typename T>
T atomic_load(T& place) {
  T value;
  __atomic_load(&place, &value, __ATOMIC_SEQ_CST);
  return value;
}

template <typename T>
void atomic_store(T& place, T value, bool is_volatile = true) {
  __atomic_store(&place, &value, is_volatile ? __ATOMIC_SEQ_CST : __ATOMIC_RELEASE);
}

}  // namespace landspout::jvm
