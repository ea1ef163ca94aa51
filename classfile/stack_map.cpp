#include "classfile/stack_map.h"

#include <algorithm>
#include <array>

#include "classfile/descriptor.h"

namespace landspout::classfile {
namespace {

using enum VerificationType::Kind;

/// Where each range of frame tags starts.
constexpr uint8_t kOneItem = 64;
constexpr uint8_t kReserved = 128;
constexpr uint8_t kOneItemExtended = 247;
constexpr uint8_t kSameExtended = 251;  // Tags just below drop locals, and those just above add some.
constexpr uint8_t kFull = 255;

/// Keeps the frames of a method within 256 MiB.
constexpr size_t kCostOfKeptSlot = 64;

void read_types(const ConstantPool& pool, ByteReader& in, size_t count, std::vector<VerificationType>& slots) {
  for (; count > 0; --count) {
    VerificationType type{static_cast<VerificationType::Kind>(in.u1())};
    if (type.kind > Uninitialized) throw FormatError("Bad type in StackMapTable");
    if (type.kind == Reference) type.name = pool.class_name(in.u2());
    if (type.kind == Uninitialized) type.new_bci = in.u2();
    append_type(slots, type);
  }
}

void drop_locals(std::vector<VerificationType>& locals, int count) {
  for (; count > 0; --count) {
    if (locals.empty()) throw FormatError("StackMapTable drops more locals than there are");
    locals.resize(locals.size() - (locals.back().kind == SecondHalf ? 2 : 1));
  }
}

/// Turns `frame` into the next one, and returns that one's offset delta.
uint32_t read_frame(const ConstantPool& pool, ByteReader& in, TypeFrame& frame) {
  const uint8_t tag = in.u1();
  if (tag >= kReserved && tag < kOneItemExtended) throw FormatError("Reserved frame type in StackMapTable");
  const uint32_t delta = tag < kReserved ? tag % kOneItem : in.u2();
  frame.stack.clear();
  if (tag == kFull) {
    frame.locals.clear();
    read_types(pool, in, in.u2(), frame.locals);
    read_types(pool, in, in.u2(), frame.stack);
  } else if (tag > kSameExtended) {
    read_types(pool, in, tag - kSameExtended, frame.locals);
  } else if (tag > kOneItemExtended) {
    drop_locals(frame.locals, kSameExtended - tag);
  } else if (tag >= kOneItem) {
    read_types(pool, in, 1, frame.stack);
  }
  frame.is_this_uninitialized =
      std::count(frame.locals.begin(), frame.locals.end(), VerificationType{UninitializedThis}) > 0;
  return delta;
}

}  // namespace

VerificationType VerificationType::of_descriptor(std::string_view descriptor) {
  switch (basic_type(descriptor)) {
    case BasicType::Reference: return of_class(class_name_of(descriptor));
    case BasicType::Long: return {Long};
    case BasicType::Float: return {Float};
    case BasicType::Double: return {Double};
    default: return {Int};
  }
}

std::string VerificationType::describe() const {
  constexpr std::array kNames{"no value",
                              "int",
                              "float",
                              "double",
                              "long",
                              "null",
                              "uninitialized this",
                              "",
                              "an uninitialized object",
                              "half of a long or double"};
  return kind == Reference ? dotted_name(name) : kNames[kind];
}

void Budget::spend(size_t slots) {
  if (slots > left_) throw VerifyError("The class is too complex to verify");
  left_ -= slots;
}

void append_type(std::vector<VerificationType>& slots, const VerificationType& type) {
  slots.push_back(type);
  if (type.is_wide()) slots.push_back({SecondHalf});
}

TypeFrame entry_frame(const ClassFile& file, const Method& method) {
  TypeFrame frame;
  frame.is_this_uninitialized = method.name == "<init>" && !file.super_name.empty();
  if (!method.is(kStatic)) {
    frame.locals.push_back(frame.is_this_uninitialized ? VerificationType{UninitializedThis}
                                                       : VerificationType::of_class(file.name));
  }
  for (const std::string_view parameter : parse_method_descriptor(method.descriptor).parameters) {
    append_type(frame.locals, VerificationType::of_descriptor(parameter));
  }
  return frame;
}

std::map<uint32_t, TypeFrame> read_stack_map(const ClassFile& file, const Method& method, Budget& budget) {
  const Code& code = *method.code;
  std::map<uint32_t, TypeFrame> frames;
  if (code.stack_map_table.empty()) return frames;
  ByteReader in(code.stack_map_table);
  TypeFrame frame = entry_frame(file, method);
  uint32_t next_bci = 0;
  for (int count = in.u2(); count > 0; --count) {
    const uint32_t bci = next_bci + read_frame(file.pool, in, frame);
    if (bci >= code.bytecode.size() || frame.locals.size() > code.max_locals || frame.stack.size() > code.max_stack) {
      throw VerifyError("A stack map frame does not fit the method");
    }
    budget.spend(kCostOfKeptSlot * (frame.locals.size() + frame.stack.size()));
    frames.emplace_hint(frames.end(), bci, frame);
    next_bci = bci + 1;
  }
  if (!in.at_end()) throw FormatError("Wrong length of StackMapTable");
  return frames;
}

}  // namespace landspout::classfile
