#include "classfile/stack_flow.h"

#include <algorithm>
#include <utility>

namespace landspout::classfile {
namespace {

using enum Opcode;

std::string_view pick(Opcode opcode, Opcode first, std::initializer_list<std::string_view> row) {
  return row.begin()[(static_cast<size_t>(opcode) - static_cast<size_t>(first)) % row.size()];
}

int count_slots(std::string_view letters) {
  int slots = 0;
  for (const char letter : letters) slots += slot_count(static_cast<BasicType>(letter));
  return slots;
}

int constant_slots(const ConstantPool& pool, size_t index) {
  const Tag tag = pool.tag(index);
  if (tag == Tag::Dynamic) return slot_count(basic_type(pool.dynamic_ref(index).descriptor));
  return tag == Tag::Long || tag == Tag::Double ? 2 : 1;
}

StackEffect call_effect(std::string_view descriptor, int receiver_slots) {
  const MethodDescriptor type = parse_method_descriptor(descriptor);
  return {type.parameter_slots() + receiver_slots, slot_count(basic_type(type.result))};
}

class FlowAnalysis {
 public:
  FlowAnalysis(const ConstantPool& pool, const Code& code) : pool_(pool), code_(code), points_(code.bytecode.size()) {}

  std::vector<FlowPoint> run() {
    follow(0, 0);
    for (const ExceptionHandler& handler : code_.handlers) jump(handler.handler_pc, 1);
    while (!pending_.empty()) {
      const auto [bci, depth] = pending_.back();
      pending_.pop_back();
      follow(bci, depth);
    }
    return std::move(points_);
  }

 private:
  void jump(uint32_t target, int depth) {
    if (target >= points_.size()) throw FormatError("Falling off the end of the code");
    points_[target].is_jump_target = true;
    pending_.emplace_back(target, depth);
  }

  /// Returns whether the instruction is reached for the first time.
  bool reach(uint32_t bci, int depth) {
    if (bci >= points_.size()) throw FormatError("Falling off the end of the code");
    if (depth > code_.max_stack) throw FormatError("Operand stack overflow");
    const int known = std::exchange(points_[bci].depth, depth);
    if (known >= 0 && known != depth) throw FormatError("Inconsistent stack height");
    return known < 0;
  }

  void follow(uint32_t bci, int depth) {
    while (reach(bci, depth)) {
      const Instruction instruction = decode_instruction(code_.bytecode, bci);
      const StackEffect effect = stack_effect(pool_, instruction);
      if (effect.pops > depth) throw FormatError("Operand stack underflow");
      check_local(instruction, std::max({effect.pops, effect.pushes, 1}));
      depth += effect.pushes - effect.pops;
      for (const uint32_t target : jump_targets(code_.bytecode, bci, instruction)) {
        jump(target, depth);
        if (target <= bci) points_[target].is_loop_header = true;
      }
      bci += instruction.length;
      if (instruction.opcode == Jsr) jump(bci, depth - 1);
      if (!falls_through(instruction.opcode)) return;
    }
  }

  void check_local(const Instruction& instruction, int width) const {
    const Opcode opcode = instruction.opcode;
    const bool names_local =
        is_between(opcode, Iload, Aload) || is_between(opcode, Istore, Astore) || opcode == Iinc || opcode == Ret;
    if (names_local && instruction.operand + width > code_.max_locals) {
      throw FormatError("Illegal local variable number");
    }
  }

