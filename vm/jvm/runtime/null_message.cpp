#include "vm/jvm/runtime/null_message.h"

#include <fmt/core.h>

#include <optional>

#include <utility>

#include "classfile/stack_flow.h"
#include "vm/jvm/classes/class.h"

namespace landspout::jvm {
namespace {

using classfile::Instruction;
using classfile::is_between;
using enum classfile::Opcode;

constexpr int32_t kUnknown = -1;
constexpr int kMaxDetail = 5;
constexpr int32_t kTrackedLocals = 64;

/// What is known before an instruction.
struct Origins {
  std::vector<int32_t> stack;  // For each slot, the instruction that pushed it.
  uint64_t written_locals = 0;
};

std::string short_name(const std::string& name) {
  const bool is_common = name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
  return is_common ? name.substr(std::string_view("java.lang.").size()) : name;
}

std::string short_class_name(std::string_view internal) {
  const std::string name = classfile::dotted_name(internal);
  return name == "java.lang.Object" || name == "java.lang.String" ? short_name(name) : name;
}

class Explainer {
 public:
  explicit Explainer(const Method& method)
      : method_(method), code_(*method.code()), pool_(method.owner->file.pool), origins_(code_.bytecode.size()) {}

  std::string explain(uint32_t bci) {
    const Instruction instruction = decode(bci);
    std::string action = describe_action(instruction);
    if (action.empty()) return action;
    trace_origins();
    const int32_t source = operand_source(bci, 0);
    const std::string cause = describe_value(source, kMaxDetail);
    if (cause.empty()) return action;
    return fmt::format("{} because {}\"{}\" is null", action, is_call(decode(source)) ? "the return value of " : "",
                       cause);
  }

 private:
  static bool is_call(const Instruction& instruction) {
    return is_between(instruction.opcode, Invokevirtual, Invokeinterface);
  }

  Instruction decode(uint32_t bci) const { return classfile::decode_instruction(code_.bytecode, bci); }

  void merge(uint32_t bci, const Origins& incoming) {
    std::optional<Origins>& known = origins_[bci];
    bool is_changed = !known;
    if (!known) known = incoming;
    for (size_t i = 0; i < known->stack.size(); ++i) {
      if (known->stack[i] != incoming.stack[i]) is_changed |= std::exchange(known->stack[i], kUnknown) != kUnknown;
    }
    known->written_locals |= incoming.written_locals;
    if (is_changed) pending_.push_back(bci);
  }

  void apply(uint32_t bci, const Instruction& instruction, Origins& state) const {
    if (instruction.opcode == Checkcast) return;
    const classfile::StackEffect effect = classfile::stack_effect(pool_, instruction);
    const std::vector<int32_t> popped(state.stack.end() - effect.pops, state.stack.end());
    state.stack.resize(state.stack.size() - effect.pops);
    const std::string_view pattern = classfile::shuffle_pattern(instruction.opcode);
    for (int i = 0; i < effect.pushes; ++i) state.stack.push_back(pattern.empty() ? bci : popped[pattern[i] - '0']);
    if (is_between(instruction.opcode, Istore, Astore) && instruction.operand < kTrackedLocals) {
      state.written_locals |= uint64_t{1} << instruction.operand;
    }
  }

  void trace_origins() {
    merge(0, {});
    for (const classfile::ExceptionHandler& handler : code_.handlers) merge(handler.handler_pc, {{kUnknown}});
    while (!pending_.empty()) {
      const uint32_t bci = pending_.back();
      pending_.pop_back();
      const Instruction instruction = decode(bci);
      Origins state = *origins_[bci];
      apply(bci, instruction, state);
      for (const uint32_t target : classfile::jump_targets(code_.bytecode, bci, instruction)) merge(target, state);
      if (classfile::falls_through(instruction.opcode)) merge(bci + instruction.length, state);
    }
  }

