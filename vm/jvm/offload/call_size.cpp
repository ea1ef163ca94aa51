#include "vm/jvm/offload/call_size.h"

#include <algorithm>

#include "vm/jvm/classes/class.h"
#include "vm/jvm/natives/native_arrays.h"

namespace landspout::jvm {
namespace {

/// Deep enough for a holder of matrices, whose elements are in native arrays.
constexpr int kSearchDepth = 3;

/// Takes all rows of an array of arrays to be like the first.
uint64_t count_elements(Object* object, int depth) {
  if (!object) return 0;
  const Class& klass = *object->klass;
  if (klass.is_array()) {
    const bool has_rows = !klass.component->is_primitive() && object->length > 0 && depth > 0;
    const uint64_t row = has_rows ? count_elements(elements<Object*>(object)[0], depth - 1) : 0;
    return object->length * std::clamp<uint64_t>(row, 1, INT32_MAX);
  }
  uint64_t count = 0;
  for (const Class* level = &klass; level; level = level->super) {
    for (const Field& field : level->fields) {
      if (level->name == kNativeArrayClass && field.name == "size") return field_at<int32_t>(object, field.offset);
      if (field.is_static() || field.type != BasicType::Reference || depth == 0) continue;
      count += count_elements(field_at<Object*>(object, field.offset), depth - 1);
    }
  }
  return count;
}

}  // namespace

uint64_t count_elements(Object* object) { return count_elements(object, kSearchDepth); }

uint64_t with_class_of(const Object* object, uint64_t kind) {
  return 31 * kind + reinterpret_cast<uint64_t>(object ? object->klass : nullptr);
}

CallSize measure_call(std::span<const BasicType> types, const Slot* args) {
  uint64_t elements = 0;
  int64_t largest = 0;
  uint64_t kind = 0;
  for (const BasicType type : types) {
    Object* object = type == BasicType::Reference ? from_slot<Object*>(*args) : nullptr;
    elements += count_elements(object);
    if (object && object->klass->is_hidden) kind = with_class_of(object, kind);
    if (type == BasicType::Int) largest = std::max<int64_t>(largest, from_slot<int32_t>(*args));
    // A long beyond an int's range is more likely a seed than a count.
    if (type == BasicType::Long && *args <= INT32_MAX) largest = std::max(largest, from_slot<int64_t>(*args));
    args += classfile::slot_count(type);
  }
  return {static_cast<int>(std::bit_width(elements)), static_cast<int>(std::bit_width<uint64_t>(largest)), kind};
}

int32_t longest_array(std::span<const BasicType> types, const Slot* args) {
  int32_t longest = 0;
  for (const BasicType type : types) {
    const Object* object = type == BasicType::Reference ? from_slot<Object*>(*args) : nullptr;
    if (object && object->klass->is_array()) longest = std::max(longest, object->length);
    args += classfile::slot_count(type);
  }
  return longest;
}

}  // namespace landspout::jvm
