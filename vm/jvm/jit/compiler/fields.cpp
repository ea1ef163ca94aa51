// Constants, fields and array elements. What can never change is read now.
#include <algorithm>
#include <array>

#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/jit/compiler/translator.h"

namespace landspout::jvm::jit {
namespace {

using classfile::Opcode;

/// Reflection cannot reach into these, and method handles and segments are fast only if their fields fold.
constexpr std::array<std::string_view, 7> kTrustedPrefixes = {
    "java/lang/invoke/", "sun/invoke/",        "jdk/internal/foreign/",         "jdk/internal/reflect/",
    "java/lang/Class",   "java/nio/ByteOrder", "java/util/ImmutableCollections"};

bool is_call_site_target(const Field& field) {
  return field.name == "target" && field.owner->name == "java/lang/invoke/CallSite";
}

/// The JDK changes these final fields behind the language's back.
bool is_changed_anyway(const Field& field) {
  return (field.owner->name == "java/lang/System" &&
          (field.name == "in" || field.name == "out" || field.name == "err")) ||
         is_call_site_target(field);
}

bool is_in_trusted_class(const Field& field) {
  return std::ranges::any_of(kTrustedPrefixes,
                             [&](std::string_view prefix) { return field.owner->name.starts_with(prefix); });
}

}  // namespace

void Translator::load_constant(const Step& step) {
  if (step.opcode == Opcode::AconstNull) return walker_.replace(0, graph_.pointer(nullptr));
  const Class& owner = *method().owner;
  auto* object = resolved_or_null<Object>(owner, step.operand);
  if (!object) return leave_unresolved();
  const classfile::Tag tag = owner.file.pool.tag(step.operand);
  if (tag == classfile::Tag::Class) object = resolved_or_null<Class>(owner, step.operand)->mirror;
  if (tag != classfile::Tag::Dynamic) return walker_.replace(0, graph_.constant(object));
  Object* boxed = elements<Object*>(object)[0];
  const BasicType type = classfile::basic_type(owner.file.pool.dynamic_ref(step.operand).descriptor);
  if (type == BasicType::Reference) return walker_.replace(0, graph_.constant(boxed));
  walker_.replace(0, graph_.constant(type, load_value(type, boxed, field_named(*boxed->klass, "value").offset)));
}

void Translator::access_field(const Step& step) {
  const auto* field = resolved_or_null<Field>(*method().owner, step.operand);
  const bool is_static = step.opcode <= Opcode::Putstatic;
  const bool is_write = step.opcode == Opcode::Putstatic || step.opcode == Opcode::Putfield;
  if (!field || (is_static && !field->owner->is_initialized())) return leave_unresolved();
  if (field->is_static() != is_static || (is_write && field->is(classfile::kFinal) && field->owner != method().owner)) {
    return leave_for_interpreter(kNoGuess);
  }
  const Item holder = is_static ? Item::of(graph_.pointer(field->owner->mirror)) : walker_.peek(is_write ? 1 : 0);
  if (!check_not_null(holder)) return;
  const size_t operand_count = (is_static ? 0 : 1) + (is_write ? 1 : 0);
  if (!is_write) return walker_.replace(operand_count, read_field(holder, *field));
  write_field(holder, *field, walker_.peek());
  walker_.replace(operand_count);
}

Item Translator::read_field(const Item& holder, const Field& field) {
  if (holder.is(Item::Kind::Virtual)) {
    const std::vector<const Field*>& fields = class_of_virtual(holder).fields;
    return walker_.state.object(holder).fields.at(std::ranges::find(fields, &field) - fields.begin());
  }
  Value* object = value_of(holder);
  if (Value* folded = fold_field(pointer_in<Object>(object), field)) return Item::of(folded);
  Value* value = graph_.load(graph_.place_of(object, field));
  graph_.note_type(value, field.descriptor);
  return Item::of(is_call_site_target(field) ? guess_target(pointer_in<Object>(object), field, value) : value);
}

/// Dynamic languages set a site's target a few times, and then leave it. Only a constant handle can be inlined.
Value* Translator::guess_target(Object* call_site, const Field& field, Value* loaded) {
  constexpr uint32_t kVersionsForOne = 2;
  constexpr uint32_t kVersionsForAll = 4;
  if (!call_site || !runtime_.is_subtype(*call_site->klass, *field.owner)) return loaded;
  const Guess guess = guess_from(reinterpret_cast<uint64_t>(call_site), 0);
  if (context_.code.version >= (runtime_.was_wrong(guess) ? kVersionsForOne : kVersionsForAll)) return loaded;
  Value* present = graph_.constant(atomic_load(field_at<Object*>(call_site, field.offset)));
  guard(builder_.eq(loaded, present), ir::Reason::Cast, guess);
  return present;
}

void Translator::write_field(const Item& holder, const Field& field, const Item& value) {
  if (!holder.is(Item::Kind::Virtual)) return graph_.store(graph_.place_of(value_of(holder), field), value_of(value));
  const std::vector<const Field*>& fields = class_of_virtual(holder).fields;
  const Item stored = narrowed(value, field.type);
  walker_.state.edit(holder).fields.at(std::ranges::find(fields, &field) - fields.begin()) = stored;
}

/// What a part of a virtual object holds after a store. A Choice escapes, or a loop could chain objects without end.
Item Translator::narrowed(const Item& value, BasicType type) {
  return value.is(Item::Kind::Virtual) ? value : Item::of(builder_.narrow(value_of(value), element_for(type)));
}

Value* Translator::fold_field(Object* holder, const Field& field) {
  if (!holder || is_changed_anyway(field)) return nullptr;
  if (!field.is_static() && !runtime_.is_subtype(*holder->klass, *field.owner)) return nullptr;
  const Slot contents = load_value(field.type, holder, field.offset);
  const bool is_final = runtime_.is_trusted_final(field) || (field.is(classfile::kFinal) && is_in_trusted_class(field));
  if (!is_final && !(field.is_stable && contents != 0)) return nullptr;
  if (field.is_stable && field.descriptor[0] == '[') stable_arrays_.insert(from_slot<Object*>(contents));
  return graph_.constant(field.type, contents);
}

Value* Translator::fold_element(Value* array, Value* index) {
  auto* known = pointer_in<Object>(array);
  if (!known || !index->is_constant() || !stable_arrays_.contains(known)) return nullptr;
  const Class& component = *known->klass->component;
  const Slot contents = load_value(component.type, known, kArrayDataOffset + index->bits * known->klass->element_size);
  if (contents == 0) return nullptr;
  if (component.is_array()) stable_arrays_.insert(from_slot<Object*>(contents));
  return graph_.constant(component.type, contents);
}

void Translator::access_array(const Step& step) {
  const bool is_store = classfile::is_between(step.opcode, Opcode::Iastore, Opcode::Sastore);
  const size_t depth = step.opcode == Opcode::Arraylength ? 0 : is_store ? 2 : 1;
  const Item array = walker_.peek(depth);
  if (!check_not_null(array)) return;
  const bool is_virtual = array.is(Item::Kind::Virtual);
  Value* length = is_virtual ? builder_.i32(static_cast<int32_t>(walker_.state.object(array).fields.size()))
                             : graph_.length_of(value_of(array));
  if (depth == 0) return walker_.replace(1, length);

  Value* index = walker_.peek(depth - 1).value;
  const BasicType type = element_type_of(step.opcode);
  if (!guard(builder_.op(Op::ULt, {index, length}), ir::Reason::Bounds)) return;
  if (step.opcode == Opcode::Aastore && !check_array_store(array, walker_.peek())) return;
  if (is_virtual && index->is_constant()) return access_virtual_array(is_store, type);
  const Place place = graph_.element_at(value_of(array), index, type);
  if (is_store) {
    graph_.store(place, value_of(walker_.peek()));
    return walker_.replace(3);
  }
  Value* folded = fold_element(place.base, index);
  walker_.replace(2, folded ? folded : graph_.load(place));
}

void Translator::access_virtual_array(bool is_store, BasicType type) {
  if (!is_store) return walker_.replace(2, walker_.state.object(walker_.peek(1)).fields[walker_.peek().value->bits]);
  const Item stored = narrowed(walker_.peek(), type);
  walker_.state.edit(walker_.peek(2)).fields[walker_.peek(1).value->bits] = stored;
  walker_.replace(3);
}

bool Translator::check_array_store(const Item& array, const Item& element) {
  Value* is_absent = is_null(element);
  const Class* known = exact_class(array);
  if (is_absent->is_constant(1) || (known && known->component->name == "java/lang/Object")) return true;
  Value* component = graph_.component_of(class_of(array));
  return guard(graph_.is_subtype(builder_.select(is_absent, component, class_of(element)), component),
               ir::Reason::Cast);
}

}  // namespace landspout::jvm::jit
