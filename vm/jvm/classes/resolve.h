// Resolves a class's constants (JVMS 5.4.3), each once. Resolving may run Java code and raises LinkageErrors.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

Class& resolve_class(Class& from, size_t index);
Field& resolve_field(Class& from, size_t index);

/// A signature-polymorphic method resolves to its declaration, or to the linker for the descriptor.
Method& resolve_method(Class& from, size_t index);

/// What `ldc` pushes.
Slot resolve_constant(Class& from, size_t index);

/// The same, with primitives boxed.
Object* resolve_boxed_constant(Class& from, size_t index);

/// The Class, Field, Method or Object that a constant has been resolved to so far, or null. Any thread may ask.
/// A dynamic constant's Object is an array that holds its boxed value.
template <typename T>
T* resolved_or_null(const Class& from, size_t index) {
  return static_cast<T*>(from.resolved[index].load(std::memory_order_acquire));
}

}  // namespace landspout::jvm
