#include "vm/jvm/interpreter/translator.h"

#include <algorithm>
#include <utility>

#include "classfile/stack_flow.h"
#include "vm/jvm/interpreter/handlers.h"

namespace landspout::jvm {
namespace {

using classfile::Instruction;
using classfile::is_between;
using classfile::StackEffect;
using enum classfile::Opcode;

/// For the methods that quick code inlines.
constexpr uint32_t kSlotsForCallees = 8;

/// Where a value on the operand stack really is.
struct Operand {
  uint16_t slot = 0;
  bool is_constant = false;
  Slot constant = 0;
};

Slot literal_value(const Instruction& instruction) {
  const auto since = [&](Opcode first) { return static_cast<int>(instruction.opcode) - static_cast<int>(first); };
  if (is_between(instruction.opcode, Lconst0, Lconst1)) return to_slot<int64_t>(since(Lconst0));
  if (is_between(instruction.opcode, Fconst0, Fconst2)) return to_slot<float>(since(Fconst0));
  if (is_between(instruction.opcode, Dconst0, Dconst1)) return to_slot<double>(since(Dconst0));
  return to_slot(instruction.operand);
}

class Translator {
 public:
  Translator(const Method& method, const Translation* folded)
      : code_(*method.code()), pool_(method.owner->file.pool), folded_(folded), steps_(result_->steps) {}

  std::unique_ptr<Translation> run() {
    const uint32_t slot_count = code_.max_locals + code_.max_stack + kSpareSlots;
    if (slot_count + kSlotsForCallees > UINT16_MAX) throw classfile::FormatError("Too many locals and operands");
    result_->local_count = code_.max_locals;
    const std::vector<classfile::FlowPoint> flow = classfile::analyze_flow(pool_, code_);
    for (uint32_t bci = 0; bci < flow.size(); ++bci) {
      if (flow[bci].depth < 0) continue;
      if (flow[bci].is_jump_target) start_block(bci, flow[bci]);
      bci_ = bci;
      translate(classfile::decode_instruction(code_.bytecode, bci));
      if (is_exact()) settle_from(0);
    }
    link_jumps();
    const bool calls = !(folded_ ? folded_ : result_.get())->call_sites.empty();
    result_->frame_bytes = sizeof(Frame) + (slot_count + (calls ? kSlotsForCallees : 0)) * sizeof(Slot);
    for (Step& step : steps_) {
      if (step.handler == count_loop) result_->loop_heads.push_back(&step);
    }
    return std::move(result_);
  }

 private:
  bool is_exact() const { return folded_ != nullptr; }
  uint16_t home_of(size_t depth) const { return code_.max_locals + depth; }

  Step& emit(Handler handler) {
    can_redirect_result_ = can_extend_move_ = false;
    return steps_.emplace_back(Step{.bci = static_cast<uint16_t>(bci_), .handler = handler});
  }

  void emit_copy(uint16_t target, const Operand& source) {
    if (!source.is_constant && std::exchange(can_extend_move_, false)) {
      steps_.back().handler = move_twice;
      steps_.back().second_move = {target, source.slot};
      return;
    }
    Step& step = emit(source.is_constant ? set_constant : move);
    step.result = target;
    step.a = source.slot;
    step.value = source.constant;
    can_extend_move_ = !source.is_constant && !is_exact();
  }

  /// Brings an operand to its own place on the stack.
  void settle(size_t depth) {
    Operand& operand = stack_[depth];
    if (operand.is_constant || operand.slot != home_of(depth)) emit_copy(home_of(depth), operand);
    operand = {home_of(depth)};
  }

  void settle_from(size_t depth) {
    while (depth < stack_.size()) settle(depth++);
  }

  void settle_readers_of(uint16_t local) {
    for (size_t depth = 0; depth < stack_.size(); ++depth) {
      if (!stack_[depth].is_constant && stack_[depth].slot == local) settle(depth);
    }
  }

  void grow_to(size_t depth) {
    while (stack_.size() < depth) stack_.push_back({home_of(stack_.size())});
  }

