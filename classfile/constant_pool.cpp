#include "classfile/constant_pool.h"

#include <bit>

#include "classfile/descriptor.h"
#include "classfile/modified_utf8.h"

namespace landspout::classfile {
namespace {

void skip_payload(ByteReader& reader, Tag tag) {
  switch (tag) {
    case Tag::Utf8:
      if (!is_modified_utf8(reader.take(reader.u2()))) throw FormatError("Illegal UTF8 string in constant pool");
      return;
    case Tag::Class:
    case Tag::String:
    case Tag::MethodType:
    case Tag::Module:
    case Tag::Package: reader.take(2); return;
    case Tag::MethodHandle: reader.take(3); return;
    case Tag::Integer:
    case Tag::Float:
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
    case Tag::NameAndType:
    case Tag::Dynamic:
    case Tag::InvokeDynamic: reader.take(4); return;
    case Tag::Long:
    case Tag::Double: reader.take(8); return;
    default: throw FormatError("Unknown constant tag " + std::to_string(static_cast<int>(tag)));
  }
}

uint64_t read_u8(ByteReader reader) {
  const uint64_t high = reader.u4();
  return high << 32 | reader.u4();
}

void require(bool condition, const char* what, std::string_view text) {
  if (!condition) throw FormatError(std::string("Illegal ") + what + " \"" + std::string(text) + '"');
}

}  // namespace

ConstantPool ConstantPool::parse(ByteReader& reader, size_t count) {
  if (count == 0) throw FormatError("Illegal constant pool size 0");
  const ByteView start = reader.rest();
  const auto consumed = [&] { return start.size() - reader.rest().size(); };
  ConstantPool pool;
  pool.entries_.resize(count);
  for (size_t index = 1; index < count; ++index) {
    const auto tag = static_cast<Tag>(reader.u1());
    pool.entries_[index] = {tag, static_cast<uint32_t>(consumed())};
    skip_payload(reader, tag);
    if ((tag == Tag::Long || tag == Tag::Double) && ++index == count) {
      throw FormatError("A long or double constant overruns the constant pool");
    }
  }
  pool.bytes_.assign(start.data(), start.data() + consumed());
  for (size_t index = 1; index < count; ++index) pool.check_entry(index);
  return pool;
}

ConstantPool ConstantPool::parse(ByteView bytes, size_t count) {
  ByteReader reader(bytes);
  return parse(reader, count);
}

void ConstantPool::check_entry(size_t index) const {
  switch (tag(index)) {
    case Tag::Class: class_name(index); break;
    case Tag::String: string_value(index); break;
    case Tag::NameAndType: name_and_type(index); break;
    case Tag::MethodType: require(is_method_descriptor(method_type(index)), "method type", method_type(index)); break;
    case Tag::MethodHandle: method_handle(index); break;
    case Tag::Fieldref:
    case Tag::Dynamic:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
    case Tag::InvokeDynamic: {
      const bool is_dynamic = tag(index) >= Tag::Dynamic;
      const bool is_field = tag(index) == Tag::Fieldref || tag(index) == Tag::Dynamic;
      const std::string_view type = is_dynamic ? dynamic_ref(index).descriptor : member_ref(index).descriptor;
      require(is_field ? is_field_descriptor(type) : is_method_descriptor(type), "signature", type);
      break;
    }
    default: break;
  }
}

Tag ConstantPool::tag(size_t index) const {
  if (index >= entries_.size()) throw FormatError("Invalid constant pool index " + std::to_string(index));
  return entries_[index].tag;
}

ByteReader ConstantPool::payload(size_t index, Tag first, Tag last) const {
  const Tag actual = tag(index);
  if (actual < first || actual > last) {
    throw FormatError("Constant pool entry " + std::to_string(index) + " has the wrong type");
  }
  return ByteReader(ByteView(bytes_).subspan(entries_[index].offset));
}

std::string_view ConstantPool::utf8(size_t index) const {
  ByteReader reader = payload(index, Tag::Utf8);
  const size_t length = reader.u2();
  return {reinterpret_cast<const char*>(reader.rest().data()), length};
}

int32_t ConstantPool::int_value(size_t index) const { return static_cast<int32_t>(payload(index, Tag::Integer).u4()); }

float ConstantPool::float_value(size_t index) const { return std::bit_cast<float>(payload(index, Tag::Float).u4()); }

int64_t ConstantPool::long_value(size_t index) const {
  return static_cast<int64_t>(read_u8(payload(index, Tag::Long)));
}

double ConstantPool::double_value(size_t index) const {
  return std::bit_cast<double>(read_u8(payload(index, Tag::Double)));
}

std::string_view ConstantPool::class_name(size_t index) const { return utf8(payload(index, Tag::Class).u2()); }

std::string_view ConstantPool::string_value(size_t index) const { return utf8(payload(index, Tag::String).u2()); }

std::string_view ConstantPool::method_type(size_t index) const { return utf8(payload(index, Tag::MethodType).u2()); }

NameAndType ConstantPool::name_and_type(size_t index) const {
  ByteReader reader = payload(index, Tag::NameAndType);
  return {utf8(reader.u2()), utf8(reader.u2())};
}

MemberRef ConstantPool::member_ref(size_t index) const {
  ByteReader reader = payload(index, Tag::Fieldref, Tag::InterfaceMethodref);
  const uint16_t class_index = reader.u2();
  const NameAndType member = name_and_type(reader.u2());
  return {class_index, class_name(class_index), member.name, member.descriptor};
}

MethodHandleRef ConstantPool::method_handle(size_t index) const {
  ByteReader reader = payload(index, Tag::MethodHandle);
  const MethodHandleRef handle{static_cast<ReferenceKind>(reader.u1()), reader.u2()};
  if (handle.kind < ReferenceKind::GetField || handle.kind > ReferenceKind::InvokeInterface) {
    throw FormatError("Bad method handle kind at constant pool index " + std::to_string(index));
  }
  if (handle.kind <= ReferenceKind::PutStatic) {
    payload(handle.member_index, Tag::Fieldref);
  } else {
    payload(handle.member_index, Tag::Methodref, Tag::InterfaceMethodref);
  }
  return handle;
}

DynamicRef ConstantPool::dynamic_ref(size_t index) const {
  ByteReader reader = payload(index, Tag::Dynamic, Tag::InvokeDynamic);
  const uint16_t bootstrap_index = reader.u2();
  const NameAndType member = name_and_type(reader.u2());
  return {bootstrap_index, member.name, member.descriptor};
}

}  // namespace landspout::classfile
