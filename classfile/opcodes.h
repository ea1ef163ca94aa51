// The JVM's instructions (JVMS 6.5) and their decoding.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "classfile/byte_reader.h"
#include "classfile/descriptor.h"

// X(name, length) in opcode order. Length 0 depends on the operands.
// clang-format off
#define LANDSPOUT_OPCODES(X) \
  X(Nop, 1) X(AconstNull, 1) X(IconstM1, 1) X(Iconst0, 1) X(Iconst1, 1) X(Iconst2, 1) X(Iconst3, 1) X(Iconst4, 1) \
  X(Iconst5, 1) X(Lconst0, 1) X(Lconst1, 1) X(Fconst0, 1) X(Fconst1, 1) X(Fconst2, 1) X(Dconst0, 1) X(Dconst1, 1) \
  X(Bipush, 2) X(Sipush, 3) X(Ldc, 2) X(LdcW, 3) X(Ldc2W, 3) X(Iload, 2) X(Lload, 2) X(Fload, 2) X(Dload, 2) \
  X(Aload, 2) X(Iload0, 1) X(Iload1, 1) X(Iload2, 1) X(Iload3, 1) X(Lload0, 1) X(Lload1, 1) X(Lload2, 1) \
  X(Lload3, 1) X(Fload0, 1) X(Fload1, 1) X(Fload2, 1) X(Fload3, 1) X(Dload0, 1) X(Dload1, 1) X(Dload2, 1) \
  X(Dload3, 1) X(Aload0, 1) X(Aload1, 1) X(Aload2, 1) X(Aload3, 1) X(Iaload, 1) X(Laload, 1) X(Faload, 1) \
  X(Daload, 1) X(Aaload, 1) X(Baload, 1) X(Caload, 1) X(Saload, 1) X(Istore, 2) X(Lstore, 2) X(Fstore, 2) \
  X(Dstore, 2) X(Astore, 2) X(Istore0, 1) X(Istore1, 1) X(Istore2, 1) X(Istore3, 1) X(Lstore0, 1) X(Lstore1, 1) \
  X(Lstore2, 1) X(Lstore3, 1) X(Fstore0, 1) X(Fstore1, 1) X(Fstore2, 1) X(Fstore3, 1) X(Dstore0, 1) X(Dstore1, 1) \
  X(Dstore2, 1) X(Dstore3, 1) X(Astore0, 1) X(Astore1, 1) X(Astore2, 1) X(Astore3, 1) X(Iastore, 1) X(Lastore, 1) \
  X(Fastore, 1) X(Dastore, 1) X(Aastore, 1) X(Bastore, 1) X(Castore, 1) X(Sastore, 1) X(Pop, 1) X(Pop2, 1) X(Dup, 1) \
  X(DupX1, 1) X(DupX2, 1) X(Dup2, 1) X(Dup2X1, 1) X(Dup2X2, 1) X(Swap, 1) X(Iadd, 1) X(Ladd, 1) X(Fadd, 1) \
  X(Dadd, 1) X(Isub, 1) X(Lsub, 1) X(Fsub, 1) X(Dsub, 1) X(Imul, 1) X(Lmul, 1) X(Fmul, 1) X(Dmul, 1) X(Idiv, 1) \
  X(Ldiv, 1) X(Fdiv, 1) X(Ddiv, 1) X(Irem, 1) X(Lrem, 1) X(Frem, 1) X(Drem, 1) X(Ineg, 1) X(Lneg, 1) X(Fneg, 1) \
  X(Dneg, 1) X(Ishl, 1) X(Lshl, 1) X(Ishr, 1) X(Lshr, 1) X(Iushr, 1) X(Lushr, 1) X(Iand, 1) X(Land, 1) X(Ior, 1) \
  X(Lor, 1) X(Ixor, 1) X(Lxor, 1) X(Iinc, 3) X(I2l, 1) X(I2f, 1) X(I2d, 1) X(L2i, 1) X(L2f, 1) X(L2d, 1) X(F2i, 1) \
  X(F2l, 1) X(F2d, 1) X(D2i, 1) X(D2l, 1) X(D2f, 1) X(I2b, 1) X(I2c, 1) X(I2s, 1) X(Lcmp, 1) X(Fcmpl, 1) X(Fcmpg, 1) \
  X(Dcmpl, 1) X(Dcmpg, 1) X(Ifeq, 3) X(Ifne, 3) X(Iflt, 3) X(Ifge, 3) X(Ifgt, 3) X(Ifle, 3) X(IfIcmpeq, 3) \
  X(IfIcmpne, 3) X(IfIcmplt, 3) X(IfIcmpge, 3) X(IfIcmpgt, 3) X(IfIcmple, 3) X(IfAcmpeq, 3) X(IfAcmpne, 3) \
  X(Goto, 3) X(Jsr, 3) X(Ret, 2) X(Tableswitch, 0) X(Lookupswitch, 0) X(Ireturn, 1) X(Lreturn, 1) X(Freturn, 1) \
  X(Dreturn, 1) X(Areturn, 1) X(Return, 1) X(Getstatic, 3) X(Putstatic, 3) X(Getfield, 3) X(Putfield, 3) \
  X(Invokevirtual, 3) X(Invokespecial, 3) X(Invokestatic, 3) X(Invokeinterface, 5) X(Invokedynamic, 5) X(New, 3) \
  X(Newarray, 2) X(Anewarray, 3) X(Arraylength, 1) X(Athrow, 1) X(Checkcast, 3) X(Instanceof, 3) X(Monitorenter, 1) \
  X(Monitorexit, 1) X(Wide, 0) X(Multianewarray, 4) X(Ifnull, 3) X(Ifnonnull, 3) X(GotoW, 5) X(JsrW, 5)
