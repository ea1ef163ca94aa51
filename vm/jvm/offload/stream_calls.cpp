#include "vm/jvm/offload/stream_calls.h"

#include <algorithm>

#include "vm/jvm/classes/known.h"
#include "vm/jvm/heap/heap.h"

namespace landspout::jvm {
namespace {

constexpr const char* kPipeline = "java/util/stream/AbstractPipeline";

constinit KnownField<Object*> source_stage{kPipeline, "sourceStage"};
constinit KnownField<Object*> previous_stage{kPipeline, "previousStage"};
constinit KnownField<Object*> source_spliterator{kPipeline, "sourceSpliterator"};
constinit KnownField<bool> is_parallel{kPipeline, "parallel"};
constinit KnownField<bool> is_consumed{kPipeline, "linkedOrConsumed"};

constexpr std::array<std::string_view, 16> kOperations = {
    "forEach",  "sum",       "average", "count",     "min",     "max",     "reduce", "anyMatch",
    "allMatch", "noneMatch", "toArray", "findFirst", "findAny", "collect", "toList", "summaryStatistics"};

/// Adds an object's class to the kind of call, and what it holds to the size.
void take_in(Object* object, uint64_t& kind, uint64_t& elements) {
  kind = with_class_of(object, kind);
  elements += count_elements(object);
}

/// Of a range or of a part of an array. The spliterator of a list does not know it yet, and says -1.
__int128 length_of(Object* spliterator) {
  __int128 length = 0;
  bool has_end = false;
  for (const Field& field : spliterator->klass->fields) {
    const bool is_end = field.name == "upTo" || field.name == "fence";
    if (!is_end && field.name != "last" && field.name != "from" && field.name != "index") continue;
    if (field.is_static() || (field.type != BasicType::Int && field.type != BasicType::Long)) return -1;
    const int64_t value = field.type == BasicType::Long ? field_at<int64_t>(spliterator, field.offset)
                                                        : field_at<int32_t>(spliterator, field.offset);
    length += is_end || field.name == "last" ? __int128{value} : -__int128{value};
    has_end |= is_end;
  }
  return has_end ? length : -1;
}

}  // namespace

Method* stream_operation_of(const Method& method) {
  if (!method.owner->name.starts_with("java/util/stream/") || !method.code() || method.is_static() ||
      std::count(kOperations.begin(), kOperations.end(), method.name) == 0) {
    return nullptr;
  }
  for (const Class* klass = method.owner; klass->super; klass = klass->super) {
    if (klass->super->name == kPipeline) return klass->interfaces.at(0)->find_method(method.name, method.descriptor);
  }
  return nullptr;
}

std::optional<CallSize> measure_stream(std::span<const BasicType> types, const Slot* args) {
  auto* stream = from_slot<Object*>(args[0]);
  Object* source = source_spliterator(source_stage(stream));
  if (!is_parallel(source_stage(stream)) || is_consumed(stream) || !source) return std::nullopt;
  uint64_t kind = 0;
  uint64_t elements = 0;
  take_in(source, kind, elements);
  for (Object* stage = stream; previous_stage(stage); stage = previous_stage(stage)) {
    kind = with_class_of(stage, kind);
    for (const Field& field : stage->klass->fields) {
      if (field.descriptor.starts_with("Ljava/util/function/"))
        take_in(field_at<Object*>(stage, field.offset), kind, elements);
    }
  }
  for (const BasicType type : types.subspan(1)) {
    if (type == BasicType::Reference) take_in(from_slot<Object*>(args[1]), kind, elements);
    args += classfile::slot_count(type);
  }
  const auto length = static_cast<uint64_t>(std::clamp<__int128>(length_of(source), 0, INT64_MAX));
  return CallSize{static_cast<int>(std::bit_width(elements)), static_cast<int>(std::bit_width(length)), kind};
}

std::optional<int32_t> source_length(Object* stream) {
  const __int128 length = length_of(source_spliterator(source_stage(stream)));
  return length >= 0 && length < INT32_MAX / 2 ? std::optional(static_cast<int32_t>(length)) : std::nullopt;
}

Object* copy_of_stream(Object* stream) {
  Object* copy = shallow_copy(stream);
  Object* head = copy;
  for (; previous_stage(head); head = previous_stage(head)) previous_stage(head) = shallow_copy(previous_stage(head));
  source_spliterator(head) = shallow_copy(source_spliterator(head));
  for (Object* stage = copy; stage; stage = previous_stage(stage)) source_stage(stage) = head;
  return copy;
}

void mark_consumed(Object* stream) { is_consumed(stream) = true; }

}  // namespace landspout::jvm
