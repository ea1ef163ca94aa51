#include "classfile/verifier.h"

#include <algorithm>
#include <deque>

#include "classfile/stack_flow.h"
#include "classfile/type_state.h"

namespace landspout::classfile {
namespace {

using enum Opcode;
using Type = VerificationType;

constexpr uint16_t kFirstVersionWithStackMaps = 51;

const Type kObject = Type::of_class("java/lang/Object");
const Type kThrowable = Type::of_class("java/lang/Throwable");

class MethodVerifier {
 public:
  MethodVerifier(const ClassFile& file, const Method& method, ClassHierarchy& hierarchy, Budget& budget)
      : file_(file),
        method_(method),
        code_(*method.code),
        hierarchy_(hierarchy),
        budget_(budget),
        state_(hierarchy, budget, code_, entry_frame(file, method)) {}

  uint32_t bci() const { return bci_; }

  void run() {
    frames_ = read_stack_map(file_, method_, budget_);
    check_boundaries();
    bool is_reached = true;
    while (bci_ < code_.bytecode.size()) {
      if (const auto declared = frames_.find(bci_); declared != frames_.end()) {
        if (is_reached) state_.expect_flow_into(declared->second, state_.frame().stack);
        state_.frame() = declared->second;
      } else {
        expect(is_reached, "Expected a stack map frame");
      }
      const Instruction instruction = decode_instruction(code_.bytecode, bci_);
      check_handlers();
      apply(instruction);
      for (const uint32_t target : jump_targets(code_.bytecode, bci_, instruction)) {
        state_.expect_flow_into(frame_at(target), state_.frame().stack);
      }
      is_reached = falls_through(instruction.opcode);
      bci_ += instruction.length;
    }
    expect(!is_reached, "Control falls off the end of the code");
  }

 private:
  const ConstantPool& pool() const { return file_.pool; }
  Type own_type() const { return Type::of_class(file_.name); }

  Type class_at(size_t index) const {
    const std::string_view name = pool().class_name(index);
    expect(!name.empty() && (name[0] != '[' || is_field_descriptor(name)), "Illegal class name");
    return Type::of_class(name);
  }

  Type caught_type(const ExceptionHandler& handler) const {
    return handler.catch_type == 0 ? kThrowable : class_at(handler.catch_type);
  }

  const TypeFrame& frame_at(uint32_t target) const {
    const auto found = frames_.find(target);
    expect(found != frames_.end(), "Expected a stack map frame at the target");
    return found->second;
  }

  void check_boundaries() {
    is_start_.resize(code_.bytecode.size() + 1);
    for (uint32_t at = 0; at < code_.bytecode.size(); at += instruction_length(code_.bytecode, at))
      is_start_[at] = true;
    is_start_.back() = true;
    for (const auto& entry : frames_) expect(is_start_[entry.first], "A stack map frame lies inside an instruction");
    for (const ExceptionHandler& handler : code_.handlers) {
      expect(is_start_[handler.start_pc] && is_start_[handler.end_pc], "A handler's range cuts an instruction");
      state_.expect_assignable(caught_type(handler), kThrowable);
    }
  }

  void check_handlers() {
    budget_.spend(code_.handlers.size());
    for (const ExceptionHandler& handler : code_.handlers) {
      if (bci_ >= handler.start_pc && bci_ < handler.end_pc)
        state_.expect_flow_into(frame_at(handler.handler_pc), {caught_type(handler)});
    }
  }

  void apply(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (is_between(opcode, Iload, Aload) || is_between(opcode, Istore, Astore)) return access_local(instruction);
    if (is_between(opcode, Iaload, Saload) || is_between(opcode, Iastore, Sastore)) return access_array(opcode);
    if (is_between(opcode, Pop, Swap))
      return state_.shuffle(stack_effect(pool(), instruction).pops, shuffle_pattern(opcode));
    if (is_between(opcode, Getstatic, Putfield)) return access_field(instruction);
    if (is_between(opcode, Invokevirtual, Invokedynamic)) return invoke(instruction);
    if (is_between(opcode, New, Anewarray) || opcode == Multianewarray) return create(instruction);
    if (is_return(opcode)) return leave(opcode);
    switch (opcode) {
      case AconstNull: return state_.push({Type::Null});
      case Ldc: return load_constant(instruction.operand);
      case Iinc: return state_.expect_assignable(state_.local(instruction.operand), {Type::Int});
      case Jsr:
      case Ret: return expect(false, "Subroutines are not allowed");
      case Athrow: state_.pop(kThrowable); return;
      case Arraylength: pop_array(); return state_.push({Type::Int});
      case Checkcast:
      case Instanceof: {
        const Type target = class_at(instruction.operand);
        state_.pop(kObject);
        return state_.push(opcode == Checkcast ? target : Type{Type::Int});
      }
      default: return apply_signature(fixed_signature(opcode));
    }
  }

