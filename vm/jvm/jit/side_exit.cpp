#include "vm/jvm/jit/side_exit.h"

#include <algorithm>

#include "classfile/opcodes.h"
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/interpreter/interpreter.h"
#include "vm/jvm/jit/jit.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm::jit {
namespace {

constexpr size_t kMaxResultSlots = 2;

/// The values of one exit. They are on the stack, where the collector sees them.
struct Values {
  std::span<Slot> operands;
  std::span<Slot> objects;

  Slot operator[](Source source) const {
    if (source.kind == Source::Kind::Nothing) return 0;
    return (source.kind == Source::Kind::Operand ? operands : objects)[source.index];
  }
};

/// Without memory for them, the objects are null and the innermost frame throws OutOfMemoryError.
void create_objects(const std::vector<ObjectLayout>& layouts, const Values& values) {
  std::ranges::fill(values.objects, 0);
  const auto create = [&] {
    for (size_t i = 0; i < layouts.size(); ++i) {
      Class& klass = *layouts[i].klass;
      const auto length = static_cast<int32_t>(layouts[i].parts.size());
      values.objects[i] = to_slot(klass.is_array() ? new_array(klass, length) : new_instance(klass));
    }
  };
  if (!leave_pending(create)) return;
  for (size_t i = 0; i < layouts.size(); ++i) {
    for (const ObjectLayout::Part& part : layouts[i].parts) {
      store_value(part.type, from_slot<Object*>(values.objects[i]), part.offset, values[part.source]);
    }
  }
}

/// Where a frame goes on, and how many of its slots are in use.
struct Resumption {
  uint32_t bci;
  size_t slot_count;
};

/// `callee` is the inlined method that has just ended, if there is one.
Resumption fill_frame(const FrameLayout& frame, const Values& values, const Method* callee, Slot result, Slot* slots) {
  std::ranges::transform(frame.slots, slots, [&](Source source) { return values[source]; });
  const auto bci = static_cast<uint32_t>(frame.position->bci);
  if (!callee || Thread::current().exception) return {bci, frame.slots.size()};
  slots[frame.slots.size()] = result;
  return {bci + classfile::instruction_length(frame.position->method->code()->bytecode, bci),
          frame.slots.size() + classfile::slot_count(callee->result)};
}

Slot finish_frame(const FrameLayout& frame, const Values& values, const Method* callee, Slot result) {
  Thread& thread = Thread::current();
  auto* slots = static_cast<Slot*>(__builtin_alloca((frame.slots.size() + kMaxResultSlots) * sizeof(Slot)));
  const Resumption at = fill_frame(frame, values, callee, result, slots);
  thread.top_frame->position = frame.position->caller;
  result = resume(thread, *frame.position->method, at.bci, {slots, at.slot_count});
  if (auto* monitor = from_slot<Object*>(values[frame.monitor])) exit_monitor(thread, monitor);
  return result;
}

}  // namespace

Slot leave_compiled_code(const SideExit& exit, Guess guess, const Slot* operands, Frame* caller, Slot* args) {
  Thread& thread = Thread::current();
  const std::vector<FrameLayout>& frames = exit.layout.frames;
  Frame callers{.caller = caller, .method = nullptr, .position = frames.front().position};
  push_frame(thread, callers);
  note_side_exit(*exit.code, *frames.front().position, guess);

  const size_t object_count = exit.layout.objects.size();
  auto* room = static_cast<Slot*>(__builtin_alloca((exit.operands.size() + object_count) * sizeof(Slot)));
  const Values values{{room, exit.operands.size()}, {room + exit.operands.size(), object_count}};
  for (const std::optional<Slot>& constant : exit.operands) *room++ = constant ? *constant : *operands++;
  if (object_count != 0) create_objects(exit.layout.objects, values);

  Slot result = 0;
  const Method* callee = nullptr;
  for (const FrameLayout& frame : frames) {
    if (&frame == &frames.back() && exit.code->loop_bci != kWholeMethod) {
      thread.resume_bci = static_cast<int32_t>(fill_frame(frame, values, callee, result, args).bci);
    } else {
      result = finish_frame(frame, values, callee, result);
    }
    callee = frame.position->method;
  }
  thread.top_frame = caller;
  return result;
}

}  // namespace landspout::jvm::jit
