#include "classfile/annotations.h"

namespace landspout::classfile {
namespace {

constexpr int kMaxNesting = 256;

uint16_t read_annotation(ByteReader& reader, int depth);

void skip_element_value(ByteReader& reader, int depth) {
  if (depth > kMaxNesting) throw FormatError("Annotations are nested too deeply");
  switch (reader.u1()) {
    case 'e': reader.take(4); break;
    case '@': read_annotation(reader, depth + 1); break;
    case '[':
      for (int count = reader.u2(); count > 0; --count) skip_element_value(reader, depth + 1);
      break;
    default: reader.take(2);
  }
}

/// Returns the pool index of the annotation's type.
uint16_t read_annotation(ByteReader& reader, int depth) {
  const uint16_t type = reader.u2();
  for (int count = reader.u2(); count > 0; --count) {
    reader.u2();
    skip_element_value(reader, depth);
  }
  return type;
}

std::vector<std::string_view> read_types(const ConstantPool& pool, ByteReader& reader) {
  std::vector<std::string_view> types(reader.u2());
  for (std::string_view& type : types) type = pool.utf8(read_annotation(reader, 0));
  return types;
}

/// Returns no ranges unless the target is a local or resource variable.
std::vector<LocalRange> read_target(ByteReader& reader) {
  const uint8_t target = reader.u1();
  if (target < 0x40 || target > 0x4B) throw FormatError("Illegal type annotation target inside Code");
  if (target > 0x41) {
    reader.take(target <= 0x46 ? 2 : 3);
    return {};
  }
  std::vector<LocalRange> ranges(reader.u2());
  for (LocalRange& range : ranges) range = {reader.u2(), reader.u2(), reader.u2()};
  return ranges;
}

}  // namespace

std::vector<std::string_view> annotation_types(const ConstantPool& pool, const Declaration& declaration) {
  if (declaration.annotations.empty()) return {};
  ByteReader reader(declaration.annotations);
  return read_types(pool, reader);
}

std::vector<std::vector<std::string_view>> parameter_annotation_types(const ConstantPool& pool, const Method& method) {
  if (method.parameter_annotations.empty()) return {};
  ByteReader reader(method.parameter_annotations);
  std::vector<std::vector<std::string_view>> parameters(reader.u1());
  for (auto& types : parameters) types = read_types(pool, reader);
  return parameters;
}

std::vector<LocalAnnotation> read_local_annotations(const ConstantPool& pool, ByteView attribute) {
  ByteReader reader(attribute);
  std::vector<LocalAnnotation> result;
  for (int count = reader.u2(); count > 0; --count) {
    std::vector<LocalRange> ranges = read_target(reader);
    reader.take(2 * size_t{reader.u1()});  // The type path.
    const std::string_view type = pool.utf8(read_annotation(reader, 0));
    if (!ranges.empty()) result.push_back({std::string(type), std::move(ranges)});
  }
  return result;
}

}  // namespace landspout::classfile
