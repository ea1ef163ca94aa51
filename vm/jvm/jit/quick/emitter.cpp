// The code of a method with loops is a Handler, which the interpreter jumps in and out of. That of any other method
// is only ever entered from the top, so it calls the interpreter instead, and has fewer registers to save.
#include "vm/jvm/jit/quick/emitter.h"

#include <algorithm>

#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/interpreter/interpreter.h"
#include "vm/jvm/jit/jit.h"

namespace landspout::jvm::jit {
namespace {

using classfile::is_between;
using enum classfile::Opcode;

HANDLER(go_on_interpreting) {
  Method& method = *frame_of(slots).method;
  std::atomic<int64_t>& patience = method.translation.load(std::memory_order_relaxed)->quick_exits_left;
  patience.store(patience.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
  if (patience.load(std::memory_order_relaxed) < 0) renew_quick_code(method);
  GO_TO(step);
}

Slot call_handler(Step* step, Slot* slots, Thread& thread, Handler handler) { return handler(step, slots, thread); }

/// Counts from `==`, in the order of the opcodes. Opposites differ in their last bit.
int condition_of(Opcode opcode) {
  const Opcode first = opcode >= Ifnull ? Ifnull : opcode >= IfAcmpeq ? IfAcmpeq : opcode >= IfIcmpeq ? IfIcmpeq : Ifeq;
  return static_cast<int>(opcode) - static_cast<int>(first);
}

}  // namespace

Emitter::Emitter(Method& method, uint32_t period, std::span<uint8_t> workspace, LoneSteps& lone_steps)
    : CodeGenerator(workspace.size(), workspace.data()),
      root_{method},
      translation_(*method.translation),
      period_(period),
      lone_steps_(lone_steps) {
  setDefaultJmpNEAR(true);
}

std::span<const uint8_t> Emitter::run() {
  Label interpreted;
  enter_frame(interpreted);
  if (!translation_.loop_heads.empty()) {
    Label body;
    call(body);
    mov(r14, ptr[rsp]);
    leave_frame();
    L(body);
  }
  if (!root_.method.is_static()) not_null_ = bit_of(0);
  emit_steps(root_);
  for (const std::function<void()>& emit : slow_paths_) emit();
  emit_exits();
  L(interpreted);
  point(rax, reinterpret_cast<void*>(interpret));
  jmp(rax);
  return {getCode(), getSize()};
}

/// Below the saved registers lie the slots and the Frame, and with loops also a copy of r14. Their words must be odd in
/// number.
uint32_t Emitter::stack_bytes() const { return (translation_.frame_bytes + frame_offset()) | sizeof(Slot); }

void Emitter::enter_frame(Label& interpreted) {
  const bool has_loops = !translation_.loop_heads.empty();
  mov(eax, ptr[rdx + offsetof(Method, calls)]);
  inc(eax);
  test(eax, period_ - 1);
  jz(interpreted);
  lea(rcx, ptr[rsp - stack_bytes()]);
  cmp(rcx, ptr[rdi + offsetof(Thread, stack_limit)]);
  jb(interpreted);
  mov(ptr[rdx + offsetof(Method, calls)], eax);
  push(r13), push(r14);
  if (has_loops) push(rbp), push(rbx), push(r12), push(r15);
  sub(rsp, stack_bytes());
  if (has_loops) mov(ptr[rsp], rdi);
  lea(r13, ptr[rsp + frame_offset() + sizeof(Frame)]);
  mov(r14, rdi);
  xor_(ecx, ecx);
  for (uint32_t i = 0; i < translation_.local_count; ++i) {
    const bool is_argument = i < root_.method.argument_slots;
    if (is_argument) mov(rax, ptr[rsi + i * sizeof(Slot)]);
    mov(slot(i), is_argument ? rax : rcx);
    if (is_argument) mov(ptr[rsi + i * sizeof(Slot)], rcx);
  }
  mov(rax, ptr[rdi + offsetof(Thread, top_frame)]);
  mov(in_frame(offsetof(Frame, caller)), rax);
  mov(in_frame(offsetof(Frame, method)), rdx);
  mov(in_frame(offsetof(Frame, bci)), rcx);
  if (has_loops) lea(rax, in_frame(0));
  mov(ptr[rdi + offsetof(Thread, top_frame)], has_loops ? rax : rsp);
}

void Emitter::leave_frame() {
  mov(rcx, ptr[rsp + frame_offset() + offsetof(Frame, caller)]);
  mov(ptr[r14 + offsetof(Thread, top_frame)], rcx);
  // The method keeps its class loaded, and so the last instructions of this code.
  if (root_.method.owner->lifetime.is_limited()) mov(rdx, ptr[rsp + frame_offset() + offsetof(Frame, method)]);
  add(rsp, stack_bytes());
  if (!translation_.loop_heads.empty()) pop(r15), pop(r12), pop(rbx), pop(rbp);
  pop(r14), pop(r13);
  ret();
}

void Emitter::emit_exits() {
  Label interpret_step, run_handler;
  for (const Exit& exit : exits_) {
    L(*exit.label);
    mov(edi, static_cast<uint32_t>((exit.step - root_.steps.data()) * sizeof(Step)));
    jmp(interpret_step);
  }
  L(thrown_);
  mov(rdi, in_frame(offsetof(Frame, bci)));
  point(rcx, reinterpret_cast<void*>(unwind));
  jmp(run_handler, T_SHORT);
  L(interpret_step);
  point(rax, root_.steps.data());
  add(rdi, rax);
  point(rcx, reinterpret_cast<void*>(go_on_interpreting));
  L(run_handler);
  if (translation_.loop_heads.empty()) {
    call_handler_in_rcx();
    leave_frame();
  } else {
    mov(r12, rdi);
    jmp(rcx);
  }
}

/// For the step in rdi.
void Emitter::call_handler_in_rcx() {
  mov(rsi, r13);
  mov(rdx, r14);
  point(rax, reinterpret_cast<void*>(call_handler));
  call_out(rax);
}

/// A Handler is called with the stack aligned, so its own return address has upset that.
void Emitter::call_out(const Xbyak::Operand& function) {
  if (!translation_.loop_heads.empty()) push(rbp);
  call(function);
  if (!translation_.loop_heads.empty()) pop(rbp);
  forget_rax();
}

const Xbyak::Label& Emitter::exit() {
  if (inlining_) {
    inlining_->has_failed |= inlining_->has_effects;
    inlining_->may_restart = true;
    return inlining_->restart;
  }
  if (exits_.empty() || exits_.back().step != root_.step) exits_.push_back({&labels_.emplace_back(), root_.step});
  return *exits_.back().label;
}

void Emitter::leave() {
  jmp(exit());
  is_live_ = false;
}

const Xbyak::Label& Emitter::label_of(const Step* target) {
  Target& place = scope_->targets[target - scope_->steps.data()];
  place.is_reached = true;
  place.not_null &= not_null_;
  return place.label;
}

void Emitter::emit_steps(Scope& scope) {
  Scope* outer = std::exchange(scope_, &scope);
  for (size_t i = 0; i < scope.targets.size() && !(inlining_ && inlining_->has_failed); ++i) {
    scope.step = scope.steps.data() + i;
    Target& target = scope.targets[i];
    const bool is_step = i < scope.steps.size();
    if (is_step && scope.step->handler == count_loop) {
      target.is_reached = true;
      target.not_null = 0;
    }
    if (target.is_reached) {
      L(target.label);
      not_null_ = is_live_ ? not_null_ & target.not_null : target.not_null;
      is_live_ = true;
      forget_rax();
    }
    if (is_step && is_live_) emit_step(*scope.step);
  }
  scope_ = outer;
}

void Emitter::emit_step(Step& step) {
  if (inlining_ && inlining_->steps_left-- == 0) inlining_->has_failed = true;
  const Handler handler = atomic_load(step.handler);
  if (handler == count_loop) return count_iteration(step);
  if (handler == move || handler == move_twice) {
    copy(step.result, step.a);
    if (handler == move_twice) copy(step.second_move.result, step.second_move.a);
    return;
  }
  if (handler == set_constant) {
    mov(rax, step.value);
    return store(step.result, step.value != 0);
  }
  const classfile::Instruction instruction = classfile::decode_instruction(scope_->method.code()->bytecode, step.bci);
  const Opcode opcode = instruction.opcode;
  if (opcode == Checkcast || opcode == Instanceof) return test_type(step, opcode, !is_unlinked(handler));
  if (is_unlinked(handler)) return leave();
  if (is_between(opcode, Iadd, Dcmpg)) return compute(step, opcode == Iinc ? Iadd : opcode);
  if (classfile::is_conditional_branch(opcode)) return branch(step, opcode);
  if (classfile::is_switch(opcode)) return switch_on(step, opcode);
  if (classfile::is_return(opcode)) return return_from(step, opcode);
  if (is_between(opcode, Getstatic, Putfield)) return access_field(step, instruction);
  if (is_between(opcode, Iaload, Sastore) || opcode == Arraylength) return access_array(step, opcode);
  if (is_between(opcode, Invokevirtual, Invokedynamic)) return invoke(step);
  if (is_between(opcode, New, Anewarray)) return allocate(step, opcode);
  if (opcode == Monitorenter || opcode == Monitorexit) return use_monitor(step, opcode);
  if (opcode != Goto) return leave();
  jmp(label_of(&step + step.branch.distance));
  is_live_ = false;
}

void Emitter::count_iteration(Step& step) {
  loop_entries_.emplace_back(&step, getSize());
  Label& counted = labels_.emplace_back();
  point(r12, &step);
  mov(eax, ptr[r12 + offsetof(Step, value)]);
  inc(eax);
  test(eax, period_ - 1);
  jz(counted);
  mov(ptr[r12 + offsetof(Step, value)], eax);
  slow_paths_.emplace_back([this, &counted] {
    L(counted);
    point(rax, reinterpret_cast<void*>(count_loop));
    jmp(rax);
  });
}

void Emitter::jump_if(int condition, const Label& label) {
  switch (condition) {
    case 0: return je(label);
    case 1: return jne(label);
    case 2: return jl(label);
    case 3: return jge(label);
    case 4: return jg(label);
    default: return jle(label);
  }
}

/// The interpreter takes a way that is new, and notes it.
void Emitter::branch(const Step& step, Opcode opcode) {
  const auto [has_fallen_through, has_jumped] = step.outcomes;
  if (!has_fallen_through && !has_jumped) return leave();
  load(rax, step.a);
  if (opcode >= Ifnull) {
    test(rax, rax);
  } else if (opcode >= IfAcmpeq) {
    cmp(rax, slot(step.b));
  } else if (step.handler == control_handler(opcode, /*has_constant=*/true)) {
    cmp(eax, step.branch.constant);
  } else {
    cmp(eax, low_half(step.b));
  }
  const int condition = condition_of(opcode);
  const Step* target = &step + step.branch.distance;
  const SlotSet before = not_null_;
  if (!has_fallen_through) jump_if(condition ^ 1, exit());
  if (opcode == Ifnonnull) not_null_ |= bit_of(step.a);
  if (has_fallen_through) {
    jump_if(condition, has_jumped ? label_of(target) : exit());
  } else {
    jmp(label_of(target));
  }
  not_null_ = before | (opcode == Ifnull ? bit_of(step.a) : 0);
  is_live_ = has_fallen_through;
}

void Emitter::search(const SwitchTargets& table, size_t first, size_t end) {
  if (first == end) return jmp(label_of(table.otherwise));
  const size_t middle = end - first > 3 ? (first + end) / 2 : first;
  cmp(eax, table.keys[middle]);
  je(label_of(table.targets[middle]));
  if (middle > first) {
    Label above;
    jg(above);
    search(table, first, middle);
    L(above);
  }
  search(table, middle + 1, end);
}

void Emitter::switch_on(const Step& step, Opcode opcode) {
  const auto& table = *static_cast<const SwitchTargets*>(step.pointer);
  load(rax, step.a);
  is_live_ = false;
  if (opcode == Lookupswitch || table.keys.size() <= 4) return search(table, 0, table.keys.size());
  Label jumps;
  sub(eax, table.keys[0]);
  cmp(eax, table.keys.size());
  jae(label_of(table.otherwise));
  lea(rcx, ptr[rip + jumps]);
  lea(rax, ptr[rax + rax * 4]);  // A near jump has five bytes.
  add(rax, rcx);
  jmp(rax);
  L(jumps);
  for (const Step* target : table.targets) jmp(label_of(target), T_NEAR);
}

void Emitter::return_from(const Step& step, Opcode opcode) {
  if (opcode != Return) load(rax, step.a);
  if (!inlining_) {
    translation_.loop_heads.empty() ? leave_frame() : ret();
    is_live_ = false;
    return;
  }
  // The outermost call is over once it has its result, which may take the place of an argument.
  const bool had_effects = inlining_->has_effects;
  if (opcode != Return) store_in_frame(scope_->result, is_not_null(step.a));
  if (scope_->depth == 1) inlining_->has_effects = had_effects;
  if (&step == &scope_->steps.back()) return;
  jmp(label_of(std::to_address(scope_->steps.end())));
  is_live_ = false;
}

}  // namespace landspout::jvm::jit
