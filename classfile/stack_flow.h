// How instructions change the depth of the operand stack, and where control goes. Depths count slots.
#pragma once

#include <vector>

#include "classfile/class_file.h"
#include "classfile/opcodes.h"

namespace landspout::classfile {

struct StackEffect {
  int pops = 0;
  int pushes = 0;
};

/// The operand and result types of an instruction that always has the same, as descriptor letters: `LI:F` for
/// `faload`. `x` is a slot of any type. Empty for those whose types come from the constant pool.
std::string_view fixed_signature(Opcode opcode);

StackEffect stack_effect(const ConstantPool& pool, const Instruction& instruction);

/// For `dup` and its kin: which popped slot, counted from the deepest, each pushed slot copies. Otherwise empty.
std::string_view shuffle_pattern(Opcode opcode);

/// Where a branch, switch or `jsr` can jump to.
std::vector<uint32_t> jump_targets(ByteView code, uint32_t bci, const Instruction& instruction);

struct FlowPoint {
  int32_t depth = -1;  // Before the instruction. Negative if no reachable instruction starts here.
  bool is_jump_target = false;
  bool is_loop_header = false;
};

/// One point per byte of code. Throws FormatError if the code leaves its stack, its locals or its end.
std::vector<FlowPoint> analyze_flow(const ConstantPool& pool, const Code& code);

}  // namespace landspout::classfile
