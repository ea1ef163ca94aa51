#include "vm/jvm/interpreter/interpreter.h"

#include <algorithm>
#include <utility>

#include "vm/jvm/heap/stack_roots.h"
#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/interpreter/translation.h"

namespace landspout::jvm {
namespace {

struct NoCompiler : Compiler {
  void on_calls(Method&) override {}
  Entry on_loop(Method&, uint32_t, uint32_t) override { return nullptr; }
} no_compiler;

Compiler* compiler = &no_compiler;
uint32_t call_mask = UINT16_MAX;
uint32_t loop_mask = UINT16_MAX;

uint32_t add_racily(std::atomic<uint32_t>& counter, uint32_t amount) {
  const uint32_t sum = counter.load(std::memory_order_relaxed) + amount;
  counter.store(sum, std::memory_order_relaxed);
  return sum;
}

/// Most methods have few locals, for which these plain loops beat vector code and calls of memcpy.
[[gnu::always_inline, clang::no_builtin]] inline Slot run(Thread& thread, Method& method,
                                                          const Translation& translation, Step* step, Handler handler,
                                                          std::span<Slot> state) {
  auto* frame = static_cast<Frame*>(__builtin_alloca(translation.frame_bytes));
  volatile Slot* slots = reinterpret_cast<Slot*>(frame + 1);
  size_t i = 0;
#pragma nounroll
  for (volatile Slot* given = state.data(); i < state.size(); ++i) {
    slots[i] = given[i];
    given[i] = 0;
  }
#pragma nounroll
  for (const size_t end = translation.local_count; i < end; ++i) slots[i] = 0;
  *frame = {thread.top_frame, &method, {nullptr}};
  push_frame(thread, *frame);
  const Slot result = handler(step, reinterpret_cast<Slot*>(frame + 1), thread);
  thread.top_frame = frame->caller;
  return result;
}

[[gnu::noinline]] Slot translate_and_interpret(Thread& thread, Slot* args, Method& method) {
  return leave_pending([&] { translation_of(method); }) ? interpret(thread, args, method) : 0;
}

[[gnu::noinline]] Slot wipe_or_overflow(Thread& thread, Slot* args, Method& method) {
  if ((thread.stack_limit & kWantsWipe) == 0) return leave_pending(raise_stack_overflow);
  thread.stack_limit &= ~kWantsWipe;
  wipe_dead_stack();
  return method.body.load(std::memory_order_acquire)(thread, args, method);
}

}  // namespace

Slot interpret(Thread& thread, Slot* args, Method& method) {
  Translation* translation = method.translation.load(std::memory_order_acquire);
  if (!translation) [[unlikely]]
    return translate_and_interpret(thread, args, method);
  if ((add_racily(method.calls, 1) & call_mask) == 0) [[unlikely]] {
    const Entry before = method.body;
    compiler->on_calls(method);
    if (const Entry after = method.body; after != before) return after(thread, args, method);
  }
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - translation->frame_bytes < thread.stack_limit)
      [[unlikely]] {
    return wipe_or_overflow(thread, args, method);
  }
  Step* first = translation->steps.data();
  return run(thread, method, *translation, first, atomic_load(first->handler), {args, method.argument_slots});
}

Slot resume(Thread& thread, Method& method, uint32_t bci, std::span<Slot> state) {
  Object* thrown = std::exchange(thread.exception, nullptr);
  Translation* exact = nullptr;
  if (!leave_pending([&] { exact = &exact_translation_of(method); })) return 0;
  thread.exception = thrown;
  Step thrower{.bci = static_cast<uint16_t>(bci), .handler = unwind};
  Step* step = thrown ? &thrower : exact->step_at(bci);
  return run(thread, method, *exact, step, atomic_load(step->handler), state);
}

HANDLER(count_loop) {
  if ((++step->value & loop_mask) == 0) [[unlikely]] {
    Frame& frame = frame_of(slots);
    frame.bci = &step->bci;
    if (const Entry rest = compiler->on_loop(*frame.method, step->bci, step->value)) {
      frame.bci = &kTakenOver;
      const Translation& translation = *frame.method->translation;
      const size_t slot_count = (translation.frame_bytes - sizeof(Frame)) / sizeof(Slot);
      std::fill(slots + translation.local_count, slots + slot_count, 0);
      wipe_dead_stack();
      const Slot result = rest(thread, slots, *frame.method);
      if (thread.resume_bci < 0) return result;
      step = exact_translation_of(*frame.method).step_at(std::exchange(thread.resume_bci, -1));
      frame.bci = &step->bci;
      RUN(thread.exception ? unwind : atomic_load(step->handler));
    }
  }
  NEXT();
}

HANDLER(rejoin_loop) { GO_TO(static_cast<Step*>(step->pointer)); }

void set_compiler(Compiler& new_compiler, uint32_t call_period, uint32_t loop_period) {
  compiler = &new_compiler;
  call_mask = call_period - 1;
  loop_mask = loop_period - 1;
}

CallSite* find_call_site(const Method& method, uint32_t bci) {
  const Translation* translation = method.translation;
  return translation ? translation->call_site_at(bci) : nullptr;
}

BranchProfile branch_profile(const Method& method, uint32_t bci) {
  BranchProfile profile;
  for (Translation* translation = method.translation; translation; translation = translation->exact) {
    // Moves may precede the branch, which is the last step of its instruction.
    const Step& step = translation->step_at(bci + 1)[-1];
    profile.has_fallen_through |= step.outcomes[0] != 0;
    profile.has_jumped |= step.outcomes[1] != 0;
  }
  return profile;
}

}  // namespace landspout::jvm
