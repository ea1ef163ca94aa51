#include "classfile/descriptor.h"

#include <algorithm>

#include "classfile/byte_reader.h"

namespace landspout::classfile {
namespace {

constexpr size_t kMaxDimensions = 255;

/// The length of the field descriptor that starts `text`, or 0 if there is none.
size_t field_length(std::string_view text) {
  size_t at = 0;
  while (at < text.size() && text[at] == '[') ++at;
  if (at == text.size() || at > kMaxDimensions) return 0;
  switch (text[at]) {
    case 'Z':
    case 'B':
    case 'C':
    case 'S':
    case 'I':
    case 'J':
    case 'F':
    case 'D': return at + 1;
    case 'L': {
      const size_t end = text.find(';', at);
      return end == std::string_view::npos || end == at + 1 ? 0 : end + 1;
    }
    default: return 0;
  }
}

/// Calls `on_parameter` for each parameter and returns the result type, or nothing if `text` is malformed.
template <typename Visitor>
std::string_view scan_method(std::string_view text, const Visitor& on_parameter) {
  if (!text.starts_with('(')) return {};
  text.remove_prefix(1);
  while (!text.starts_with(')')) {
    const size_t length = field_length(text);
    if (length == 0) return {};
    on_parameter(text.substr(0, length));
    text.remove_prefix(length);
  }
  text.remove_prefix(1);
  return text == "V" || is_field_descriptor(text) ? text : std::string_view();
}

std::string_view primitive_name(BasicType type) {
  switch (type) {
    case BasicType::Boolean: return "boolean";
    case BasicType::Byte: return "byte";
    case BasicType::Char: return "char";
    case BasicType::Short: return "short";
    case BasicType::Int: return "int";
    case BasicType::Long: return "long";
    case BasicType::Float: return "float";
    case BasicType::Double: return "double";
    default: return "void";
  }
}

}  // namespace

int MethodDescriptor::parameter_slots() const {
  int slots = 0;
  for (const std::string_view parameter : parameters) slots += slot_count(basic_type(parameter));
  return slots;
}

bool is_field_descriptor(std::string_view text) { return !text.empty() && field_length(text) == text.size(); }

bool is_method_descriptor(std::string_view text) {
  return !scan_method(text, [](std::string_view) {}).empty();
}

MethodDescriptor parse_method_descriptor(std::string_view text) {
  MethodDescriptor method;
  method.result = scan_method(text, [&](std::string_view parameter) { method.parameters.push_back(parameter); });
  if (method.result.empty()) throw FormatError("Illegal method signature \"" + std::string(text) + '"');
  return method;
}

std::string descriptor_of(std::string_view class_name) {
  return class_name.starts_with('[') ? std::string(class_name) : 'L' + std::string(class_name) + ';';
}

std::string dotted_name(std::string_view class_name) {
  std::string name(class_name);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string source_name(std::string_view descriptor) {
  if (descriptor[0] == '[') return source_name(descriptor.substr(1)) + "[]";
  if (descriptor[0] == 'L') return dotted_name(class_name_of(descriptor));
  return std::string(primitive_name(basic_type(descriptor)));
}

}  // namespace landspout::classfile
