// Fields, arrays, types, allocation and monitors.
#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/jit/quick/emitter.h"
#include "vm/jvm/jit/runtime.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm::jit {

using enum classfile::Opcode;

/// Into rax.
void Emitter::read(BasicType type, const Xbyak::RegExp& place) {
  switch (type) {
    case BasicType::Boolean:
    case BasicType::Byte: return movsx(eax, byte[place]);
    case BasicType::Char: return movzx(eax, word[place]);
    case BasicType::Short: return movsx(eax, word[place]);
    default: return mov(rax.changeBit(8 * static_cast<int>(size_of(type))), ptr[place]);
  }
}

/// From rdx.
void Emitter::write(BasicType type, const Xbyak::RegExp& place, bool is_volatile) {
  note_effect();
  if (type == BasicType::Boolean) test(dl, dl), setnz(dl);
  const Xbyak::Reg value = rdx.changeBit(8 * static_cast<int>(size_of(type)));
  is_volatile ? xchg(ptr[place], value) : mov(ptr[place], value);
}

void Emitter::access_field(const Step& step, const classfile::Instruction& instruction) {
  const Field& field = *resolved_or_null<Field>(*scope_->method.owner, instruction.operand);
  const bool is_write = instruction.opcode == Putstatic || instruction.opcode == Putfield;
  if (is_write) load(rdx, field.is_static() ? step.a : step.b);
  field.is_static() ? mov(rcx, step.value) : load_object(step.a);
  const Xbyak::RegExp place = field.is_static() ? Xbyak::RegExp(rcx) : rax + step.value;
  if (is_write) return write(field.type, place, field.is(classfile::kVolatile));
  read(field.type, place);
  store(step.result);
}

void Emitter::access_array(const Step& step, Opcode opcode) {
  const bool is_store = classfile::is_between(opcode, Iastore, Sastore);
  if (is_store) load(rdx, step.c);
  load_object(step.a);
  if (opcode == Arraylength) {
    read(BasicType::Int, rax + offsetof(Object, length));
    return store(step.result);
  }
  mov(ecx, low_half(step.b));
  cmp(ecx, ptr[rax + offsetof(Object, length)]);
  jae(exit());
  if (opcode == Aastore) check_array_store();
  const BasicType type = element_type_of(opcode);
  const Xbyak::RegExp place = rax + rcx * static_cast<int>(size_of(type)) + kArrayDataOffset;
  if (is_store) return write(type, place, /*is_volatile=*/false);
  read(type, place);
  store(step.result);
}

/// Of rdx into the array in rax. Keeps those two and rcx.
void Emitter::check_array_store() {
  Label &fits = labels_.emplace_back(), &search = labels_.emplace_back();
  test(rdx, rdx);
  jz(fits, T_SHORT);
  mov(rsi, ptr[rax + offsetof(Object, klass)]);
  mov(rsi, ptr[rsi + offsetof(Class, component)]);
  mov(rdi, ptr[rdx + offsetof(Object, klass)]);
  mov(r8d, ptr[rsi + offsetof(Class, display_index)]);
  and_(r8d, Class::kDisplaySize - 1);
  cmp(rsi, ptr[rdi + r8 * sizeof(Class*) + offsetof(Class, display)]);
  jne(search);
  L(fits);
  slow_paths_.emplace_back([this, &fits, &search, &failure = exit()] {
    L(search);
    push(rax), push(rcx), push(rdx), push(rdx);
    ask_if_subtype();
    pop(rdx), pop(rdx), pop(rcx), pop(rax);
    jnz(fits);
    jmp(failure);
  });
}

/// Whether the class in rdi is one of that in rsi. Sets the zero flag if not.
void Emitter::ask_if_subtype() {
  point(rax, reinterpret_cast<void*>(runtime().is_subtype));
  call_out(rax);
  test(al, al);
}

/// Leaves in rcx the table that the class in rdi has for it.
void Emitter::find_interface(const Class& interface, const Label& otherwise) {
  Label next, found;
  mov(rcx, ptr[rdi + offsetof(Class, interface_chains) + Class::chain_of(interface) * sizeof(InterfaceTable*)]);
  point(rsi, &interface);
  L(next);
  test(rcx, rcx);
  jz(otherwise);
  cmp(rsi, ptr[rcx + offsetof(InterfaceTable, interface)]);
  je(found, T_SHORT);
  mov(rcx, ptr[rcx + offsetof(InterfaceTable, next)]);
  jmp(next);
  L(found);
}

