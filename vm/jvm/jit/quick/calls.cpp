// Calls. A short method is inlined if, with all that it calls, it can do without a frame.
#include <tuple>

#include "vm/jvm/classes/lookup.h"
#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/invoke/linkers.h"
#include "vm/jvm/jit/quick/emitter.h"

namespace landspout::jvm::jit {
namespace {

constexpr size_t kMaxInlinedSteps = 32;
constexpr uint32_t kMaxInliningDepth = 6;

}  // namespace

void Emitter::note_effect() {
  if (inlining_) inlining_->has_effects = true;
}

bool Emitter::needs_frame() {
  if (inlining_) inlining_->has_failed = true;
  return !inlining_;
}

void Emitter::invoke(const Step& step) {
  const auto& site = *static_cast<CallSite*>(step.pointer);
  const CallKind kind = site.kind;
  if (kind != CallKind::Static && kind != CallKind::Dynamic) load_object(step.a);
  if (step.handler == invoke_empty) return;
  if (!inlining_) point(r8, &site), inc(dword[r8 + offsetof(CallSite, count)]);
  Method* target = kind == CallKind::Virtual || kind == CallKind::Interface ? select_target(site) : site.target;
  if (site.appendix) {
    point(rax, site.appendix);
    store(step.a + step.b, /*is_known_object=*/true);
  }
  if ((target && try_inlining(step, *target)) || !needs_frame()) return;
  if (target) point_at_callee(step, *target);
  show(&step);
  mov(rdi, r14);
  lea(rsi, slot(step.a));
  call_out(qword[rdx + offsetof(Method, entry)]);
  cmp(qword[r14 + offsetof(Thread, exception)], 0);
  jne(thrown_);
  not_null_ &= bit_of(step.a) - 1;
  if (site.target->result != BasicType::Void) store(step.result);
}

/// For the receiver in rax. Gives the method if all calls so far have reached one, and otherwise leaves it in rdx.
/// Whatever the profile does not know yet goes to the interpreter, which notes it.
Method* Emitter::select_target(const CallSite& site) {
  const Method& declared = *site.target;
  Class* first = site.receivers[0];
  Method* only_target = site.has_more_targets ? nullptr : site.first_target.load();
  mov(rdi, ptr[rax + offsetof(Object, klass)]);
  if (only_target && first && !site.receivers[1] && !site.has_more_receivers &&
      outlives(*first, *scope_->method.owner)) {
    point(rcx, first);
    cmp(rdi, rcx);
    jne(exit());
    // Another thread may have noted the class and not yet its method.
    return selected_or_null(*first, *site.target) == only_target ? only_target : (jmp(exit()), nullptr);
  }
  if (!site.has_more_receivers) {
    Label is_known;
    if (inlining_) point(r8, &site);
    cmp(rdi, ptr[r8 + offsetof(CallSite, receivers)]);
    je(is_known, T_SHORT);
    cmp(rdi, ptr[r8 + offsetof(CallSite, receivers) + sizeof(Class*)]);
    jne(exit());
    L(is_known);
  }
  if (site.kind == CallKind::Virtual) {
    mov(rdx, ptr[rdi + offsetof(Class, vtable)]);
    mov(rdx, ptr[rdx + declared.vtable_index * sizeof(Method*)]);
  } else {
    find_interface(*declared.owner, exit());
    mov(rdx, ptr[rcx + offsetof(InterfaceTable, selected)]);
    mov(rdx, ptr[rdx + declared.index * sizeof(Method*)]);
    if (!only_target) test(rdx, rdx), jz(exit());
  }
  if (only_target) {
    point(rcx, only_target);
    cmp(rdx, rcx);
    jne(exit());
  }
  return only_target;
}

/// Into rdx. In place of one of a method handle's simpler linkers, that is the method which it would call.
void Emitter::point_at_callee(const Step& step, const Method& target) {
  const LinkerOffsets* offsets = target.linker == Linker::None ? nullptr : &linker_offsets();
  if (target.linker == Linker::InvokeBasic) {
    load(rdx, step.a);
    mov(rdx, ptr[rdx + offsets->form]);
    mov(rdx, ptr[rdx + offsets->entry]);
  } else if (target.linker == Linker::ToStatic || target.linker == Linker::ToSpecial) {
    if (target.linker == Linker::ToSpecial) load_object(step.a);
    load(rdx, step.a + target.argument_slots - 1);
  } else {
    return point(rdx, &target);
  }
  mov(rdx, ptr[rdx + offsets->member]);
}

bool Emitter::try_inlining(const Step& step, Method& callee) {
  Translation* translation = callee.translation;
  const bool is_plain = translation && !callee.is_builtin && !callee.is_scoped && !callee.is_dont_inline &&
                        callee.entry == callee.body && !callee.is(classfile::kSynchronized);
  if (!is_plain || !translation->loop_heads.empty()) return false;
  const uint32_t base = scope_->base + step.a;
  const uint32_t end = base + callee.code()->max_locals + callee.code()->max_stack + kSpareSlots;
  if (end * sizeof(Slot) + sizeof(Frame) > translation_.frame_bytes || scope_->depth == kMaxInliningDepth) return false;
  Scope scope{callee, base, scope_->base + step.result, scope_->depth + 1};
  if (inlining_) return emit_steps(scope), true;

  const auto before = std::tuple(not_null_, in_rax_, is_live_);
  const size_t start = getSize();
  const size_t slow_path_count = slow_paths_.size();
  // A label of its own, since jumps that are taken back must never be patched.
  Inlining inlining{labels_.emplace_back(), base + callee.argument_slots, kMaxInlinedSteps};
  inlining_ = &inlining;
  emit_steps(scope);
  inlining_ = nullptr;
  if (!inlining.has_failed) {
    if (inlining.may_restart) exits_.push_back({&inlining.restart, root_.step});
    return true;
  }
  std::tie(not_null_, in_rax_, is_live_) = before;
  setSize(start);
  slow_paths_.resize(slow_path_count);
  return false;
}

}  // namespace landspout::jvm::jit
