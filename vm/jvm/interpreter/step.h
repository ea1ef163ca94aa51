// The interpreter's instructions. Operands name slots of the frame: locals first, then the operand stack.
#pragma once

#include "classfile/opcodes.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/frames.h"

namespace landspout::jvm {

struct Step;

/// Handlers save no registers and end in a jump, so the three arguments stay in registers throughout a method.
#define HANDLER(name)                                                                           \
  [[clang::preserve_none]] Slot name([[maybe_unused]] Step* step, [[maybe_unused]] Slot* slots, \
                                     [[maybe_unused]] Thread& thread)
#define RUN(handler) [[clang::musttail]] return (handler)(step, slots, thread)
#define GO_TO(target) \
  step = (target);    \
  RUN(__atomic_load_n(&step->handler, __ATOMIC_ACQUIRE))
#define NEXT() GO_TO(step + 1)

using Handler = Slot (*)(Step*, Slot*, Thread&) [[clang::preserve_none]];

struct Step {
  uint16_t bci;  // First, so that Frame::bci also points to the step.
  union {
    uint16_t result;
    uint16_t c;                       // The third operand, of an array store.
    std::array<uint8_t, 2> outcomes;  // Of a branch: whether it has fallen through, and whether it has jumped.
  };
  uint16_t a;
  uint16_t b;
  Handler handler;
  union {
    Slot value;  // A constant that stands for operand b, a field's offset, a pool index or a counter.
    void* pointer;
    struct {
      int32_t constant;  // Stands for operand b.
      int32_t distance;  // To the target, in steps.
    } branch;
    struct {
      uint16_t result;
      uint16_t a;
    } second_move;
  };
};

/// A frame's slots directly follow its record.
inline Frame& frame_of(Slot* slots) { return reinterpret_cast<Frame*>(slots)[-1]; }

inline Class& current_class(Slot* slots) { return *frame_of(slots).method->owner; }

inline classfile::Instruction instruction_of(const Step* step, Slot* slots) {
  return classfile::decode_instruction(frame_of(slots).method->code()->bytecode, step->bci);
}

inline Object* object_in(Slot slot) { return from_slot<Object*>(slot); }

/// Runs VM code on behalf of a step. Returns false if the step has to throw.
template <typename Action>
bool attempt(const Step* step, Slot* slots, const Action& action) {
  frame_of(slots).bci = &step->bci;
  return leave_pending(action);
}

/// Makes later runs of the step skip its resolution. Its other fields must have been written.
inline void rewrite(Step* step, Handler handler) { __atomic_store_n(&step->handler, handler, __ATOMIC_RELEASE); }

/// Goes to the handler of the pending exception, or leaves the method.
HANDLER(unwind);
HANDLER(throw_null_pointer);

}  // namespace landspout::jvm
