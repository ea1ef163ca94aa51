// Primitives as Integer, Double and the like, and arrays made from C++ data.
#pragma once

#include <optional>

#include "vm/jvm/heap/heap.h"

namespace landspout::jvm {

struct Primitive {
  BasicType type;
  Slot value;
};

/// A reference is its own box, and void is null.
Object* box(BasicType type, Slot value);

/// Nothing if the object is null or no box.
std::optional<Primitive> unbox(Object* object);

/// Nothing unless the conversion is the identity or widens (JLS 5.1.2).
std::optional<Slot> widen(Primitive primitive, BasicType target);

/// Null for no bytes, which is how the JDK wants absent attributes.
Object* new_byte_array_or_null(classfile::ByteView bytes);

/// An array that holds `convert(item)` for each item.
template <typename Items, typename Convert>
Object* new_array_from(Class& array_class, Items&& items, const Convert& convert) {
  Object* array = new_array(array_class, static_cast<int32_t>(items.size()));
  Object** next = elements<Object*>(array).data();
  for (auto&& item : items) *next++ = convert(item);
  return array;
}

Object* new_object_array(std::initializer_list<Object*> objects);
Object* new_string_array(const std::vector<std::string>& texts);

}  // namespace landspout::jvm
