// Field and method descriptors (JVMS 4.3), such as `[I` and `(ILjava/lang/String;)V`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace landspout::classfile {

/// Each value is its descriptor's letter. Arrays are references.
enum class BasicType : char {
  Boolean = 'Z',
  Byte = 'B',
  Char = 'C',
  Short = 'S',
  Int = 'I',
  Long = 'J',
  Float = 'F',
  Double = 'D',
  Reference = 'L',
  Void = 'V',
};

/// Views into the text that was parsed.
struct MethodDescriptor {
  std::vector<std::string_view> parameters;
  std::string_view result;

  /// Local-variable slots that the parameters take, without a receiver.
  int parameter_slots() const;
};

bool is_field_descriptor(std::string_view text);
bool is_method_descriptor(std::string_view text);

/// Throws FormatError for a malformed descriptor.
MethodDescriptor parse_method_descriptor(std::string_view text);

constexpr BasicType basic_type(std::string_view descriptor) {
  return descriptor[0] == '[' ? BasicType::Reference : static_cast<BasicType>(descriptor[0]);
}

constexpr int slot_count(BasicType type) {
  if (type == BasicType::Void) return 0;
  return type == BasicType::Long || type == BasicType::Double ? 2 : 1;
}

/// The name that a Class constant gives a reference type: `La/B;` is `a/B`, and `[I` stays.
constexpr std::string_view class_name_of(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

/// The inverse of class_name_of().
std::string descriptor_of(std::string_view class_name);

/// `a/B` as `a.B`.
std::string dotted_name(std::string_view class_name);

/// A type as Java source spells it: `[La/B;` is `a.B[]`.
std::string source_name(std::string_view descriptor);

}  // namespace landspout::classfile
