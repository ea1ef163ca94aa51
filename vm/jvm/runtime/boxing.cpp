#include "vm/jvm/runtime/boxing.h"

#include <algorithm>

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/strings.h"

namespace landspout::jvm {
namespace {

/// In the order of kPrimitiveLetters.
constinit std::array<KnownClass, 8> box_classes{KnownClass("java/lang/Boolean"),   KnownClass("java/lang/Byte"),
                                                KnownClass("java/lang/Character"), KnownClass("java/lang/Short"),
                                                KnownClass("java/lang/Integer"),   KnownClass("java/lang/Long"),
                                                KnownClass("java/lang/Float"),     KnownClass("java/lang/Double")};

bool widens(BasicType from, BasicType to) {
  constexpr std::string_view kOrder = "BSIJFD";
  const size_t from_rank = kOrder.find(from == BasicType::Char ? 'S' : static_cast<char>(from));
  const size_t to_rank = kOrder.find(static_cast<char>(to));
  return to_rank != std::string_view::npos && from_rank < to_rank;
}

}  // namespace

Object* box(BasicType type, Slot value) {
  if (type == BasicType::Void) return nullptr;
  if (type == BasicType::Reference) return from_slot<Object*>(value);
  Class& klass = initialize(*box_classes[kPrimitiveLetters.find(static_cast<char>(type))]);
  Object* object = new_instance(klass);
  store_value(type, object, klass.find_field("value")->offset, value);
  return object;
}

std::optional<Primitive> unbox(Object* object) {
  for (KnownClass& klass : box_classes) {
    if (!object || object->klass != &*klass) continue;
    const Field& field = *klass->find_field("value");
    return Primitive{field.type, load_value(field.type, object, field.offset)};
  }
  return std::nullopt;
}

std::optional<Slot> widen(Primitive primitive, BasicType target) {
  if (primitive.type == target) return primitive.value;
  if (!widens(primitive.type, target)) return std::nullopt;
  if (primitive.type == BasicType::Float) return to_slot<double>(from_slot<float>(primitive.value));
  const int64_t integer =
      primitive.type == BasicType::Long ? from_slot<int64_t>(primitive.value) : from_slot<int32_t>(primitive.value);
  if (target == BasicType::Float) return to_slot(static_cast<float>(integer));
  return target == BasicType::Double ? to_slot(static_cast<double>(integer)) : to_slot(integer);
}

Object* new_byte_array_or_null(classfile::ByteView bytes) {
  if (bytes.empty()) return nullptr;
  Object* array = new_array(*known::byte_array, static_cast<int32_t>(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), elements<uint8_t>(array).begin());
  return array;
}

Object* new_string_array(const std::vector<std::string>& texts) {
  return new_array_from(*known::string_array, texts, [](const std::string& text) { return new_string(text); });
}

Object* new_object_array(std::initializer_list<Object*> objects) {
  return new_array_from(*known::object_array, objects, std::identity());
}

}  // namespace landspout::jvm
