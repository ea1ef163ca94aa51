#include "vm/jvm/classes/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "vm/jvm/classes/constraints.h"
#include "vm/jvm/heap/references.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/thread.h"

namespace landspout::jvm {
namespace {

void build_display(Class& klass) {
  if (!klass.super) {
    klass.display_index = 0;
  } else {
    klass.display = klass.super->display;
    const bool is_covariant = klass.is_array() && !klass.component->is_primitive();
    if (klass.is_interface() || is_covariant) return;
    klass.display_index = std::min(klass.super->display_index + 1, Class::kDisplaySize);
  }
  if (klass.display_index < Class::kDisplaySize) klass.display[klass.display_index] = &klass;
}

void lay_out_instance(Class& klass) {
  if (const Class* super = klass.super) {
    klass.instance_end = super->instance_end;
    klass.contents = super->contents;
    klass.strength = super->strength;
  }
  klass.instance_end = lay_out_fields(klass, /*statics=*/false, klass.instance_end);
  klass.instance_size = (klass.instance_end + kGranule - 1) / kGranule * kGranule;
  for (const Field& field : klass.fields) {
    if (!field.is_static() && field.type == BasicType::Reference) klass.contents = Contents::References;
  }
  if (klass.name == "java/lang/ref/SoftReference") klass.strength = Strength::Soft;
  if (klass.name == "java/lang/ref/Reference") {
    klass.strength = Strength::Weak;
    if (klass.find_field("referent")->offset != kReferentOffset) fatal("Reference.referent is not the first field");
  }
}

bool overrides(const Method& method, const Method& inherited) {
  if (method.name != inherited.name || method.descriptor != inherited.descriptor) return false;
  return inherited.is(classfile::kPublic) || inherited.is(classfile::kProtected) ||
         in_same_package(*method.owner, *inherited.owner);
}

void add_to_vtable(Class& klass, Method& method, size_t inherited_count) {
  for (size_t i = 0; i < inherited_count; ++i) {
    Method*& slot = klass.virtual_methods[i];
    if (!overrides(method, *slot)) continue;
    if (slot->is(classfile::kFinal)) {
      raise("java/lang/IncompatibleClassChangeError",
            fmt::format("class {} overrides final method {}.{}{}", klass.java_name(), slot->owner->java_name(),
                        slot->name, slot->descriptor));
    }
    constrain_loaders(klass, *slot->owner, method.descriptor);
    slot = &method;
    method.vtable_index = static_cast<int32_t>(i);
  }
  if (method.vtable_index != Method::kNotInVtable) return;
  method.vtable_index = static_cast<int32_t>(klass.virtual_methods.size());
  klass.virtual_methods.push_back(&method);
}

/// Only methods of classes get a slot. Those of interfaces are selected through the interface tables.
void build_vtable(Class& klass) {
  if (klass.is_interface()) return;
  if (klass.super) klass.virtual_methods = klass.super->virtual_methods;
  const size_t inherited_count = klass.virtual_methods.size();
  for (Method& method : klass.methods) {
    if (method.is_static() || method.is(classfile::kPrivate) || method.is_constructor()) continue;
    add_to_vtable(klass, method, inherited_count);
  }
  klass.vtable = klass.virtual_methods.data();
}

void add_interface(Class& klass, Class* interface) {
  for (const InterfaceTable& table : klass.interface_tables) {
    if (table.interface == interface) return;
  }
  klass.interface_tables.push_back({interface});
}

void link_interface_tables(Class& klass) {
  const auto size_of = [&](const InterfaceTable& table) {
    return klass.is_interface() ? 0 : table.interface->methods.size();
  };
  size_t count = 0;
  for (const InterfaceTable& table : klass.interface_tables) count += size_of(table);
  klass.interface_methods = std::vector<std::atomic<Method*>>(count);
  // The class's own interfaces come first in their chains.
  for (InterfaceTable& table : klass.interface_tables | std::views::reverse) {
    table.selected = klass.interface_methods.data() + (count -= size_of(table));
    table.next = std::exchange(klass.interface_chains[Class::chain_of(*table.interface)], &table);
  }
}

void build_interface_tables(Class& klass) {
  const auto add_inherited = [&](const Class& from) {
    for (const InterfaceTable& table : from.interface_tables) add_interface(klass, table.interface);
  };
  for (Class* interface : klass.interfaces) {
    add_interface(klass, interface);
    add_inherited(*interface);
  }
  if (klass.super) add_inherited(*klass.super);
  link_interface_tables(klass);
}

}  // namespace

uint32_t lay_out_fields(Class& klass, bool statics, uint32_t start) {
  constexpr std::array<uint32_t, 4> kSizes{8, 4, 2, 1};
  std::array<std::vector<Field*>, kSizes.size()> waiting;
  size_t remaining = 0;
  for (auto field = klass.fields.rbegin(); field != klass.fields.rend(); ++field) {
    if (field->is_static() != statics) continue;
    waiting[std::find(kSizes.begin(), kSizes.end(), size_of(field->type)) - kSizes.begin()].push_back(&*field);
    ++remaining;
  }
  // Always place the largest field that is aligned here, so that small ones fill the gaps.
  uint32_t offset = start;
  while (remaining > 0) {
    size_t row = 0;
    while (row < kSizes.size() && (waiting[row].empty() || offset % kSizes[row] != 0)) ++row;
    if (row == kSizes.size()) {
      ++offset;
      continue;
    }
    waiting[row].back()->offset = offset;
    waiting[row].pop_back();
    offset += kSizes[row];
    --remaining;
  }
  return offset;
}

void inherit(Class& klass) {
  build_display(klass);
  lay_out_instance(klass);
  build_vtable(klass);
  build_interface_tables(klass);
}

}  // namespace landspout::jvm
