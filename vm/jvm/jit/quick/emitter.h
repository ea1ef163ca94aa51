// Writes the quick code of one method, which may then be copied anywhere. As in a Handler, r13 points to the slots and
// r14 to the thread. Every value is written to its slot; rax merely saves reading the last one again.
#pragma once

#include <xbyak/xbyak.h>

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "vm/jvm/jit/quick/quick_code.h"

#pragma clang diagnostic ignored "-Winvalid-offsetof"  // None of the VM's structures has a virtual base.

namespace landspout::jvm::jit {

class Emitter : Xbyak::CodeGenerator {
 public:
  /// The code refers to `lone_steps`.
  Emitter(Method& method, uint32_t period, std::span<uint8_t> workspace, LoneSteps& lone_steps);

  /// Throws if the workspace is too small.
  std::span<const uint8_t> run();
  /// Where the code has a Handler for the head of each loop.
  const std::vector<std::pair<Step*, size_t>>& loop_entries() const { return loop_entries_; }

 private:
  using Label = Xbyak::Label;
  using Reg64 = Xbyak::Reg64;
  using Opcode = classfile::Opcode;
  /// A bit for each of the frame's first slots.
  using SlotSet = uint64_t;

  /// A place that jumps lead to, and what all of them know.
  struct Target {
    Label label;
    bool is_reached = false;
    SlotSet not_null = ~SlotSet{0};
  };

  /// The method itself, or one that is inlined. The slots of that begin with its arguments, where the caller has them.
  struct Scope {
    Method& method;
    uint32_t base = 0;
    uint32_t result = 0;  // The caller's slot.
    uint32_t depth = 0;
    std::vector<Step>& steps = method.translation.load()->steps;
    std::vector<Target> targets = std::vector<Target>(steps.size() + 1);  // The last is where it returns to.
    Step* step = nullptr;
  };

  /// Inlined code has no frame, so where it cannot go on, the interpreter makes the whole call. That is right only as
  /// long as the code has changed nothing.
  struct Inlining {
    Label& restart;
    uint32_t arguments_end = 0;
    size_t steps_left = 0;
    bool may_restart = false;
    bool has_effects = false;
    bool has_failed = false;
  };

  struct Exit {
    Label* label;
    Step* step;
  };

  // emitter.cpp: the frame, the order of steps, and control.
  void enter_frame(Label& interpreted);
  void leave_frame();
  void emit_exits();
  uint32_t stack_bytes() const;
  uint32_t frame_offset() const { return translation_.loop_heads.empty() ? 0 : sizeof(Thread*); }
  Xbyak::Address in_frame(size_t offset) const { return qword[r13 - (sizeof(Frame) - offset)]; }
  void call_handler_in_rcx();
  void call_out(const Xbyak::Operand& function);
  void emit_steps(Scope& scope);
  void emit_step(Step& step);
  void count_iteration(Step& step);
  void branch(const Step& step, Opcode opcode);
  void jump_if(int condition, const Label& label);
  void search(const SwitchTargets& table, size_t first, size_t end);
  void switch_on(const Step& step, Opcode opcode);
  void return_from(const Step& step, Opcode opcode);
  const Label& label_of(const Step* target);
  /// Where the interpreter takes over, starting with the present step.
  const Label& exit();
  /// Ends the path there.
  void leave();

  // values.cpp: slots and arithmetic.
  Xbyak::Address slot(uint32_t index) const { return qword[r13 + (scope_->base + index) * sizeof(Slot)]; }
  Xbyak::Address low_half(uint32_t index) const { return dword[r13 + (scope_->base + index) * sizeof(Slot)]; }
  static SlotSet bit_at(uint32_t place) { return place < 8 * sizeof(SlotSet) ? SlotSet{1} << place : 0; }
  SlotSet bit_of(uint32_t index) const { return bit_at(scope_->base + index); }
  bool is_not_null(uint32_t index) const { return (not_null_ & bit_of(index)) != 0; }
  void load(const Reg64& to, uint32_t index);
  /// Into rax. Exits on null.
  void load_object(uint32_t index);
  /// From rax.
  void store(uint32_t index, bool is_known_object = false) { store_in_frame(scope_->base + index, is_known_object); }
  void store_in_frame(uint32_t place, bool is_known_object);
  void copy(uint32_t to, uint32_t from);
  void point(const Reg64& to, const void* address) { mov(to, reinterpret_cast<uint64_t>(address)); }
  void forget_rax() { in_rax_ = kNoSlot; }
  void compute(const Step& step, Opcode opcode);
  bool convert(const Step& step, Opcode opcode);
  void compute_integer(Opcode opcode, bool has_safe_divisor);
  void compute_float(Opcode opcode);
  void run_alone(const Step& step);

  // objects.cpp
  void read(BasicType type, const Xbyak::RegExp& place);
  void write(BasicType type, const Xbyak::RegExp& place, bool is_volatile);
  void access_field(const Step& step, const classfile::Instruction& instruction);
  void access_array(const Step& step, Opcode opcode);
  void check_array_store();
  void ask_if_subtype();
  void test_type(const Step& step, Opcode opcode, bool is_linked);
  void jump_unless_instance(uint32_t index, const Class& type, const Label& otherwise);
  void find_interface(const Class& interface, const Label& otherwise);
  void allocate(const Step& step, Opcode opcode);
  void use_monitor(const Step& step, Opcode opcode);
  void show(const Step* step);

  // calls.cpp
  void invoke(const Step& step);
  Method* select_target(const CallSite& site);
  void point_at_callee(const Step& step, const Method& target);
  bool try_inlining(const Step& step, Method& callee);
  /// For what inlined code cannot do. Returns false there.
  bool needs_frame();
  void note_effect();

  static constexpr uint32_t kNoSlot = UINT32_MAX;

  Scope root_;
  const Translation& translation_;
  const uint32_t period_;
  LoneSteps& lone_steps_;
  Scope* scope_ = &root_;
  Inlining* inlining_ = nullptr;
  bool is_live_ = true;
  SlotSet not_null_ = 0;
  uint32_t in_rax_ = kNoSlot;
  Label thrown_;
  std::deque<Label> labels_;  // Those that outlast their step.
  std::vector<Exit> exits_;
  std::vector<std::function<void()>> slow_paths_;  // They go after all the rest.
  std::vector<std::pair<Step*, size_t>> loop_entries_;
};

}  // namespace landspout::jvm::jit