  void push(const Operand& operand, int slots) {
    stack_.push_back(operand);
    grow_to(stack_.size() + slots - 1);
  }

  void start_block(uint32_t bci, const classfile::FlowPoint& point) {
    settle_from(0);
    stack_.clear();
    grow_to(point.depth);
    can_redirect_result_ = can_extend_move_ = false;
    bci_ = bci;
    if (point.is_loop_header && !is_exact()) emit(count_loop);
    if (point.is_loop_header && is_exact()) {
      emit(rejoin_loop).pointer = *std::ranges::lower_bound(folded_->loop_heads, bci, {}, &Step::bci);
    }
  }

  void translate(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const StackEffect effect = classfile::stack_effect(pool_, instruction);
    if (opcode == Nop || opcode == Pop || opcode == Pop2) {
      stack_.resize(stack_.size() - effect.pops);
    } else if (is_between(opcode, AconstNull, Sipush)) {
      push({0, true, literal_value(instruction)}, effect.pushes);
    } else if (is_between(opcode, Iload, Aload)) {
      push({static_cast<uint16_t>(instruction.operand)}, effect.pushes);
    } else if (is_between(opcode, Istore, Astore)) {
      store(instruction.operand, effect.pops);
    } else if (is_between(opcode, Dup, Swap)) {
      shuffle(opcode, effect);
    } else if (opcode == Iinc) {
      increment(instruction.operand, instruction.extra);
    } else if (is_between(opcode, Invokevirtual, Invokedynamic)) {
      emit_with_argument_list(link_and_invoke, effect).pointer = call_site();
    } else if (opcode == Multianewarray) {
      emit_with_argument_list(array_handler(opcode), effect);
    } else {
      emit_with_operands(instruction, effect);
    }
    if (!classfile::falls_through(opcode)) stack_.clear();
  }

  void store(uint16_t local, int slots) {
    const size_t depth = stack_.size() - slots;
    const Operand value = stack_[depth];
    stack_.resize(depth);
    settle_readers_of(local);
    const bool is_fresh = !value.is_constant && value.slot == home_of(depth);
    if (std::exchange(can_redirect_result_, false) && is_fresh && steps_.back().result == value.slot) {
      steps_.back().result = local;
    } else {
      emit_copy(local, value);
    }
  }

  void increment(uint16_t local, int32_t amount) {
    settle_readers_of(local);
    Step& step = emit(arithmetic_handler(Iadd, /*has_constant=*/true));
    step.result = step.a = local;
    step.value = to_slot(amount);
  }

  void shuffle(Opcode opcode, StackEffect effect) {
    const size_t base = stack_.size() - effect.pops;
    if (opcode == Dup || opcode == Dup2) {
      for (int i = 0; i < effect.pops; ++i) stack_.push_back(Operand(stack_[base + i]));
      return;
    }
    settle_from(base);
    grow_to(base + effect.pushes);
    const auto copy = [&](int to, int from) { emit_copy(home_of(base + to), {home_of(base + from)}); };
    // Shift everything up, and then fill the bottom from the top. For a swap the top is a spare slot.
    const int shift = opcode == Swap ? 1 : effect.pushes - effect.pops;
    for (int i = effect.pops - 1; i >= 0; --i) copy(i + shift, i);
    for (int i = 0; i < shift; ++i) copy(i, effect.pops + i);
  }

  void push_result(Step& step, int slots) {
    step.result = home_of(stack_.size());
    grow_to(stack_.size() + slots);
    can_redirect_result_ = slots > 0 && !is_exact();
  }

  /// Operand a is the first slot of the list, and b its length.
  Step& emit_with_argument_list(Handler handler, StackEffect effect) {
    const size_t base = stack_.size() - effect.pops;
    settle_from(base);
    stack_.resize(base);
    Step& step = emit(handler);
    step.a = home_of(base);
    step.b = effect.pops;
    push_result(step, effect.pushes);
    return step;
  }

