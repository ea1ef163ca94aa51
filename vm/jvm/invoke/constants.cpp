#include "vm/jvm/invoke/constants.h"
#include "vm/jvm/heap/stack_roots.h"

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/invoke/linkers.h"
#include "vm/jvm/runtime/boxing.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/runtime/interning.h"

namespace landspout::jvm {
namespace {

constexpr const char* kNatives = "java/lang/invoke/MethodHandleNatives";

constinit KnownField<Object*> result_type{"java/lang/invoke/MethodType", "rtype"};
constinit KnownField<Object*> parameter_types{"java/lang/invoke/MethodType", "ptypes"};
constinit KnownMethod find_type{kNatives, "findMethodHandleType",
                                "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;"};
constinit KnownMethod link_handle_constant{
    kNatives, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;"};
constinit KnownMethod link_dynamic_constant{
    kNatives, "linkDynamicConstant",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"};
constinit KnownMethod link_call_site{kNatives, "linkCallSite",
                                     "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                                     "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"};
constinit KnownMethod link_method{kNatives, "linkMethod",
                                  "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
                                  "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"};

/// A MethodType or a Class.
Object* make_type(Class& from, std::string_view descriptor) {
  return descriptor.starts_with('(') ? make_method_type(from, descriptor) : from.loader->load_type(descriptor).mirror;
}

/// Calls `linker` with the bootstrap method, name, type and static arguments of a dynamic constant or call.
template <typename... Extra>
Object* bootstrap(KnownMethod& linker, Class& from, size_t index, Extra... extra) {
  // A constant that depends on itself recurses without entering a Java method.
  if (is_beyond_limit(Thread::current(), __builtin_frame_address(0))) raise_stack_overflow();
  const classfile::DynamicRef ref = from.file.pool.dynamic_ref(index);
  const classfile::BootstrapMethod& method = from.file.bootstrap_methods[ref.bootstrap_index];
  Object* handle = resolve_boxed_constant(from, method.method_handle);
  Object* type = make_type(from, ref.descriptor);
  const auto resolve = [&](uint16_t argument) { return resolve_boxed_constant(from, argument); };
  Object* arguments =
      method.arguments.empty() ? nullptr : new_array_from(*known::object_array, method.arguments, resolve);
  return linker.call<Object*>(from.mirror, handle, intern(from, ref.name), type, arguments, extra...);
}

Invoker to_invoker(Object* member_name, Object* appendix_holder) {
  return {static_cast<Method*>(member_of(member_name)), elements<Object*>(appendix_holder)[0]};
}

/// Calls `linker` with the class, name and type of a member reference.
template <typename... Extra>
Object* link_member(KnownMethod& linker, Class& from, classfile::MethodHandleRef handle, Extra... extra) {
  const classfile::MemberRef ref = from.file.pool.member_ref(handle.member_index);
  Object* owner = resolve_class(from, ref.class_index).mirror;
  return linker.call<Object*>(from.mirror, static_cast<int32_t>(handle.kind), owner, intern(from, ref.name),
                              make_type(from, ref.descriptor), extra...);
}

}  // namespace

Object* load_parameter_types(Loader& loader, const classfile::MethodDescriptor& type) {
  return new_array_from(*known::class_array, type.parameters,
                        [&](std::string_view parameter) { return loader.load_type(parameter).mirror; });
}

Object* make_method_type(Class& from, std::string_view descriptor) {
  const classfile::MethodDescriptor type = classfile::parse_method_descriptor(descriptor);
  Object* parameters = load_parameter_types(*from.loader, type);
  return find_type.call<Object*>(from.loader->load_type(type.result).mirror, parameters);
}

std::string descriptor_of_method_type(Object* method_type) {
  std::string text = "(";
  for (Object* parameter : elements<Object*>(parameter_types(method_type)))
    text += class_of_mirror(parameter)->descriptor();
  return text + ')' + class_of_mirror(result_type(method_type))->descriptor();
}

Object* make_method_handle(Class& from, size_t index) {
  return link_member(link_handle_constant, from, from.file.pool.method_handle(index));
}

Object* compute_dynamic_constant(Class& from, size_t index) { return bootstrap(link_dynamic_constant, from, index); }

Invoker link_dynamic_call(Class& from, size_t index) {
  Object* holder = new_array(*known::object_array, 1);
  return to_invoker(bootstrap(link_call_site, from, index, holder), holder);
}

Invoker link_handle_call(Class& from, size_t index) {
  Object* holder = new_array(*known::object_array, 1);
  const classfile::MethodHandleRef handle{classfile::ReferenceKind::InvokeVirtual, static_cast<uint16_t>(index)};
  return to_invoker(link_member(link_method, from, handle, holder), holder);
}

}  // namespace landspout::jvm
