// A class's constant pool (JVMS 4.4). Every accessor throws FormatError for a bad index or the wrong tag.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/byte_reader.h"

namespace landspout::classfile {

enum class Tag : uint8_t {
  Unused = 0,
  Utf8 = 1,
  Integer = 3,
  Float = 4,
  Long = 5,
  Double = 6,
  Class = 7,
  String = 8,
  Fieldref = 9,
  Methodref = 10,
  InterfaceMethodref = 11,
  NameAndType = 12,
  MethodHandle = 15,
  MethodType = 16,
  Dynamic = 17,
  InvokeDynamic = 18,
  Module = 19,
  Package = 20,
};

enum class ReferenceKind : uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

/// A Fieldref, Methodref or InterfaceMethodref.
struct MemberRef {
  uint16_t class_index = 0;
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind = ReferenceKind::GetField;
  uint16_t member_index = 0;
};

/// A Dynamic or InvokeDynamic.
struct DynamicRef {
  uint16_t bootstrap_index = 0;
  std::string_view name;
  std::string_view descriptor;
};

/// Text is modified UTF-8. Views last until the pool is changed or destroyed.
class ConstantPool {
 public:
  /// Reads and cross-checks the entries. `count` is the class file's constant_pool_count, as JVMTI also gives it.
  static ConstantPool parse(ByteReader& reader, size_t count);
  static ConstantPool parse(ByteView bytes, size_t count);

  /// One more than the last index.
  size_t size() const { return entries_.size(); }
  Tag tag(size_t index) const;
  /// The entries in class-file form.
  ByteView raw_bytes() const { return bytes_; }

  std::string_view utf8(size_t index) const;
  int32_t int_value(size_t index) const;
  float float_value(size_t index) const;
  int64_t long_value(size_t index) const;
  double double_value(size_t index) const;
  std::string_view class_name(size_t index) const;
  std::string_view string_value(size_t index) const;
  std::string_view method_type(size_t index) const;
  NameAndType name_and_type(size_t index) const;
  MemberRef member_ref(size_t index) const;
  MethodHandleRef method_handle(size_t index) const;
  DynamicRef dynamic_ref(size_t index) const;

 private:
  struct Entry {
    Tag tag = Tag::Unused;
    uint32_t offset = 0;  // Of the byte after the tag.
  };

  ByteReader payload(size_t index, Tag first, Tag last) const;
  ByteReader payload(size_t index, Tag expected) const { return payload(index, expected, expected); }
  void check_entry(size_t index) const;

  std::vector<Entry> entries_;
  std::vector<uint8_t> bytes_;
};

}  // namespace landspout::classfile