  const ConstantPool& pool_;
  const Code& code_;
  std::vector<FlowPoint> points_;
  std::vector<std::pair<uint32_t, int>> pending_;
};

}  // namespace

std::string_view fixed_signature(Opcode opcode) {
  const auto in = [&](Opcode first, Opcode last) { return is_between(opcode, first, last); };
  if (in(Iload, Aload)) return pick(opcode, Iload, {":I", ":J", ":F", ":D", ":L"});
  if (in(Istore, Astore)) return pick(opcode, Istore, {"I:", "J:", "F:", "D:", "L:"});
  if (in(Lconst0, Sipush)) return pick(opcode, Lconst0, {":J", ":J", ":F", ":F", ":F", ":D", ":D", ":I", ":I"});
  if (in(Iaload, Saload)) return pick(opcode, Iaload, {"LI:I", "LI:J", "LI:F", "LI:D", "LI:L", "LI:I", "LI:I", "LI:I"});
  if (in(Iastore, Sastore)) {
    return pick(opcode, Iastore, {"LII:", "LIJ:", "LIF:", "LID:", "LIL:", "LII:", "LII:", "LII:"});
  }
  if (in(Pop, Swap)) {
    return pick(opcode, Pop,
                {"x:", "xx:", "x:xx", "xx:xxx", "xxx:xxxx", "xx:xxxx", "xxx:xxxxx", "xxxx:xxxxxx", "xx:xx"});
  }
  if (in(Iadd, Drem)) return pick(opcode, Iadd, {"II:I", "JJ:J", "FF:F", "DD:D"});
  if (in(Ineg, Dneg)) return pick(opcode, Ineg, {"I:I", "J:J", "F:F", "D:D"});
  if (in(Ishl, Lushr)) return pick(opcode, Ishl, {"II:I", "JI:J"});
  if (in(Iand, Lxor)) return pick(opcode, Iand, {"II:I", "JJ:J"});
  if (in(I2l, D2f)) {
    return pick(opcode, I2l, {"I:J", "I:F", "I:D", "J:I", "J:F", "J:D", "F:I", "F:J", "F:D", "D:I", "D:J", "D:F"});
  }
  if (in(I2b, Dcmpg)) return pick(opcode, I2b, {"I:I", "I:I", "I:I", "JJ:I", "FF:I", "FF:I", "DD:I", "DD:I"});
  if (in(Ifeq, Ifle) || is_switch(opcode)) return "I:";
  if (in(IfIcmpeq, IfIcmple)) return "II:";
  if (in(IfAcmpeq, Ret)) return pick(opcode, IfAcmpeq, {"LL:", "LL:", ":", ":L", ":"});
  if (is_return(opcode)) return pick(opcode, Ireturn, {"I:", "J:", "F:", "D:", "L:", ":"});
  if (in(New, Monitorexit)) return pick(opcode, New, {":L", "I:L", "I:L", "L:I", "L:", "L:L", "L:I", "L:", "L:"});
  if (in(Ifnull, Ifnonnull)) return "L:";
  if (opcode == AconstNull) return ":L";
  return opcode == Nop || opcode == Iinc ? ":" : "";
}

StackEffect stack_effect(const ConstantPool& pool, const Instruction& instruction) {
  const auto descriptor = [&] { return pool.member_ref(instruction.operand).descriptor; };
  const auto field_slots = [&] { return slot_count(basic_type(descriptor())); };
  switch (instruction.opcode) {
    case Ldc: return {0, constant_slots(pool, instruction.operand)};
    case Getstatic: return {0, field_slots()};
    case Putstatic: return {field_slots(), 0};
    case Getfield: return {1, field_slots()};
    case Putfield: return {1 + field_slots(), 0};
    case Invokevirtual:
    case Invokespecial:
    case Invokeinterface: return call_effect(descriptor(), 1);
    case Invokestatic: return call_effect(descriptor(), 0);
    case Invokedynamic: return call_effect(pool.dynamic_ref(instruction.operand).descriptor, 0);
    case Multianewarray: return {instruction.extra, 1};
    default: {
      const std::string_view signature = fixed_signature(instruction.opcode);
      const size_t colon = signature.find(':');
      return {count_slots(signature.substr(0, colon)), count_slots(signature.substr(colon + 1))};
    }
  }
}

std::string_view shuffle_pattern(Opcode opcode) {
  if (!is_between(opcode, Dup, Swap)) return {};
  return pick(opcode, Dup, {"00", "101", "2012", "0101", "12012", "230123", "10"});
}

std::vector<uint32_t> jump_targets(ByteView code, uint32_t bci, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (is_conditional_branch(opcode) || opcode == Goto || opcode == Jsr) {
    return {static_cast<uint32_t>(instruction.operand)};
  }
  if (!is_switch(opcode)) return {};
  const SwitchTable table = decode_switch(code, bci);
  std::vector<uint32_t> targets{table.default_target};
  for (const SwitchTable::Case& entry : table.cases) targets.push_back(entry.target);
  return targets;
}

std::vector<FlowPoint> analyze_flow(const ConstantPool& pool, const Code& code) {
  return FlowAnalysis(pool, code).run();
}

}  // namespace landspout::classfile