  /// `letter` is one of fixed_signature().
  Type pop_letter(std::string_view letter) {
    return letter == "L" ? state_.pop_any_reference() : state_.pop(Type::of_descriptor(letter));
  }

  void apply_signature(std::string_view signature) {
    const size_t colon = signature.find(':');
    for (size_t i = colon; i > 0; --i) pop_letter(signature.substr(i - 1, 1));
    if (colon + 1 < signature.size()) state_.push(Type::of_descriptor(signature.substr(colon + 1)));
  }

  void access_local(const Instruction& instruction) {
    const std::string_view signature = fixed_signature(instruction.opcode);
    if (instruction.opcode >= Istore) return state_.set_local(instruction.operand, pop_letter(signature.substr(0, 1)));
    const Type value = state_.local(instruction.operand);
    expect(instruction.opcode == Aload ? value.is_any_reference() : value == Type::of_descriptor(signature.substr(1)),
           "Bad local variable type");
    state_.push(value);
  }

  Type pop_array() {
    const Type array = state_.pop(kObject);
    expect(array.kind == Type::Null || array.is_array(), "Expected an array");
    return array;
  }

  void access_array(Opcode opcode) {
    const bool is_store = opcode >= Iastore;
    const std::string_view letter =
        std::string_view("IJFDLBCS")
            .substr(static_cast<int>(opcode) - static_cast<int>(is_store ? Iastore : Iaload), 1);
    const Type element = letter == "L" ? kObject : Type::of_descriptor(letter);
    if (is_store) state_.pop(element);
    state_.pop({Type::Int});
    const Type array = pop_array();
    if (array.kind == Type::Null) {
      if (!is_store) state_.push(letter == "L" ? array : element);
      return;
    }
    const std::string_view component = array.name.substr(1);
    expect(static_cast<char>(basic_type(component)) == letter[0] || (component == "Z" && letter == "B"),
           "Wrong type of array");
    if (!is_store) state_.push(Type::of_descriptor(component));
  }

  Type constant_type(size_t index) const {
    switch (pool().tag(index)) {
      case Tag::Integer: return {Type::Int};
      case Tag::Float: return {Type::Float};
      case Tag::Long: return {Type::Long};
      case Tag::Double: return {Type::Double};
      case Tag::String: return Type::of_class("java/lang/String");
      case Tag::Class: return Type::of_class("java/lang/Class");
      case Tag::MethodType: return Type::of_class("java/lang/invoke/MethodType");
      case Tag::MethodHandle: return Type::of_class("java/lang/invoke/MethodHandle");
      case Tag::Dynamic: return Type::of_descriptor(pool().dynamic_ref(index).descriptor);
      default: throw VerifyError("Invalid type in ldc");
    }
  }

  void load_constant(size_t index) {
    const Type type = constant_type(index);
    expect(type.is_wide() == (static_cast<Opcode>(code_.bytecode[bci_]) == Ldc2W), "Wrong width of ldc");
    state_.push(type);
  }

  void pop_receiver(const MemberRef& member) {
    const Type receiver = state_.pop(class_at(member.class_index));
    const bool is_array_clone = receiver.is_array() && member.name == "clone";
    if (!is_array_clone && receiver != own_type() && hierarchy_.is_protected_elsewhere(member))
      state_.expect_assignable(receiver, own_type());
  }

  void access_field(const Instruction& instruction) {
    expect(pool().tag(instruction.operand) == Tag::Fieldref, "Expected a field reference");
    const MemberRef field = pool().member_ref(instruction.operand);
    const Type type = Type::of_descriptor(field.descriptor);
    const Opcode opcode = instruction.opcode;
    if (opcode == Putstatic || opcode == Putfield) state_.pop(type);
    // A constructor may set its own class's fields before it calls the superclass's.
    const std::vector<Type>& stack = state_.frame().stack;
    if (opcode == Putfield && !stack.empty() && stack.back().kind == Type::UninitializedThis &&
        field.class_name == file_.name && file_.find_field(field.name)) {
      state_.pop_any_reference();
    } else if (opcode >= Getfield) {
      pop_receiver(field);
    }
    if (opcode == Getstatic || opcode == Getfield) state_.push(type);
  }

  MemberRef called_method(const Instruction& instruction) const {
    const Tag tag = pool().tag(instruction.operand);
    if (instruction.opcode == Invokedynamic) {
      expect(tag == Tag::InvokeDynamic, "Expected a dynamic call site");
      const DynamicRef ref = pool().dynamic_ref(instruction.operand);
      return {0, {}, ref.name, ref.descriptor};
    }
    expect((tag == Tag::Methodref && instruction.opcode != Invokeinterface) ||
               (tag == Tag::InterfaceMethodref && instruction.opcode != Invokevirtual),
           "Wrong kind of method reference");
    return pool().member_ref(instruction.operand);
  }

