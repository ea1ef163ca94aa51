// Finds members through a class's supertypes (JVMS 5.4.3) and selects the method that a call reaches (JVMS 5.4.6).
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// These return null if there is no such member.
Field* lookup_field(Class& klass, std::string_view name, std::string_view descriptor);
Method* lookup_method(Class& klass, std::string_view name, std::string_view descriptor);

[[noreturn]] void raise_no_such_field(const Class& klass, std::string_view name, std::string_view descriptor);
[[noreturn]] void raise_no_such_method(const Class& klass, std::string_view name, std::string_view descriptor);

/// Raises IncompatibleClassChangeError or AbstractMethodError if no single method fits.
Method& select_interface_method(Class& receiver, Method& declared);

/// What select_interface_method() has chosen before, or null.
inline Method* cached_interface_method(const Class& receiver, const Method& declared) {
  const InterfaceTable* table = receiver.table_for(*declared.owner);
  return table ? table->selected[declared.index].load(std::memory_order_acquire) : nullptr;
}

/// The method that a virtual or interface call of `declared` reaches, unless that has yet to be chosen.
inline Method* selected_or_null(const Class& receiver, Method& declared) {
  if (declared.vtable_index != Method::kNotInVtable) return receiver.vtable[declared.vtable_index];
  Method* cached = cached_interface_method(receiver, declared);
  return !cached && declared.is_final() ? &declared : cached;
}

inline Method& select_method(Class& receiver, Method& declared) {
  Method* selected = selected_or_null(receiver, declared);
  return selected ? *selected : select_interface_method(receiver, declared);
}

}  // namespace landspout::jvm
