// System.arraycopy() and java.lang.reflect.Array.
#include <fmt/core.h>

#include <cstring>

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/runtime/boxing.h"

namespace landspout::jvm {
namespace {

constexpr const char* kStoreException = "java/lang/ArrayStoreException";
constexpr const char* kIndexException = "java/lang/ArrayIndexOutOfBoundsException";
constexpr const char* kArgumentException = "java/lang/IllegalArgumentException";

std::string element_name(const Object* array) {
  const Class& component = *array->klass->component;
  return component.is_primitive() ? component.name : "object array";
}

void check_copy_types(const Object* source, const Object* target) {
  for (const auto& [role, object] : {std::pair("source", source), std::pair("destination", target)}) {
    if (object->klass->is_array()) continue;
    raise(kStoreException, fmt::format("arraycopy: {} type {} is not an array", role, object->klass->java_name()));
  }
  if (source->klass->component->type == target->klass->component->type) return;
  raise(kStoreException, fmt::format("arraycopy: type mismatch: can not copy {}[] into {}[]", element_name(source),
                                     element_name(target)));
}

[[noreturn]] void raise_bad_range(const Object* source, int64_t from, const Object* target, int64_t to, int64_t count) {
  const auto reject = [](const char* what, int64_t index, const Object* array) {
    raise(kIndexException, fmt::format("arraycopy: {} index {} out of bounds for {}[{}]", what, index,
                                       element_name(array), array->length));
  };
  if (from < 0) reject("source", from, source);
  if (to < 0) reject("destination", to, target);
  if (count < 0) raise(kIndexException, fmt::format("arraycopy: length {} is negative", count));
  if (from + count > source->length) reject("last source", from + count, source);
  reject("last destination", to + count, target);
  __builtin_unreachable();
}

void copy_checking_each(Object* source, int32_t from, Object* target, int32_t to, int32_t count) {
  const Class& source_type = *source->klass->component;
  const Class& target_type = *target->klass->component;
  for (Object* element : elements<Object*>(source).subspan(from, count)) {
    if (!element || is_instance(element, target_type)) {
      elements<Object*>(target)[to++] = element;
    } else if (target_type.is_subtype_of(source_type)) {
      raise(kStoreException,
            fmt::format("arraycopy: element type mismatch: can not cast one of the elements of {}[] to the "
                        "type of the destination array, {}",
                        source_type.java_name(), target_type.java_name()));
    } else {
      raise(kStoreException, fmt::format("arraycopy: type mismatch: can not copy {}[] into {}[]",
                                         source_type.java_name(), target_type.java_name()));
    }
  }
}

void copy_array(Object* source, int32_t from, Object* target, int32_t to, int32_t count) {
  const Class& klass = *non_null(source)->klass;
  if (&klass != non_null(target)->klass || !klass.is_array()) check_copy_types(source, target);
  if ((from | to | count) < 0 || count > source->length - from || count > target->length - to) {
    raise_bad_range(source, from, target, to, count);
  }
  if (!klass.is_subtype_of(*target->klass)) return copy_checking_each(source, from, target, to, count);
  const size_t size = klass.element_size;
  std::memmove(elements<char>(target).data() + to * size, elements<char>(source).data() + from * size, count * size);
}

/// Most copies are between arrays of one class, and need no frame.
Slot copy_array_quickly(Thread& thread, Slot* args, Method& method) {
  auto* source = from_slot<Object*>(args[0]);
  auto* target = from_slot<Object*>(args[2]);
  const uint64_t from = from_slot<uint32_t>(args[1]), to = from_slot<uint32_t>(args[3]);
  const uint64_t count = from_slot<uint32_t>(args[4]);
  if (!source || !target || source->klass != target->klass || !source->klass->is_array() ||
      from + count > static_cast<uint64_t>(source->length) || to + count > static_cast<uint64_t>(target->length)) {
    return detail::call_builtin<false, void, Object*, int32_t, Object*, int32_t, int32_t>(thread, args, method);
  }
  const size_t size = source->klass->element_size;
  std::memmove(elements<char>(target).data() + to * size, elements<char>(source).data() + from * size, count * size);
  return 0;
}

int32_t length_of(Object* array) {
  if (!non_null(array)->klass->is_array()) raise(kArgumentException, "Argument is not an array");
  return array->length;
}

int64_t element_offset(Object* array, int32_t index) {
  if (const int32_t length = length_of(array); index < 0 || index >= length) raise(kIndexException);
  return kArrayDataOffset + int64_t{index} * array->klass->element_size;
}

Primitive get(Object* array, int32_t index) {
  const int64_t offset = element_offset(array, index);
  return {array->klass->component->type, load_value(array->klass->component->type, array, offset)};
}

Slot widen_or_raise(std::optional<Primitive> value, BasicType type) {
  const std::optional<Slot> result = value ? widen(*value, type) : std::nullopt;
  if (!result) raise(kArgumentException, "argument type mismatch");
  return *result;
}

void set_primitive(Object* array, int32_t index, std::optional<Primitive> value) {
  const int64_t offset = element_offset(array, index);
  store_value(array->klass->component->type, array, offset, widen_or_raise(value, array->klass->component->type));
}

Object* get_boxed(Object* array, int32_t index) {
  const Primitive element = get(array, index);
  return box(element.type, element.value);
}

void set_boxed(Object* array, int32_t index, Object* value) {
  const int64_t offset = element_offset(array, index);
  const Class& component = *array->klass->component;
  if (component.is_primitive()) return set_primitive(array, index, unbox(value));
  if (value && !is_instance(value, component)) raise(kArgumentException, "array element type mismatch");
  field_at<Object*>(array, offset) = value;
}

Object* create_multi(Class& component, Object* lengths) {
  if (non_null(lengths)->length == 0) raise(kArgumentException, "Wrong number of dimensions");
  Class* klass = &component;
  for (int32_t i = 0; i < lengths->length; ++i) klass = &array_class_of(*klass);
  return new_multi_array(*klass, elements<int32_t>(lengths));
}

template <typename T, BasicType kType>
void add_accessors(Builtins& array_class, const std::string& type_name) {
  array_class
      .add("get" + type_name,
           [](Object* array, int32_t index) { return from_slot<T>(widen_or_raise(get(array, index), kType)); })
      .add("set" + type_name, [](Object* array, int32_t index, T value) {
        set_primitive(array, index, Primitive{kType, to_slot(value)});
      });
}

}  // namespace

void add_array_builtins() {
  Builtins("java/lang/System").add_entry("arraycopy", copy_array_quickly, reinterpret_cast<void*>(copy_array));
  Builtins array("java/lang/reflect/Array");
  array.add("getLength", length_of)
      .add("get", get_boxed)
      .add("set", set_boxed)
      .add("newArray", [](Class& component, int32_t length) { return new_array(array_class_of(component), length); })
      .add("multiNewArray", create_multi);
  add_accessors<bool, BasicType::Boolean>(array, "Boolean");
  add_accessors<int8_t, BasicType::Byte>(array, "Byte");
  add_accessors<uint16_t, BasicType::Char>(array, "Char");
  add_accessors<int16_t, BasicType::Short>(array, "Short");
  add_accessors<int32_t, BasicType::Int>(array, "Int");
  add_accessors<int64_t, BasicType::Long>(array, "Long");
  add_accessors<float, BasicType::Float>(array, "Float");
  add_accessors<double, BasicType::Double>(array, "Double");
}

}  // namespace landspout::jvm
