// Steps that branch, return and throw.
#include <algorithm>
#include <functional>

#include <utility>

#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/interpreter/translation.h"

namespace landspout::jvm {
namespace {

using enum classfile::Opcode;

template <typename T, typename Condition, bool kHasConstant>
HANDLER(branch) {
  const T b = from_slot<T>(kHasConstant ? step->branch.constant : slots[step->b]);
  if (Condition()(from_slot<T>(slots[step->a]), b)) {
    step->outcomes[1] = 1;
    GO_TO(step + step->branch.distance);
  }
  step->outcomes[0] = 1;
  NEXT();
}

template <bool kHasConstant>
Handler integer_branch(Opcode opcode, Opcode first) {
  constexpr std::array<Handler, 6> kRow{
      branch<int32_t, std::equal_to<>, kHasConstant>, branch<int32_t, std::not_equal_to<>, kHasConstant>,
      branch<int32_t, std::less<>, kHasConstant>,     branch<int32_t, std::greater_equal<>, kHasConstant>,
      branch<int32_t, std::greater<>, kHasConstant>,  branch<int32_t, std::less_equal<>, kHasConstant>};
  return kRow[static_cast<size_t>(opcode) - static_cast<size_t>(first)];
}

HANDLER(jump) { GO_TO(step + step->branch.distance); }

/// The return address is a bci, which means the same in both translations of the method.
HANDLER(enter_subroutine) {
  slots[step->result] = step->bci + instruction_of(step, slots).length;
  RUN(jump);
}

HANDLER(leave_subroutine) { GO_TO(frame_of(slots).method->translation.load()->step_at(slots[step->a])); }

HANDLER(jump_by_table) {
  const auto& table = *static_cast<const SwitchTargets*>(step->pointer);
  const auto index = static_cast<uint32_t>(from_slot<int32_t>(slots[step->a]) - table.keys[0]);
  GO_TO(index < table.targets.size() ? table.targets[index] : table.otherwise);
}

Step* search(const SwitchTargets& table, int32_t key) {
  const auto found = std::lower_bound(table.keys.begin(), table.keys.end(), key);
  return found != table.keys.end() && *found == key ? table.targets[found - table.keys.begin()] : table.otherwise;
}

HANDLER(jump_by_search) {
  GO_TO(search(*static_cast<const SwitchTargets*>(step->pointer), from_slot<int32_t>(slots[step->a])));
}

HANDLER(return_value) { return slots[step->a]; }

HANDLER(throw_operand) {
  thread.exception = object_in(slots[step->a]);
  RUN(thread.exception ? unwind : throw_null_pointer);
}

/// If a handler's class does not resolve, that error takes the place of the exception.
Step* find_handler(const Step* step, Slot* slots, Thread& thread) {
  Method& method = *frame_of(slots).method;
  for (const classfile::ExceptionHandler& handler : method.code()->handlers) {
    if (step->bci < handler.start_pc || step->bci >= handler.end_pc) continue;
    Object* thrown = std::exchange(thread.exception, nullptr);
    bool matches = handler.catch_type == 0;
    const auto test = [&] { matches = is_instance(thrown, resolve_class(*method.owner, handler.catch_type)); };
    if (!matches && !attempt(step, slots, test)) continue;
    if (matches) {
      slots[method.code()->max_locals] = to_slot(thrown);
      return method.translation.load()->step_at(handler.handler_pc);
    }
    thread.exception = thrown;
  }
  return nullptr;
}

}  // namespace

HANDLER(unwind) {
  Step* handler = find_handler(step, slots, thread);
  if (!handler) return 0;
  GO_TO(handler);
}

HANDLER(throw_null_pointer) {
  attempt(step, slots, raise_null_pointer);
  RUN(unwind);
}

Handler control_handler(Opcode opcode, bool has_constant) {
  if (classfile::is_between(opcode, Ifeq, Ifle)) return integer_branch<true>(opcode, Ifeq);
  if (classfile::is_between(opcode, IfIcmpeq, IfIcmple)) {
    return has_constant ? integer_branch<true>(opcode, IfIcmpeq) : integer_branch<false>(opcode, IfIcmpeq);
  }
  if (classfile::is_return(opcode)) return return_value;
  switch (opcode) {
    case IfAcmpeq: return branch<Slot, std::equal_to<>, false>;
    case IfAcmpne: return branch<Slot, std::not_equal_to<>, false>;
    case Ifnull: return branch<Slot, std::equal_to<>, true>;
    case Ifnonnull: return branch<Slot, std::not_equal_to<>, true>;
    case Goto: return jump;
    case Jsr: return enter_subroutine;
    case Ret: return leave_subroutine;
    case Tableswitch: return jump_by_table;
    case Lookupswitch: return jump_by_search;
    case Athrow: return throw_operand;
    default: return nullptr;
  }
}

}  // namespace landspout::jvm
