// Slots and arithmetic.
#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/jit/quick/emitter.h"

namespace landspout::jvm::jit {

using classfile::is_between;
using enum classfile::Opcode;

void Emitter::load(const Reg64& to, uint32_t index) {
  if (in_rax_ != scope_->base + index) {
    mov(to, slot(index));
  } else if (to != rax) {
    mov(to, rax);
  }
  if (to == rax) in_rax_ = scope_->base + index;
}

void Emitter::load_object(uint32_t index) {
  load(rax, index);
  if (is_not_null(index)) return;
  test(rax, rax);
  jz(exit());
  not_null_ |= bit_of(index);
}

void Emitter::store_in_frame(uint32_t place, bool is_known_object) {
  if (inlining_ && place < inlining_->arguments_end) note_effect();
  mov(ptr[r13 + place * sizeof(Slot)], rax);
  not_null_ = is_known_object ? not_null_ | bit_at(place) : not_null_ & ~bit_at(place);
  in_rax_ = place;
}

void Emitter::copy(uint32_t to, uint32_t from) {
  load(rax, from);
  store(to, is_not_null(from));
}

void Emitter::compute(const Step& step, Opcode opcode) {
  const bool has_constant = step.handler == arithmetic_handler(opcode, /*has_constant=*/true);
  if (is_between(opcode, Ineg, Dneg) || is_between(opcode, I2l, I2s)) {
    if (!convert(step, opcode)) return run_alone(step);
  } else {
    if (opcode == Frem || opcode == Drem) return run_alone(step);
    has_constant ? mov(rcx, step.value) : load(rcx, step.b);
    load(rax, step.a);
    const int column = opcode <= Drem ? (static_cast<int>(opcode) - static_cast<int>(Iadd)) % 4 : 0;
    if (column >= 2 || opcode >= Fcmpl) {
      compute_float(opcode);
    } else {
      compute_integer(opcode, has_constant && from_slot<int32_t>(step.value) > 0);
    }
  }
  store(step.result);
}

bool Emitter::convert(const Step& step, Opcode opcode) {
  load(rax, step.a);
  switch (opcode) {
    case Ineg:
    case Lneg: neg(rax); break;
    case L2i: break;
    case I2l: cdqe(); break;
    case I2b: movsx(eax, al); break;
    case I2c: movzx(eax, ax); break;
    case I2s: movsx(eax, ax); break;
    default: return false;
  }
  return true;
}

/// The operands are in rax and rcx. An int's high half is undefined, so most operations need not know their width.
void Emitter::compute_integer(Opcode opcode, bool has_safe_divisor) {
  switch (opcode) {
    case Iadd:
    case Ladd: return add(rax, rcx);
    case Isub:
    case Lsub: return sub(rax, rcx);
    case Imul:
    case Lmul: return imul(rax, rcx);
    case Iand:
    case Land: return and_(rax, rcx);
    case Ior:
    case Lor: return or_(rax, rcx);
    case Ixor:
    case Lxor: return xor_(rax, rcx);
    case Ishl: return shl(eax, cl);
    case Lshl: return shl(rax, cl);
    case Ishr: return sar(eax, cl);
    case Lshr: return sar(rax, cl);
    case Iushr: return shr(eax, cl);
    case Lushr: return shr(rax, cl);
    case Lcmp: return cmp(rax, rcx), setg(al), setl(cl), sub(al, cl), movsx(eax, al);
    default: break;
  }
  const bool is_long = opcode == Ldiv || opcode == Lrem;
  const Xbyak::Reg divisor = rcx.changeBit(is_long ? 64 : 32);
  if (!has_safe_divisor) {
    Label divide;
    test(divisor, divisor);
    jz(exit());
    // Of all other divisions, the processor refuses only that of the least number by -1.
    cmp(divisor, -1);
    jne(divide, T_SHORT);
    neg(rax), neg(rcx);
    L(divide);
  }
  is_long ? cqo() : cdq();
  idiv(divisor);
  if (opcode >= Irem) mov(rax, rdx);
}

void Emitter::compute_float(Opcode opcode) {
  movq(xmm0, rax);
  movq(xmm1, rcx);
  switch (opcode) {
    case Fadd: addss(xmm0, xmm1); break;
    case Dadd: addsd(xmm0, xmm1); break;
    case Fsub: subss(xmm0, xmm1); break;
    case Dsub: subsd(xmm0, xmm1); break;
    case Fmul: mulss(xmm0, xmm1); break;
    case Dmul: mulsd(xmm0, xmm1); break;
    case Fdiv: divss(xmm0, xmm1); break;
    case Ddiv: divsd(xmm0, xmm1); break;
    default: {
      // Unordered operands set the carry, as a lesser first one does.
      const bool is_swapped = opcode == Fcmpg || opcode == Dcmpg;
      const Xbyak::Xmm &first = is_swapped ? xmm1 : xmm0, &second = is_swapped ? xmm0 : xmm1;
      opcode <= Fcmpg ? ucomiss(first, second) : ucomisd(first, second);
      seta(al), sbb(al, 0), movsx(eax, al);
      if (is_swapped) neg(eax);
      return;
    }
  }
  movq(rax, xmm0);
}

/// Lets the interpreter run a copy of a step that cannot throw, followed by a return.
void Emitter::run_alone(const Step& step) {
  std::array<Step, 2>& steps = lone_steps_.emplace_front();
  steps = {step, Step{.handler = control_handler(Ireturn, /*has_constant=*/false)}};
  steps[0].a += scope_->base;
  steps[0].b += scope_->base;
  steps[1].a = steps[0].result += scope_->base;
  point(rdi, steps.data());
  point(rcx, reinterpret_cast<void*>(step.handler));
  call_handler_in_rcx();
  store(step.result);
}

}  // namespace landspout::jvm::jit
