// The VM's part of calling through a method handle: `invokeBasic` and the `linkTo` methods.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// Whether the method stands for one of every descriptor (JVMS 2.9.3). Linkers, which have one descriptor, do not.
bool is_signature_polymorphic(const Method& method);

/// Like lookup_method(), but knows signature-polymorphic methods.
Method* lookup_callable(Class& klass, std::string_view name, std::string_view descriptor);

/// The Method or Field of a resolved MemberName.
Member*& member_of(Object* member_name);

/// The static method that `invokeBasic` on the handle runs now, with the same arguments.
Method& entry_of_handle(Object* method_handle);

/// The fields by which that goes from a handle to its form, to the form's MemberName, and to its Method.
struct LinkerOffsets {
  uint32_t form, entry, member;
};
const LinkerOffsets& linker_offsets();

}  // namespace landspout::jvm
