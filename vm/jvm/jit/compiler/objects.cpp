// Makes objects, real or virtual, and asks what they are.
#include <algorithm>

#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/jit/compiler/translator.h"

namespace landspout::jvm::jit {
namespace {

using classfile::Opcode;

constexpr uint64_t kMaxVirtualLength = 16;

}  // namespace

const Translator::WalkerClass& Translator::walker_class(Class& klass) {
  const auto [entry, is_new] = classes_.try_emplace(&klass);
  WalkerClass& type = entry->second;
  if (!is_new) return type;
  type.name = klass.name;
  type.klass = &klass;
  for (const Class* owner = &klass; owner; owner = owner->super) {
    for (const Field& field : owner->fields) {
      if (!field.is_static()) type.fields.push_back(&field);
    }
  }
  return type;
}

const Translator::WalkerClass& Translator::class_of_virtual(const Item& object) const {
  return static_cast<const WalkerClass&>(*walker_.state.object(object).type);
}

Value* Translator::value_of(const Item& item) {
  if (item.is(Item::Kind::Value)) return item.value;
  found_escapes_ = true;
  for (const Item& option : item.alternatives()) {
    if (!option.is(Item::Kind::Virtual)) continue;
    const frontend::VirtualObject& object = walker_.state.object(option);
    if (!context_.escaping.insert(object.site).second) continue;
    for (const Item& field : object.fields) value_of(field);
  }
  return args_;  // Any unknown reference will do, since this translation is thrown away.
}

Class* Translator::exact_class(const Item& reference) const {
  if (reference.is(Item::Kind::Virtual)) return class_of_virtual(reference).klass;
  return reference.is(Item::Kind::Value) ? graph_.exact_class(reference.value) : nullptr;
}

Value* Translator::class_of(const Item& reference) {
  if (reference.is(Item::Kind::Virtual)) return graph_.pointer(exact_class(reference));
  return graph_.class_of(value_of(reference));
}

Value* Translator::is_null(const Item& reference) {
  return reference.is(Item::Kind::Virtual) ? builder_.boolean(false) : graph_.is_null(value_of(reference));
}

bool Translator::check_not_null(const Item& reference) {
  Value* is_absent = is_null(reference);
  if (!guard(builder_.negate(is_absent), ir::Reason::Null)) return false;
  if (!is_absent->is_constant()) graph_.note_not_null(value_of(reference));
  return true;
}

void Translator::compare_references() {
  const Item& a = walker_.peek(1);
  const Item& b = walker_.peek();
  const bool is_decided = (a.is(Item::Kind::Virtual) && !b.is(Item::Kind::Choice)) ||
                          (b.is(Item::Kind::Virtual) && !a.is(Item::Kind::Choice));
  walker_.replace(
      0, is_decided ? builder_.boolean(a.kind == b.kind && a.id == b.id) : builder_.eq(value_of(a), value_of(b)));
}

void Translator::test_type(const Step& step) {
  const Item object = walker_.peek();
  auto* type = resolved_or_null<Class>(*method().owner, step.operand);
  Value* is_absent = is_null(object);
  // The interpreter resolves the class when it first meets an object.
  if (!type && !guard(is_absent, ir::Reason::Cast, guess_about(Topic::Resolved))) return;
  Value* is_instance = type ? graph_.is_subtype(class_of(object), graph_.pointer(type)) : builder_.boolean(false);
  if (step.opcode == Opcode::Instanceof) return walker_.replace(1, is_instance);
  if (!type || (exact_class(object) && runtime_.is_subtype(*exact_class(object), *type))) return;
  if (guard(builder_.either(is_absent, is_instance), ir::Reason::Cast)) graph_.note_type(value_of(object), type);
}

void Translator::allocate(const Step& step) {
  Class* klass = step.opcode == Opcode::Newarray
                     ? runtime_.primitive_array_class(classfile::newarray_type(step.operand))
                     : resolved_or_null<Class>(*method().owner, step.operand);
  if (klass && step.opcode == Opcode::Anewarray) klass = klass->array_class;
  if (!klass || (step.opcode == Opcode::New && !klass->is_initialized())) return leave_unresolved();
  if (step.opcode == Opcode::New) {
    if (klass->file.is(classfile::kAbstract) || klass->is_interface()) return leave_for_interpreter(kNoGuess);
    return walker_.push(new_instance(*klass));
  }
  ir::Values lengths;
  for (size_t depth = step.opcode == Opcode::Multianewarray ? step.extra : 1; depth-- > 0;) {
    lengths.push_back(walker_.peek(depth).value);
    if (!guard(builder_.le(builder_.i32(0), lengths.back()), ir::Reason::Size)) return;
  }
  walker_.replace(lengths.size(),
                  lengths.size() == 1 ? new_array(*klass, lengths[0]) : Item::of(new_multi_array(*klass, lengths)));
}

Item Translator::new_instance(Class& klass) {
  if (!may_be_virtual() || klass.strength != Strength::Strong) return Item::of(new_object(klass, {}));
  const WalkerClass& type = walker_class(klass);
  std::vector<Item> fields;
  for (const Field* field : type.fields) fields.push_back(Item::of(graph_.constant(field->type, 0)));
  return walker_.add_object(type, std::move(fields));
}

Item Translator::new_array(Class& array_class, Value* length) {
  if (!may_be_virtual() || !length->is_constant() || static_cast<uint64_t>(length->bits) > kMaxVirtualLength) {
    return Item::of(new_object(array_class, {length}));
  }
  const Item zero = Item::of(graph_.constant(array_class.component->type, 0));
  return walker_.add_object(walker_class(array_class), std::vector(length->bits, zero));
}

Value* Translator::new_object(Class& klass, const ir::Values& length) {
  ir::Values operands = {graph_.pointer(&klass)};
  operands.insert(operands.end(), length.begin(), length.end());
  operands.push_back(frame_state());
  return builder_.node(Op::New, operands, {Type::Ref})->result();
}

/// Nobody else sees the rows yet, so the interpreter may start afresh if one does not fit.
Value* Translator::new_multi_array(Class& array_class, std::span<Value* const> lengths) {
  Value* array = new_object(array_class, {lengths.front()});
  if (lengths.size() == 1) return array;
  builder_.for_each(builder_.i32(0), lengths.front(), [&](Value* index) {
    graph_.store(graph_.element_at(array, index, BasicType::Reference),
                 new_multi_array(*array_class.component, lengths.subspan(1)));
  });
  return array;
}

}  // namespace landspout::jvm::jit
