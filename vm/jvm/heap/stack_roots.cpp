#include "vm/jvm/heap/stack_roots.h"

#include <cstring>

#include "vm/jvm/interpreter/translation.h"

namespace landspout::jvm {
namespace {

bool is_interpreted(const Frame& frame) { return frame.method && frame.bci; }

uintptr_t end_of(const Frame& frame) {
  return reinterpret_cast<uintptr_t>(&frame) + frame.method->translation.load()->frame_bytes;
}

/// For a frame that is not the innermost. During a call, the operands end with its arguments.
uintptr_t live_end_of(const Frame& frame) {
  using enum classfile::Opcode;
  const classfile::Code& code = *frame.method->code();
  if (frame.bci == &kTakenOver ||
      !classfile::is_between(static_cast<classfile::Opcode>(code.bytecode[*frame.bci]), Invokevirtual, Invokedynamic)) {
    return end_of(frame);
  }
  const Step& step = *reinterpret_cast<const Step*>(frame.bci);
  return reinterpret_cast<uintptr_t>(&frame + 1) + std::max<size_t>(step.a + step.b, code.max_locals) * sizeof(Slot);
}

/// Where the interpreter calls itself, nothing between the two frames is needed, but for the object of a monitor.
void visit_stack(const Thread& thread, uintptr_t from, void (*visit)(uintptr_t, uintptr_t)) {
  const auto skip = [&](uintptr_t start, uintptr_t end) { visit(std::exchange(from, end), start); };
  for (const Frame* frame = thread.top_frame; frame; frame = frame->caller) {
    if (!is_interpreted(*frame)) continue;
    const Frame* caller = frame->caller;
    const bool is_plain_call = caller && is_interpreted(*caller) &&
                               !caller->method->translation.load()->passes_registers_on &&
                               !frame->method->is(classfile::kSynchronized);
    skip(frame == thread.top_frame ? end_of(*frame) : live_end_of(*frame),
         is_plain_call ? reinterpret_cast<uintptr_t>(caller) : end_of(*frame));
  }
  visit(from, thread.stack.high);
}

}  // namespace

void visit_stack_roots(uintptr_t own_end, void (*visit)(uintptr_t, uintptr_t)) {
  const Thread* self = Thread::current_or_null();
  for (const Thread* first : {Thread::first_native(), Thread::first_continuation()}) {
    for (const Thread* thread = first; thread; thread = thread->next()) {
      const uintptr_t running_end =
          self && thread->carrier == self->carrier ? own_end : thread->carrier->stopped_at.load();
      const uintptr_t end = thread->stack.holds(running_end) ? running_end : thread->suspended_at;
      if (end != 0) visit_stack(*thread, end, visit);
    }
  }
}

[[gnu::noinline]] void wipe_dead_stack() {
  std::array<char, 4096> area;
  explicit_bzero(area.data(), area.size());
}

}  // namespace landspout::jvm