/// For the object in slot `index` and in rax, where it stays.
void Emitter::jump_unless_instance(uint32_t index, const Class& type, const Label& otherwise) {
  mov(rdi, ptr[rax + offsetof(Object, klass)]);
  if (type.is_interface()) return find_interface(type, otherwise);
  point(rsi, &type);
  if (type.display_index < Class::kDisplaySize) {
    cmp(rsi, ptr[rdi + offsetof(Class, display) + type.display_index * sizeof(Class*)]);
    return jne(otherwise);
  }
  Label is_same;
  cmp(rdi, rsi);
  je(is_same, T_SHORT);
  ask_if_subtype();
  load(rax, index);
  jz(otherwise);
  L(is_same);
}

void Emitter::test_type(const Step& step, Opcode opcode, bool is_linked) {
  Label done, is_other;
  load(rax, step.a);
  const bool is_known_object = is_not_null(step.a);
  if (!is_known_object) test(rax, rax), jz(done, T_SHORT);
  if (is_linked) {
    jump_unless_instance(step.a, *static_cast<Class*>(step.pointer), opcode == Checkcast ? exit() : is_other);
  } else {
    jmp(exit());
  }
  if (opcode == Instanceof) {
    mov(eax, 1);
    jmp(done, T_SHORT);
    L(is_other);
    xor_(eax, eax);
  }
  L(done);
  if (opcode == Instanceof || step.result != step.a) store(step.result, opcode == Checkcast && is_known_object);
}

/// Pops the thread's free list, as pop_free_list() does.
void Emitter::allocate(const Step& step, Opcode opcode) {
  const auto& klass = *static_cast<Class*>(step.pointer);
  Label &slow = labels_.emplace_back(), &done = labels_.emplace_back();
  Xbyak::RegExp head =
      r14 + offsetof(Thread, free_lists) + static_cast<size_t>(klass.contents) * sizeof(Thread::free_lists[0]);
  point(rdi, &klass);
  if (opcode != New) {
    mov(esi, low_half(step.a));
    cmp(esi, (kMaxSmallObject - kArrayDataOffset) / klass.element_size);
    ja(slow);
    lea(ecx, ptr[rsi * klass.element_size + (kArrayDataOffset + kGranule - 1)]);
    shr(ecx, std::countr_zero(kGranule));
    head = head + rcx * sizeof(Object*);
  } else if (klass.instance_size <= kMaxSmallObject && klass.strength == Strength::Strong) {
    head = head + klass.instance_size / kGranule * sizeof(Object*);
  } else {
    jmp(slow);
  }
  mov(rax, ptr[head]);
  test(rax, rax);
  jz(slow);
  mov(rdx, ptr[rax]);
  mov(ptr[head], rdx);
  mov(ptr[rax + offsetof(Object, klass)], rdi);
  if (opcode != New) mov(ptr[rax + offsetof(Object, length)], esi);
  L(done);
  slow_paths_.emplace_back([this, &slow, &done, &failure = exit(), shown = inlining_ ? nullptr : root_.step] {
    L(slow);
    show(shown);
    point(rax, reinterpret_cast<void*>(runtime().allocate));
    call_out(rax);
    test(rax, rax);
    jnz(done);
    jmp(failure);
  });
  store(step.result, /*is_known_object=*/true);
}

void Emitter::use_monitor(const Step& step, Opcode opcode) {
  if (!needs_frame()) return;
  load_object(step.a);
  mov(rdi, r14);
  mov(rsi, rax);
  show(&step);
  point(rax, opcode == Monitorenter ? reinterpret_cast<void*>(enter_monitor) : reinterpret_cast<void*>(exit_monitor));
  call_out(rax);
  if (opcode == Monitorexit) test(al, al), jz(exit());
}

/// To stack walkers and the collector. Without a step, all the slots count as live.
void Emitter::show(const Step* step) {
  point(rax, step);
  mov(in_frame(offsetof(Frame, bci)), rax);
  forget_rax();
}

}  // namespace landspout::jvm::jit
