#include "vm/jvm/runtime/strings.h"

#include <algorithm>

#include "classfile/modified_utf8.h"
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

enum Coder : uint8_t { kLatin1, kUtf16 };

constinit KnownField<Object*> value{"java/lang/String", "value"};
constinit KnownField<Coder> coder{"java/lang/String", "coder"};

template <typename Unit, typename Text>
Object* new_string_of(Text text) {
  Object* bytes = new_array(*known::byte_array, static_cast<int32_t>(text.size() * sizeof(Unit)));
  std::copy(text.begin(), text.end(), elements<Unit>(bytes).data());
  Object* string = new_instance(*known::string);
  value(string) = bytes;
  coder(string) = sizeof(Unit) == 1 ? kLatin1 : kUtf16;
  return string;
}

template <typename Unit>
std::u16string widen(Object* string, int32_t start, int32_t count) {
  const Unit* first = elements<Unit>(value(string)).data() + start;
  return {first, first + count};
}

}  // namespace

Object* new_string(std::string_view text) {
  const bool is_ascii = std::all_of(text.begin(), text.end(), [](char c) { return static_cast<uint8_t>(c) < 0x80; });
  return is_ascii ? new_string_of<char>(text) : new_string(classfile::decode_modified_utf8(text));
}

Object* new_string(std::u16string_view text) {
  const bool is_latin1 = std::all_of(text.begin(), text.end(), [](char16_t unit) { return unit <= 0xFF; });
  return is_latin1 ? new_string_of<uint8_t>(text) : new_string_of<char16_t>(text);
}

int32_t string_length(Object* string) { return value(non_null(string))->length >> coder(string); }

std::u16string string_region(Object* string, int32_t start, int32_t count) {
  return coder(string) == kLatin1 ? widen<uint8_t>(string, start, count) : widen<char16_t>(string, start, count);
}

std::u16string to_utf16(Object* string) { return string_region(string, 0, string_length(string)); }

std::string to_utf8(Object* string) { return classfile::encode_modified_utf8(to_utf16(string)); }

std::string to_internal_name(Object* string) {
  std::string name = to_utf8(string);
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

std::string_view string_bytes(Object* string) {
  const std::span<char> bytes = elements<char>(value(string));
  return {bytes.data(), bytes.size()};
}

}  // namespace landspout::jvm
