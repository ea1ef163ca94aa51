#include "vm/jvm/classes/lookup.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/jvm/classes/constraints.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

constexpr const char* kClassChangeError = "java/lang/IncompatibleClassChangeError";

bool is_inherited(const Method* method) { return method && !method->is_static() && !method->is(classfile::kPrivate); }

/// The matching methods of superinterfaces that no subinterface redeclares, those with a body first.
std::vector<Method*> maximally_specific(const Class& klass, std::string_view name, std::string_view descriptor) {
  std::vector<Method*> candidates;
  for (const InterfaceTable& table : klass.interface_tables) {
    Method* method = table.interface->find_method(name, descriptor);
    if (is_inherited(method)) candidates.push_back(method);
  }
  std::vector<Method*> result;
  for (Method* method : candidates) {
    const auto shadows = [&](const Method* other) {
      return other != method && other->owner->is_subtype_of(*method->owner);
    };
    if (std::any_of(candidates.begin(), candidates.end(), shadows)) continue;
    result.insert(method->is(classfile::kAbstract) ? result.end() : result.begin(), method);
  }
  return result;
}

Method& choose_implementation(Class& receiver, Method& declared) {
  for (Class* klass = &receiver; klass; klass = klass->super) {
    Method* method = klass->find_method(declared.name, declared.descriptor);
    if (!is_inherited(method)) continue;
    if (!method->is(classfile::kPublic)) raise("java/lang/IllegalAccessError", "'" + describe(*method) + "'");
    return *method;
  }
  const std::vector<Method*> defaults = maximally_specific(receiver, declared.name, declared.descriptor);
  if (defaults.size() > 1 && !defaults[1]->is(classfile::kAbstract)) {
    raise(kClassChangeError, fmt::format("Conflicting default methods: {}.{} {}.{}", defaults[0]->owner->name,
                                         declared.name, defaults[1]->owner->name, declared.name));
  }
  return *defaults.front();
}

}  // namespace

Field* lookup_field(Class& klass, std::string_view name, std::string_view descriptor) {
  if (Field* field = klass.find_field(name, descriptor)) return field;
  for (Class* interface : klass.interfaces) {
    if (Field* field = lookup_field(*interface, name, descriptor)) return field;
  }
  return klass.super ? lookup_field(*klass.super, name, descriptor) : nullptr;
}

Method* lookup_method(Class& klass, std::string_view name, std::string_view descriptor) {
  if (Method* own = klass.find_method(name, descriptor); own || name == "<init>") return own;
  for (Class* ancestor = klass.super; ancestor; ancestor = ancestor->super) {
    Method* method = ancestor->find_method(name, descriptor);
    if (method && (!klass.is_interface() || method->is(classfile::kPublic))) return method;
  }
  const std::vector<Method*> inherited = maximally_specific(klass, name, descriptor);
  return inherited.empty() ? nullptr : inherited.front();
}

void raise_no_such_field(const Class& klass, std::string_view name, std::string_view descriptor) {
  raise("java/lang/NoSuchFieldError", fmt::format("Class {} does not have member field '{} {}'", klass.java_name(),
                                                  classfile::source_name(descriptor), name));
}

void raise_no_such_method(const Class& klass, std::string_view name, std::string_view descriptor) {
  raise("java/lang/NoSuchMethodError", "'" + describe_method(klass, name, descriptor) + "'");
}

Method& select_interface_method(Class& receiver, Method& declared) {
  if (const InterfaceTable* table = receiver.table_for(*declared.owner)) {
    Method& chosen = choose_implementation(receiver, declared);
    constrain_loaders(*chosen.owner, *declared.owner, declared.descriptor);
    table->selected[declared.index].store(&chosen, std::memory_order_release);
    return chosen;
  }
  raise(kClassChangeError, fmt::format("Class {} does not implement the requested interface {}", receiver.java_name(),
                                       declared.owner->java_name()));
}

}  // namespace landspout::jvm
