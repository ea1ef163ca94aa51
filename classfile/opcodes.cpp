#include "classfile/opcodes.h"

#include <array>
#include <string>

namespace landspout::classfile {
namespace {

using enum Opcode;

struct OpcodeInfo {
  std::string_view name;
  uint8_t length;
};

#define OPCODE_INFO(name, length) OpcodeInfo{#name, length},
constexpr std::array kOpcodes{LANDSPOUT_OPCODES(OPCODE_INFO)};
#undef OPCODE_INFO

ByteReader reader_at(ByteView code, uint32_t bci) {
  ByteReader reader(code);
  reader.take(bci);
  return reader;
}

ByteReader switch_operands(ByteView code, uint32_t bci) { return reader_at(code, (bci + 4) & ~3U); }

int32_t s4(ByteReader& reader) { return static_cast<int32_t>(reader.u4()); }

uint32_t branch_target(ByteView code, uint32_t bci, int32_t offset) {
  const int64_t target = int64_t{bci} + offset;
  if (target < 0 || target >= static_cast<int64_t>(code.size())) throw FormatError("Illegal target of jump or branch");
  return static_cast<uint32_t>(target);
}

uint32_t switch_length(ByteView code, uint32_t bci) {
  ByteReader reader = switch_operands(code, bci);
  reader.u4();
  const int64_t first = s4(reader);
  const int64_t words = static_cast<Opcode>(code[bci]) == Tableswitch ? s4(reader) - first + 1 : 2 * first;
  if (words < 0) throw FormatError("A switch has a negative number of cases");
  reader.take(4 * words);
  return code.size() - reader.rest().size() - bci;
}

int distance(Opcode from, Opcode to) { return static_cast<int>(to) - static_cast<int>(from); }

bool names_local(Opcode opcode) {
  return is_between(opcode, Iload, Aload) || is_between(opcode, Istore, Astore) || opcode == Ret;
}

Instruction decode_wide(ByteReader& reader, uint32_t length) {
  const auto opcode = static_cast<Opcode>(reader.u1());
  if (opcode == Iinc) return {opcode, length, reader.u2(), static_cast<int16_t>(reader.u2())};
  if (!names_local(opcode)) throw FormatError("Bad wide instruction");
  return {opcode, length, reader.u2()};
}

/// `iload_0` and its kin come in rows of four, one row per type.
Instruction decode_short_local(Opcode opcode, Opcode first_short, Opcode first_long) {
  const int position = distance(first_short, opcode);
  return {static_cast<Opcode>(static_cast<int>(first_long) + position / 4), 1, position % 4};
}

}  // namespace

uint32_t instruction_length(ByteView code, uint32_t bci) {
  ByteReader reader = reader_at(code, bci);
  const uint8_t byte = reader.u1();
  if (byte >= kOpcodes.size()) throw FormatError("Bad instruction: " + std::to_string(byte));
  if (kOpcodes[byte].length != 0) return kOpcodes[byte].length;
  if (static_cast<Opcode>(byte) == Wide) return static_cast<Opcode>(reader.u1()) == Iinc ? 6 : 4;
  return switch_length(code, bci);
}

Instruction decode_instruction(ByteView code, uint32_t bci) {
  const uint32_t length = instruction_length(code, bci);
  ByteReader reader(reader_at(code, bci).take(length));
  const auto opcode = static_cast<Opcode>(reader.u1());
  const auto target = [&](int32_t offset) { return static_cast<int32_t>(branch_target(code, bci, offset)); };
  if (is_between(opcode, IconstM1, Iconst5)) return {Sipush, 1, distance(Iconst0, opcode)};
  if (is_between(opcode, Iload0, Aload3)) return decode_short_local(opcode, Iload0, Iload);
  if (is_between(opcode, Istore0, Astore3)) return decode_short_local(opcode, Istore0, Istore);
  if (length == 1 || is_switch(opcode)) return {opcode, length};
  if (is_conditional_branch(opcode) || opcode == Goto || opcode == Jsr) {
    return {opcode, length, target(static_cast<int16_t>(reader.u2()))};
  }
  switch (opcode) {
    case Bipush: return {Sipush, length, static_cast<int8_t>(reader.u1())};
    case Sipush: return {Sipush, length, static_cast<int16_t>(reader.u2())};
    case LdcW:
    case Ldc2W: return {Ldc, length, reader.u2()};
    case GotoW: return {Goto, length, target(s4(reader))};
    case JsrW: return {Jsr, length, target(s4(reader))};
    case Iinc: return {opcode, length, reader.u1(), static_cast<int8_t>(reader.u1())};
    case Invokeinterface:
    case Multianewarray: return {opcode, length, reader.u2(), reader.u1()};
    case Wide: return decode_wide(reader, length);
    default: return {opcode, length, length == 2 ? reader.u1() : reader.u2()};
  }
}

SwitchTable decode_switch(ByteView code, uint32_t bci) {
  ByteReader reader = switch_operands(code.first(bci + switch_length(code, bci)), bci);
  SwitchTable table{branch_target(code, bci, s4(reader))};
  const bool is_table = static_cast<Opcode>(code[bci]) == Tableswitch;
  uint32_t next_key = reader.u4();
  if (is_table) reader.u4();
  while (!reader.at_end()) {
    const int32_t key = is_table ? static_cast<int32_t>(next_key++) : s4(reader);
    if (!table.cases.empty() && key <= table.cases.back().key) throw FormatError("Bad lookupswitch instruction");
    table.cases.push_back({key, branch_target(code, bci, s4(reader))});
  }
  return table;
}

std::string_view opcode_name(Opcode opcode) { return kOpcodes.at(static_cast<size_t>(opcode)).name; }

BasicType newarray_type(int32_t type_code) {
  constexpr int32_t kFirstCode = 4;
  constexpr std::string_view kLetters = "ZCFDBSIJ";
  const auto position = static_cast<size_t>(type_code - kFirstCode);
  if (position >= kLetters.size()) throw FormatError("Illegal primitive array type");
  return static_cast<BasicType>(kLetters[position]);
}

}  // namespace landspout::classfile
