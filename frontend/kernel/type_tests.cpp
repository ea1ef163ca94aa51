#include "frontend/kernel/type_tests.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/kernel/boxes.h"
#include "frontend/kernel/copies.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/fields.h"
#include "frontend/kernel/lambdas.h"
#include "frontend/kernel/strings.h"

namespace landspout::frontend {
namespace {

constexpr std::string_view kEnum = "java/lang/Enum";

ir::Value* identity_of(Context& context, const Slot& object) {
  const Binding binding{Binding::Kind::Identity, context.referent(object).path};
  if (object.value == nullptr) return context.paths.scalar(binding);
  return context.builder.load(context.paths.buffer(binding), object.value);
}

/// Whether the running method tests for one object only to spare itself a comparison of contents.
bool is_taking_shortcut(Context& context) {
  const std::string_view owner = context.walker.frame().method.owner->name;
  return owner == kString || owner == "java/util/Objects" || owner == "java/util/HashMap";
}

ir::Value* is_same_string(Context& context, const Slot& a, const Slot& b) {
  const auto is_literal = [&](const Slot& string) {
    return string.is(Slot::Kind::Virtual) && context.texts[context.object(string).tag].is_literal;
  };
  if (is_literal(a) && is_literal(b))
    return context.builder.boolean(constant_text(context, a) == constant_text(context, b));
  if (!is_taking_shortcut(context))
    context.refuse("string", "a string that a task makes or spells out cannot be compared with ==", "use equals");
  return context.builder.boolean(false);
}

bool is_clone(const Context& context, const Slot& slot) {
  return slot.is(Slot::Kind::Opaque) && context.referent(slot).is_clone;
}

ir::Value* is_same(Context& context, const Slot& a, const Slot& b) {
  ir::Builder& builder = context.builder;
  if (a.is(Slot::Kind::Null) || b.is(Slot::Kind::Null)) return builder.boolean(a.kind == b.kind);
  if (context.is(a, Referent::Kind::Unknown) || context.is(b, Referent::Kind::Unknown))
    return is_null(context, Slot::opaque(0));
  const Class& type = context.class_of(a);
  if (&type != &context.class_of(b)) return builder.boolean(false);
  if (is_clone(context, a) || is_clone(context, b))
    context.refuse("identity", "it compares a clone of an array of objects with ==", "compare the elements");
  if (context.is(a, Referent::Kind::Host) && context.is(b, Referent::Kind::Host)) {
    const auto known = context.paths.is_always_same(context.referent(a).path, context.referent(b).path);
    return known ? builder.boolean(*known) : builder.eq(identity_of(context, a), identity_of(context, b));
  }
  if (context.is(a, Referent::Kind::Class) != context.is(b, Referent::Kind::Class))
    context.refuse("reflection", "it compares a class with a Class object of the host",
                   "use instanceof, or Name.class");
  rely_on_identity(context, a);
  rely_on_identity(context, b);
  if (a.kind == b.kind && a.id == b.id)
    return a.value != nullptr ? builder.eq(a.value, b.value) : builder.boolean(true);
  if (is_box(type)) return is_same_box(context, a, b, is_taking_shortcut(context));
  return type.name == kString ? is_same_string(context, a, b) : builder.boolean(false);
}

bool is_instance(Context& context, const Slot& object, const Class& type) {
  return is_subtype(context.class_of(object), type) || has_marker(context, object, type);
}

/// Whether the object is the constant of this name in its own enum.
ir::Value* is_constant(Context& context, const Slot& object, std::string_view name) {
  const DeclaredField& ordinal = context.classes.field(context.find(kEnum), "ordinal");
  const ObjectRef constant = context.host.read_reference({}, context.classes.field(context.class_of(object), name));
  return context.builder.eq(read_field(context, object, ordinal).value,
                            context.builder.i32(context.host.read_scalar(constant, ordinal)));
}

/// A label is a type, a number or character, or an enum's constant by its name or description.
ir::Value* matches(Context& context, const Slot& object, uint16_t label) {
  ir::Builder& builder = context.builder;
  const classfile::ConstantPool& pool = context.walker.pool();
  const classfile::Tag tag = pool.tag(label);
  if (tag == classfile::Tag::Class)
    return builder.boolean(is_instance(context, object, context.find(pool.class_name(label))));
  const Class& type = context.class_of(object);
  if (tag == classfile::Tag::Integer && is_box(type)) {
    ir::Value* value = read_field(context, object, "value").value;
    if (value->type == ir::Type::I32) return builder.eq(value, builder.i32(pool.int_value(label)));
  }
  if (tag == classfile::Tag::Dynamic) {
    // EnumDesc.of(ClassDesc.of(class), name)
    const auto arguments_of = [&](uint16_t constant) {
      return context.walker.frame()
          .method.file->bootstrap_methods.at(pool.dynamic_ref(constant).bootstrap_index)
          .arguments;
    };
    if (pool.dynamic_ref(label).descriptor == "Ljava/lang/Enum$EnumDesc;") {
      std::string owner(pool.string_value(arguments_of(arguments_of(label).at(1)).at(1)));
      std::ranges::replace(owner, '.', '/');
      return extends(type, owner) ? is_constant(context, object, pool.string_value(arguments_of(label).at(2)))
                                  : builder.boolean(false);
    }
  }
  if (tag != classfile::Tag::String || !extends(type, kEnum))
    context.refuse("invokedynamic", "this switch mixes patterns and constants", "test the constants with if");
  return is_constant(context, object, pool.string_value(label));
}

void check_cast(Context& context, const Class& target) {
  Walker& walker = context.walker;
  const Slot reference = walker.peek();
  for (int i = 0; const Slot& option : reference.alternatives()) {
    ir::Value* is_other = reference.is(Slot::Kind::Choice)
                              ? context.builder.op(ir::Op::Ne, {reference.value, context.builder.i32(i++)})
                              : context.builder.boolean(false);
    if (option.is(Slot::Kind::Null) || is_instance(context, option, target)) continue;
    const std::string message =
        fmt::format("class {} cannot be cast to class {}", classfile::dotted_name(context.class_of(option).name),
                    classfile::dotted_name(target.name));
    if (!raise(context, {is_other, ir::Reason::Cast, "java/lang/ClassCastException", message})) return;
  }
  // What follows must not meet the alternatives that have just been ruled out. Null has every type.
  std::vector<Slot> options(reference.alternatives().begin(), reference.alternatives().end());
  for (Slot& option : options) {
    if (!option.is(Slot::Kind::Null) && !is_instance(context, option, target)) option = Slot::null();
  }
  walker.peek() = Slot::choice(reference.value, std::move(options));
}

}  // namespace

void test_type(Context& context, const Step& step) {
  Walker& walker = context.walker;
  const Class& target = context.find(walker.pool().class_name(step.operand));
  if (step.opcode == classfile::Opcode::Checkcast) return check_cast(context, target);
  walker.replace(1, walker.select(walker.peek(), [&](const Slot& option) {
    return context.builder.boolean(!option.is(Slot::Kind::Null) && is_instance(context, option, target));
  }));
}

void switch_on_type(Context& context, const classfile::BootstrapMethod& bootstrap) {
  Walker& walker = context.walker;
  ir::Builder& builder = context.builder;
  const auto first_match = [&](const Slot& option) {
    if (option.is(Slot::Kind::Null)) return builder.i32(-1);
    ir::Value* result = builder.i32(std::ssize(bootstrap.arguments));
    for (size_t i = bootstrap.arguments.size(); i-- > 0;) {
      ir::Value* is_due = builder.le(walker.peek().value, builder.i32(i));
      result = builder.select(builder.both(matches(context, option, bootstrap.arguments[i]), is_due), builder.i32(i),
                              result);
    }
    return result;
  };
  const auto is_type = [&](uint16_t label) { return walker.pool().tag(label) == classfile::Tag::Class; };
  if (std::ranges::all_of(bootstrap.arguments, is_type))
    return walker.replace(2, walker.select(walker.peek(1), first_match));
  // A constant is compared with a field, which may be read only from the alternative that is there.
  walker.split(1, [&] { walker.replace(2, first_match(walker.peek(1))); });
}

ir::Value* is_null(Context& context, const Slot& reference) {
  if (context.is(reference, Referent::Kind::Unknown)) return context.unknown(ir::Type::Bool).value;
  return context.builder.boolean(reference.is(Slot::Kind::Null));
}

void compare_references(Context& context) {
  Walker& walker = context.walker;
  split_arguments(walker, 2, [&] { walker.replace(0, is_same(context, walker.peek(1), walker.peek())); });
}

void require_private_monitor(Context& context, const Slot& monitor) {
  if (monitor.is(Slot::Kind::Virtual)) return;
  context.refuse("synchronized", "a kernel cannot wait for a lock",
                 "use an AtomicInteger, KernelContext.atomicAdd or @Reduce");
}

}  // namespace landspout::frontend
