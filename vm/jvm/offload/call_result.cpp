#include "vm/jvm/offload/call_result.h"

#include <fmt/core.h>

#include <cstring>

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/runtime/boxing.h"
#include "vm/jvm/runtime/calls.h"

namespace landspout::jvm {
namespace {

/// A whole number is a long there, and any other a double's bits. The kind is its type's descriptor, or one of these.
enum Word : uint8_t { kValue, kKind, kCount, kLeast, kMost };
constexpr int64_t kNull = 0;
constexpr int64_t kEmpty = 1;

constexpr std::string_view kObject = "Ljava/lang/Object;";
constexpr std::string_view kOptional = "Ljava/util/Optional;";

std::string_view result_type(const Method& method) {
  return method.descriptor.substr(method.descriptor.rfind(')') + 1);
}

bool is_statistics(std::string_view type) { return type.ends_with("SummaryStatistics;"); }

Slot number_from(BasicType type, int64_t word) {
  return type == BasicType::Float ? to_slot(static_cast<float>(std::bit_cast<double>(word)))
                                  : normalize(type, to_slot(word));
}

/// Their constructors refuse some of what a stream can give, such as the sum of both infinities.
Object* statistics_from(Class& klass, std::span<const int64_t> words) {
  Object* statistics = instantiate(klass);
  for (const auto& [name, word] : {std::pair("sum", kValue), std::pair("simpleSum", kValue), std::pair("count", kCount),
                                   std::pair("min", kLeast), std::pair("max", kMost)}) {
    if (const Field* field = klass.find_field(name))
      store_value(field->type, statistics, field->offset, number_from(field->type, words[word]));
  }
  return statistics;
}

Object* shortened(Object* array, int32_t length) {
  if (length == array->length) return array;
  Object* copy = new_array(*array->klass, length);
  std::memcpy(elements<char>(copy).data(), elements<char>(array).data(), size_t{array->klass->element_size} * length);
  return copy;
}

}  // namespace

bool device_can_return(const Method& method) {
  const std::string_view type = result_type(method);
  if (method.result != BasicType::Reference || returns_numbers(method)) return true;
  if (type == kObject || type == kOptional || is_statistics(type))
    return method.owner->loader->is_boot() && method.name != "collect";
  return type.starts_with("Ljava/util/Optional");
}

bool returns_numbers(const Method& method) { return result_type(method).size() == 2; }

Slot result_from(const Method& method, std::span<const int64_t> words, Object* room) {
  if (room) return to_slot(shortened(room, static_cast<int32_t>(words[kValue])));
  if (method.result != BasicType::Reference) return number_from(method.result, words[kValue]);
  if (words[kKind] == kNull) return 0;
  const std::string_view type = result_type(method);
  Class& klass = Loader::boot().load_type(type);
  if (is_statistics(type)) return to_slot(statistics_from(klass, words));
  if (words[kKind] == kEmpty) return invoke_with_slots(*klass.find_method("empty", fmt::format("(){}", type)), nullptr);

  const auto kind = static_cast<BasicType>(words[kKind]);
  const bool is_boxed = type == kObject || type == kOptional;
  const Slot number = number_from(kind, words[kValue]);
  std::array<Slot, 2> arguments = {is_boxed ? to_slot(box(kind, number)) : number};
  if (type == kObject) return arguments[0];
  const std::string parameter = is_boxed ? std::string(kObject) : std::string(1, static_cast<char>(kind));
  return invoke_with_slots(*klass.find_method("of", fmt::format("({}){}", parameter, type)), arguments.data());
}

}  // namespace landspout::jvm