// clang-format on

namespace landspout::classfile {

enum class Opcode : uint8_t {
#define LANDSPOUT_OPCODE_NAME(name, length) name,
  LANDSPOUT_OPCODES(LANDSPOUT_OPCODE_NAME)
#undef LANDSPOUT_OPCODE_NAME
};

/// One instruction with its short and wide forms folded away: `iload_2` and `wide iload` are Iload, `ldc_w` and
/// `ldc2_w` are Ldc, `goto_w` is Goto, `jsr_w` is Jsr, and `iconst_*` and `bipush` are Sipush.
struct Instruction {
  Opcode opcode = Opcode::Nop;
  uint32_t length = 0;
  /// A local slot, a constant-pool index, a branch's absolute target, Sipush's value or Newarray's type code.
  int32_t operand = 0;
  /// Iinc's increment, Multianewarray's dimensions or Invokeinterface's count.
  int32_t extra = 0;
};

struct SwitchTable {
  struct Case {
    int32_t key;
    uint32_t target;
  };
  uint32_t default_target = 0;
  std::vector<Case> cases;  // By rising key, with absolute targets.
};

/// These throw FormatError for an unknown opcode, or for operands or targets that leave the code.
Instruction decode_instruction(ByteView code, uint32_t bci);
SwitchTable decode_switch(ByteView code, uint32_t bci);
uint32_t instruction_length(ByteView code, uint32_t bci);

std::string_view opcode_name(Opcode opcode);

/// The element type that Newarray's operand names.
BasicType newarray_type(int32_t type_code);

constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }

constexpr bool is_conditional_branch(Opcode opcode) {
  return is_between(opcode, Opcode::Ifeq, Opcode::IfAcmpne) || is_between(opcode, Opcode::Ifnull, Opcode::Ifnonnull);
}

constexpr bool is_switch(Opcode opcode) { return is_between(opcode, Opcode::Tableswitch, Opcode::Lookupswitch); }

constexpr bool is_return(Opcode opcode) { return is_between(opcode, Opcode::Ireturn, Opcode::Return); }

/// Whether the next instruction can run directly after this decoded one.
constexpr bool falls_through(Opcode opcode) {
  return !is_between(opcode, Opcode::Goto, Opcode::Return) && opcode != Opcode::Athrow;
}

}  // namespace landspout::classfile
