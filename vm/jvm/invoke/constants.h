// Asks java.lang.invoke for method types, method handles, dynamic constants and the targets of dynamic calls.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// A static method, and what a call site passes to it after its own arguments.
struct Invoker {
  Method* method = nullptr;
  Object* appendix = nullptr;
};

/// The Class[] of a method's parameters, as `loader` sees them.
Object* load_parameter_types(Loader& loader, const classfile::MethodDescriptor& type);

Object* make_method_type(Class& from, std::string_view descriptor);

/// The method descriptor of a MethodType.
std::string descriptor_of_method_type(Object* method_type);

/// Each `index` is that of a constant of `from`.
Object* make_method_handle(Class& from, size_t index);
Object* compute_dynamic_constant(Class& from, size_t index);
Invoker link_dynamic_call(Class& from, size_t index);
Invoker link_handle_call(Class& from, size_t index);

}  // namespace landspout::jvm