  /// The instruction that pushed one of the slots which the instruction at `bci` pops.
  int32_t operand_source(uint32_t bci, int position) const {
    if (!origins_[bci]) return kUnknown;
    return origins_[bci]->stack.end()[position - classfile::stack_effect(pool_, decode(bci)).pops];
  }

  std::string describe_call(const Instruction& instruction) const {
    const classfile::MemberRef ref = pool_.member_ref(instruction.operand);
    std::string parameters;
    for (const std::string_view type : classfile::parse_method_descriptor(ref.descriptor).parameters) {
      parameters += (parameters.empty() ? "" : ", ") + short_name(classfile::source_name(type));
    }
    return fmt::format("{}.{}({})", short_class_name(ref.class_name), ref.name, parameters);
  }

  std::string describe_action(const Instruction& instruction) const {
    constexpr std::array kElements{"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    const classfile::Opcode opcode = instruction.opcode;
    const auto element = [&](classfile::Opcode first) {
      return kElements[static_cast<int>(opcode) - static_cast<int>(first)];
    };
    const auto member = [&] { return pool_.member_ref(instruction.operand).name; };
    if (is_between(opcode, Iaload, Saload)) return fmt::format("Cannot load from {} array", element(Iaload));
    if (is_between(opcode, Iastore, Sastore)) return fmt::format("Cannot store to {} array", element(Iastore));
    switch (opcode) {
      case Arraylength: return "Cannot read the array length";
      case Athrow: return "Cannot throw exception";
      case Monitorenter: return "Cannot enter synchronized block";
      case Monitorexit: return "Cannot exit synchronized block";
      case Getfield: return fmt::format("Cannot read field \"{}\"", member());
      case Putfield: return fmt::format("Cannot assign field \"{}\"", member());
      case Invokevirtual:
      case Invokespecial:
      case Invokeinterface:
        return member() == "<init>" ? "" : fmt::format("Cannot invoke \"{}\"", describe_call(instruction));
      default: return "";
    }
  }

  std::string describe_local(uint32_t bci, int32_t slot) const {
    for (const auto& [range, name] : code_.local_variables) {
      if (range.slot == slot && bci >= range.start_pc && bci <= range.start_pc + range.length)
        return std::string(pool_.utf8(name));
    }
    const bool is_unchanged = slot < kTrackedLocals && (origins_[bci]->written_locals >> slot & 1) == 0;
    return !method_.is_static() && slot == 0 && is_unchanged ? "this" : fmt::format("<local{}>", slot);
  }

  std::string describe_value(int32_t bci, int detail) const {
    if (bci == kUnknown || detail == 0) return "";
    const Instruction instruction = decode(bci);
    const auto inner = [&](int position, int inner_detail) {
      return describe_value(operand_source(bci, position), inner_detail);
    };
    const auto or_dots = [](const std::string& text) { return text.empty() ? "..." : text; };
    if (is_call(instruction)) return describe_call(instruction);
    switch (instruction.opcode) {
      case AconstNull: return "null";
      case Sipush: return std::to_string(instruction.operand);
      case Iload:
      case Aload: return describe_local(bci, instruction.operand);
      case Iaload:
      case Aaload: return fmt::format("{}[{}]", or_dots(inner(0, detail - 1)), or_dots(inner(1, detail)));
      case Getstatic: {
        const classfile::MemberRef ref = pool_.member_ref(instruction.operand);
        return fmt::format("{}.{}", short_class_name(ref.class_name), ref.name);
      }
      case Getfield: {
        const std::string owner = inner(0, detail - 1);
        return fmt::format("{}{}{}", owner, owner.empty() ? "" : ".", pool_.member_ref(instruction.operand).name);
      }
      default: return "";
    }
  }

  const Method& method_;
  const classfile::Code& code_;
  const classfile::ConstantPool& pool_;
  std::vector<std::optional<Origins>> origins_;
  std::vector<uint32_t> pending_;
};

}  // namespace

std::string null_pointer_message(const Method& method, uint32_t bci) {
  return method.code() ? Explainer(method).explain(bci) : "";
}

}  // namespace landspout::jvm