  CallSite* call_site() {
    if (is_exact()) return folded_->call_site_at(bci_);
    CallSite& site = *result_->call_sites.emplace_back(std::make_unique<CallSite>());
    site.bci = bci_;
    return &site;
  }

  static Handler handler_for(Opcode opcode, bool has_constant) {
    if (opcode == Ldc) return load_constant;
    if (is_between(opcode, Getstatic, Putfield)) return link_and_access_field;
    if (Handler handler = arithmetic_handler(opcode, has_constant)) return handler;
    if (Handler handler = control_handler(opcode, has_constant)) return handler;
    if (Handler handler = array_handler(opcode)) return handler;
    return object_handler(opcode);
  }

  /// The letters of the types that an instruction pops. For a field's value, only the width is right.
  static std::string_view operand_types(Opcode opcode, int pops) {
    if (opcode == Putstatic) return pops == 2 ? "J" : "I";
    if (opcode == Putfield) return pops == 3 ? "LJ" : "LI";
    if (opcode == Getfield) return "L";
    const std::string_view signature = classfile::fixed_signature(opcode);
    return signature.substr(0, signature.find(':'));
  }

  void emit_with_operands(const Instruction& instruction, StackEffect effect) {
    const Opcode opcode = instruction.opcode;
    const bool jumps = classfile::is_conditional_branch(opcode) || is_between(opcode, Goto, Lookupswitch);
    const bool may_take_constant = is_between(opcode, Iadd, Lxor) || is_between(opcode, Lcmp, IfIcmple);
    const size_t base = stack_.size() - effect.pops;
    std::array<Operand, 3> operands;
    size_t depth = base;
    size_t count = 0;
    for (const char type : operand_types(opcode, effect.pops)) {
      if (stack_[depth].is_constant && !(count == 1 && may_take_constant)) settle(depth);
      operands[count++] = stack_[depth];
      depth += classfile::slot_count(static_cast<BasicType>(type));
    }
    stack_.resize(base);
    if (jumps) settle_from(0);

    Step& step = emit(handler_for(opcode, operands[1].is_constant));
    step.a = opcode == Ret ? instruction.operand : operands[0].slot;
    step.b = operands[1].slot;
    step.c = operands[2].slot;
    step.value = operands[1].constant;
    if (effect.pushes > 0) push_result(step, effect.pushes);
    if (jumps && opcode != Ret) jumps_.emplace_back(steps_.size() - 1, instruction);
  }

  void link_jumps() {
    steps_.shrink_to_fit();
    for (const auto& [index, instruction] : jumps_) {
      Step& step = steps_[index];
      if (classfile::is_switch(instruction.opcode)) {
        step.pointer = link_switch(step.bci);
      } else {
        step.branch.distance = static_cast<int32_t>(result_->step_at(instruction.operand) - &step);
      }
    }
  }

  SwitchTargets* link_switch(uint32_t bci) {
    const classfile::SwitchTable table = classfile::decode_switch(code_.bytecode, bci);
    SwitchTargets& targets = *result_->switches.emplace_back(std::make_unique<SwitchTargets>());
    targets.otherwise = result_->step_at(table.default_target);
    for (const auto& [key, target] : table.cases) {
      targets.keys.push_back(key);
      targets.targets.push_back(result_->step_at(target));
    }
    if (targets.keys.empty()) targets = {{0}, {targets.otherwise}, targets.otherwise};
    return &targets;
  }

  const classfile::Code& code_;
  const classfile::ConstantPool& pool_;
  const Translation* folded_;
  std::unique_ptr<Translation> result_ = std::make_unique<Translation>();
  std::vector<Step>& steps_;
  std::vector<Operand> stack_;
  std::vector<std::pair<size_t, Instruction>> jumps_;
  uint32_t bci_ = 0;
  bool can_redirect_result_ = false;  // The last step wrote the top operand.
  bool can_extend_move_ = false;      // The last step is a single move.
};

}  // namespace

std::unique_ptr<Translation> translate(const Method& method, const Translation* folded) {
  return Translator(method, folded).run();
}

}  // namespace landspout::jvm