  void invoke(const Instruction& instruction) {
    const MemberRef method = called_method(instruction);
    const MethodDescriptor type = parse_method_descriptor(method.descriptor);
    const bool is_constructor = method.name == "<init>" && instruction.opcode == Invokespecial && type.result == "V";
    expect(is_constructor || !method.name.starts_with('<'), "Illegal call of an initializer");
    expect(instruction.opcode != Invokeinterface || instruction.extra == type.parameter_slots() + 1,
           "Wrong count in invokeinterface");
    std::for_each(type.parameters.rbegin(), type.parameters.rend(),
                  [&](std::string_view parameter) { state_.pop(Type::of_descriptor(parameter)); });
    if (is_constructor) {
      construct(method);
    } else if (instruction.opcode == Invokespecial) {
      state_.expect_assignable(own_type(), class_at(method.class_index));
      state_.pop(own_type());
    } else if (instruction.opcode == Invokevirtual || instruction.opcode == Invokeinterface) {
      pop_receiver(method);
    }
    if (type.result != "V") state_.push(Type::of_descriptor(type.result));
  }

  void construct(const MemberRef& constructor) {
    const Type object = state_.pop_any_reference();
    if (object.kind == Type::UninitializedThis) {
      expect(constructor.class_name == file_.name || constructor.class_name == file_.super_name,
             "Call of the wrong constructor");
      state_.frame().is_this_uninitialized = false;
      return state_.replace(object, own_type());
    }
    expect(object.kind == Type::Uninitialized, "Call of a constructor on an initialized object");
    const Instruction creation = decode_instruction(code_.bytecode, object.new_bci);
    expect(is_start_[object.new_bci] && creation.opcode == New &&
               class_at(creation.operand).name == constructor.class_name,
           "Call of the wrong constructor");
    expect(!hierarchy_.is_protected_elsewhere(constructor), "Call of a protected constructor");
    state_.replace(object, class_at(creation.operand));
  }

  Type array_of(const std::string& component_descriptor) {
    return Type::of_class(array_names_.emplace_back('[' + component_descriptor));
  }

  Type created_type(const Instruction& instruction) {
    if (instruction.opcode == Newarray) return array_of({static_cast<char>(newarray_type(instruction.operand))});
    const Type named = class_at(instruction.operand);
    if (instruction.opcode == Anewarray) return array_of(descriptor_of(named.name));
    if (instruction.opcode == Multianewarray) {
      expect(instruction.extra > 0 && static_cast<size_t>(instruction.extra) <= named.name.find_first_not_of('['),
             "Illegal number of dimensions");
      return named;
    }
    expect(!named.is_array(), "Illegal new instruction");
    const Type fresh{Type::Uninitialized, {}, bci_};
    state_.replace(fresh, {Type::Top});  // What an earlier pass through a loop left unconstructed.
    return fresh;
  }

  void create(const Instruction& instruction) {
    for (int lengths = stack_effect(pool(), instruction).pops; lengths > 0; --lengths) state_.pop({Type::Int});
    state_.push(created_type(instruction));
  }

  void leave(Opcode opcode) {
    const std::string_view result = parse_method_descriptor(method_.descriptor).result;
    expect((opcode == Return) == (result == "V"), "Wrong return instruction");
    expect(!state_.frame().is_this_uninitialized, "A constructor must call super() or this()");
    if (opcode != Return)
      state_.expect_assignable(pop_letter(fixed_signature(opcode).substr(0, 1)), Type::of_descriptor(result));
  }

  const ClassFile& file_;
  const Method& method_;
  const Code& code_;
  ClassHierarchy& hierarchy_;
  Budget& budget_;
  TypeState state_;
  std::map<uint32_t, TypeFrame> frames_;
  std::vector<bool> is_start_;
  std::deque<std::string> array_names_;
  uint32_t bci_ = 0;
};

}  // namespace

void verify_class(const ClassFile& file, ClassHierarchy& hierarchy) {
  if (file.major_version < kFirstVersionWithStackMaps) return;
  Budget budget;
  for (const Method& method : file.methods) {
    if (!method.code) continue;
    MethodVerifier verifier(file, method, hierarchy, budget);
    try {
      verifier.run();
    } catch (const FormatError& error) {
      throw VerifyError(std::string(error.what()) + " at bytecode " + std::to_string(verifier.bci()) + " of " +
                        dotted_name(file.name) + '.' + method.name + method.descriptor);
    }
  }
}

}  // namespace landspout::classfile
