#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

Method* Class::find_method(std::string_view method_name, std::string_view descriptor) {
  for (Method& method : methods) {
    if (method.name == method_name && method.descriptor == descriptor) return &method;
  }
  return nullptr;
}

Field* Class::find_field(std::string_view field_name, std::string_view descriptor) {
  for (Field& field : fields) {
    if (field.name == field_name && (descriptor.empty() || field.descriptor == descriptor)) return &field;
  }
  return nullptr;
}

std::string Class::java_name() const {
  std::string result = classfile::dotted_name(name);
  const Class* element = this;
  while (element->is_array()) element = element->component;
  if (element->is_hidden) result[result.rfind('+')] = '/';
  return result;
}

std::string Class::descriptor() const {
  return is_primitive() ? std::string(1, static_cast<char>(type)) : classfile::descriptor_of(name);
}

std::string_view Class::package() const { return is_array() ? component->package() : package_of(name); }

const classfile::InnerClass* Class::inner_class_entry() const {
  for (const classfile::InnerClass& entry : file.inner_classes) {
    if (file.pool.class_name(entry.inner_class) == name) return &entry;
  }
  return nullptr;
}

bool Class::search_supertypes(const Class& other) const {
  bool found = false;
  if (other.is_array()) {
    found = is_array() && component->is_subtype_of(*other.component);
  } else {
    for (const Class* ancestor = super; ancestor && !found; ancestor = ancestor->super) found = ancestor == &other;
  }
  if (found) last_supertype.store(&other, std::memory_order_relaxed);
  return found;
}

std::string_view package_of(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

bool in_same_package(const Class& a, const Class& b) { return a.loader == b.loader && a.package() == b.package(); }

}  // namespace landspout::jvm
