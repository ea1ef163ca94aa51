// A parsed class file (JVMS chapter 4): plain structs, which can also be filled by hand.
// Class names are in internal form (`a/b/C`), and all text is modified UTF-8.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/constant_pool.h"

namespace landspout::classfile {

using Bytes = std::vector<uint8_t>;

/// The class file is well formed, but of a version that we do not run.
struct VersionError : FormatError {
  using FormatError::FormatError;
};

enum Access : uint16_t {
  kPublic = 0x1,
  kPrivate = 0x2,
  kProtected = 0x4,
  kStatic = 0x8,
  kFinal = 0x10,
  kSuper = 0x20,
  kSynchronized = 0x20,
  kVolatile = 0x40,
  kBridge = 0x40,
  kTransient = 0x80,
  kVarargs = 0x80,
  kNative = 0x100,
  kInterface = 0x200,
  kAbstract = 0x400,
  kStrict = 0x800,
  kSynthetic = 0x1000,
  kAnnotation = 0x2000,
  kEnum = 0x4000,
  kModule = 0x8000,
};

struct ExceptionHandler {
  uint16_t start_pc = 0;
  uint16_t end_pc = 0;
  uint16_t handler_pc = 0;
  uint16_t catch_type = 0;  // A Class constant, or 0 for any exception.
};

struct LineNumber {
  uint16_t start_pc = 0;
  uint16_t line = 0;
};

/// A local variable's slot over [start_pc, start_pc + length).
struct LocalRange {
  uint16_t start_pc = 0;
  uint16_t length = 0;
  uint16_t slot = 0;
};

struct LocalVariable {
  LocalRange range;
  uint16_t name_index = 0;
};

/// A type annotation on a local variable, such as `@Parallel int i`.
struct LocalAnnotation {
  std::string type;  // A descriptor.
  std::vector<LocalRange> ranges;
};

struct Code {
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
  Bytes bytecode;
  std::vector<ExceptionHandler> handlers;
  std::vector<LineNumber> lines;
  std::vector<LocalVariable> local_variables;  // Only after `javac -g`.
  std::vector<LocalAnnotation> local_annotations;
  Bytes stack_map_table;

  /// The source line of an instruction, or -1.
  int line_at(uint32_t bci) const;
};

/// What classes, fields, methods and record components all may carry. Annotations are the run-time visible ones, raw.
struct Declaration {
  uint16_t access = 0;
  std::string name;
  uint16_t signature_index = 0;
  Bytes annotations;
  Bytes type_annotations;

  bool is(Access flag) const { return (access & flag) != 0; }
};

struct Field : Declaration {
  std::string descriptor;
  uint16_t constant_value = 0;  // A pool index, or 0.
};

struct MethodParameter {
  uint16_t name_index = 0;
  uint16_t access = 0;
};

struct Method : Declaration {
  std::string descriptor;
  std::optional<Code> code;
  std::vector<uint16_t> exceptions;
  std::optional<std::vector<MethodParameter>> parameters;
  Bytes parameter_annotations;
  Bytes annotation_default;
};

struct BootstrapMethod {
  uint16_t method_handle = 0;
  std::vector<uint16_t> arguments;
};

struct InnerClass {
  uint16_t inner_class = 0;
  uint16_t outer_class = 0;
  uint16_t name_index = 0;
  uint16_t access = 0;
};

struct ClassFile : Declaration {
  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  ConstantPool pool;
  uint16_t this_class = 0;
  std::string super_name;  // Empty for java/lang/Object.
  std::vector<std::string> interfaces;
  std::vector<Field> fields;
  std::vector<Method> methods;
  std::string source_file;
  std::vector<BootstrapMethod> bootstrap_methods;
  std::vector<InnerClass> inner_classes;
  uint16_t enclosing_class = 0;
  uint16_t enclosing_method = 0;  // A NameAndType, or 0.
  uint16_t nest_host = 0;
  std::vector<uint16_t> nest_members;
  std::optional<std::vector<uint16_t>> permitted_subclasses;
  std::optional<std::vector<Field>> record_components;

  const Method* find_method(std::string_view method_name, std::string_view descriptor) const;
  const Field* find_field(std::string_view field_name) const;
};

constexpr size_t kMostClassBytes = 64 << 20;

/// Throws FormatError, or VersionError. The result does not refer to `bytes`.
ClassFile parse_class_file(ByteView bytes);

}  // namespace landspout::classfile
