#include "vm/jvm/invoke/linkers.h"

#include <map>
#include <mutex>

#include "vm/jvm/classes/lookup.h"
#include "vm/jvm/invoke/downcall.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

constexpr const char* kMethodHandle = "java/lang/invoke/MethodHandle";

constinit KnownField<Member*> vm_member{"java/lang/invoke/MemberName", kVmField};
constinit KnownField<Object*> handle_form{kMethodHandle, "form"};
constinit KnownField<Object*> form_entry{"java/lang/invoke/LambdaForm", "vmentry"};

/// The `linkTo` methods take a MemberName after the target's own arguments.
Method& trailing_target(const Slot* args, const Method& linker) {
  return *static_cast<Method*>(vm_member(from_slot<Object*>(args[linker.argument_slots - 1])));
}

Slot invoke_basic(Thread& thread, Slot* args, Method&) {
  return entry_of_handle(from_slot<Object*>(args[0])).call(thread, args);
}

Slot link_to_static(Thread& thread, Slot* args, Method& linker) {
  return trailing_target(args, linker).call(thread, args);
}

template <bool kDispatches>
Slot link_to_instance(Thread& thread, Slot* args, Method& linker) {
  Method* target = &trailing_target(args, linker);
  const auto select = [&] {
    Object* receiver = non_null(from_slot<Object*>(args[0]));
    if (kDispatches) target = &select_method(*receiver->klass, *target);
  };
  return leave_pending(select) ? target->call(thread, args) : 0;
}

struct LinkerKind {
  std::string_view name;
  Linker linker;
  Entry entry;
};

constexpr std::array<LinkerKind, 6> kLinkers{{
    {"invokeBasic", Linker::InvokeBasic, invoke_basic},
    {"linkToStatic", Linker::ToStatic, link_to_static},
    {"linkToSpecial", Linker::ToSpecial, link_to_instance<false>},
    {"linkToVirtual", Linker::ToVirtual, link_to_instance<true>},
    {"linkToInterface", Linker::ToInterface, link_to_instance<true>},
    {"linkToNative", Linker::ToNative, link_to_native},
}};

Method& linker_for(const Method& declared, const LinkerKind& kind, std::string_view descriptor) {
  static std::mutex mutex;
  static std::map<std::pair<Linker, std::string>, Method> linkers;
  const std::lock_guard lock(mutex);
  const auto [position, is_new] = linkers.try_emplace({kind.linker, std::string(descriptor)});
  Method& method = position->second;
  if (!is_new) return method;
  const classfile::MethodDescriptor type = classfile::parse_method_descriptor(descriptor);
  static_cast<Member&>(method) = declared;
  method.descriptor = position->first.second;
  method.access = (declared.access & ~classfile::kVarargs) | classfile::kFinal;
  method.argument_slots = type.parameter_slots() + (method.is_static() ? 0 : 1);
  method.result = classfile::basic_type(type.result);
  method.linker = kind.linker;
  method.is_hidden = true;
  method.set_code(kind.entry);
  return method;
}

bool has_polymorphic_methods(const Class& klass) {
  return klass.name == kMethodHandle || klass.name == "java/lang/invoke/VarHandle";
}

}  // namespace

bool is_signature_polymorphic(const Method& method) {
  return method.is(classfile::kNative) && method.is(classfile::kVarargs) && has_polymorphic_methods(*method.owner);
}

Method* lookup_callable(Class& klass, std::string_view name, std::string_view descriptor) {
  if (!has_polymorphic_methods(klass)) return lookup_method(klass, name, descriptor);
  for (Method& method : klass.methods) {
    if (method.name != name || !is_signature_polymorphic(method)) continue;
    for (const LinkerKind& kind : kLinkers) {
      if (kind.name == name) return &linker_for(method, kind, descriptor);
    }
    return &method;
  }
  return lookup_method(klass, name, descriptor);
}

Member*& member_of(Object* member_name) { return vm_member(member_name); }

const LinkerOffsets& linker_offsets() {
  static const LinkerOffsets kOffsets{handle_form.offset(), form_entry.offset(), vm_member.offset()};
  return kOffsets;
}

Method& entry_of_handle(Object* method_handle) {
  return *static_cast<Method*>(vm_member(form_entry(handle_form(method_handle))));
}

}  // namespace landspout::jvm
