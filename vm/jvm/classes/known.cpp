#include "vm/jvm/classes/known.h"

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {

Class& KnownClass::load() {
  Class& klass = Loader::boot().load(name_);
  class_.store(&klass, std::memory_order_release);
  return klass;
}

bool KnownClass::has_instance(const Object* object) {
  const bool is_loaded = class_.load(std::memory_order_acquire) || Loader::boot().find_loaded(name_);
  return is_loaded && is_instance(object, **this);
}

uint32_t known_field_offset(const char* class_name, const char* field_name) {
  const Field* field = Loader::boot().load(class_name).find_field(field_name);
  if (!field) fatal(std::string("the JDK has no field ") + class_name + '.' + field_name);
  return field->offset;
}

}  // namespace landspout::jvm
