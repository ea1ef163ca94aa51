#include "vm/jvm/offload/placement.h"

#include <algorithm>

#include "vm/jvm/classes/class.h"
#include "vm/jvm/natives/native_arrays.h"

namespace landspout::jvm {
namespace {

constexpr int kLargeElementBits = 19;  // From 262,144 elements on.
constexpr int64_t kSlowNanos = 2'000'000;
constexpr int kTrialCalls = 3;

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

CallSize measure_call(std::span<const BasicType> types, const Slot* args) {
  uint64_t elements = 0;
  int32_t largest = 0;
  for (const BasicType type : types) {
    if (type == BasicType::Reference) elements += count_elements(from_slot<Object*>(*args), kSearchDepth);
    if (type == BasicType::Int) largest = std::max(largest, from_slot<int32_t>(*args));
    args += classfile::slot_count(type);
  }
  return {static_cast<int>(std::bit_width(elements)), static_cast<int>(std::bit_width<uint32_t>(largest))};
}

bool Placement::prefers_device(CallSize size) {
  const std::lock_guard lock(mutex_);
  const Times& times = times_[size];
  if (times.host_nanos == 0) return size.elements >= kLargeElementBits;
  return times.device_calls < kTrialCalls ? times.host_nanos >= kSlowNanos : times.best_device_nanos < times.host_nanos;
}

void Placement::note_host_time(CallSize size, int64_t nanos) {
  const std::lock_guard lock(mutex_);
  times_[size].host_nanos = nanos;
}

void Placement::note_device_time(CallSize size, int64_t nanos) {
  const std::lock_guard lock(mutex_);
  Times& times = times_[size];
  times.best_device_nanos = std::min(times.best_device_nanos, nanos);
  ++times.device_calls;
}

}  // namespace landspout::jvm
