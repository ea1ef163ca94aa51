#include "frontend/kernel/fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/kernel/arrays.h"
#include "frontend/kernel/copies.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/initialization.h"
#include "frontend/kernel/literals.h"
#include "frontend/kernel/other_compilers.h"
#include "frontend/kernel/work_items.h"

namespace landspout::frontend {
namespace {

using classfile::Opcode;

Slot read_static(Context& context, Field field) {
  if (const Slot* own = static_on_trial(context, field)) return *own;
  if (!require_initialized(context, *field.owner)) return {};
  field.is_final &= context.host.initialization_of(*field.owner) == Initialization::Finished;
  const ir::Type type = type_of(element_of(field.descriptor));
  if (type == ir::Type::Ref) return context.host_object(context.paths.static_field(field), nullptr);
  if (field.is_final) return Slot::of(context.builder.constant(type, context.host.read_scalar({}, field)));
  return Slot::of(context.paths.scalar({Binding::Kind::Scalar, context.paths.static_field(field)}, type));
}

Location locate(Context& context, const Slot& holder, const Field& field) {
  const Referent& referent = context.referent(holder);
  if (referent.kind == Referent::Kind::Buffer) return {referent.buffer, holder.value};
  return locate_storage(context, context.paths.field(referent.path, field), holder.value, element_of(field.descriptor));
}

void require_plain_fields(Context& context, const Slot& holder, const Field& field) {
  if (context.is(holder, Referent::Kind::Class)) context.refuse("reflection", "it looks into a Class object", "");
  const bool is_text = field.owner->name == kString || field.owner->name == "java/lang/AbstractStringBuilder";
  if (is_text && holder.is(Slot::Kind::Virtual)) {
    context.refuse("string", "a string that a task makes can only be an exception's message", "");
  }
}

/// A field in which the JDK keeps what it can work out again. A kernel always does that, and so writes nothing.
bool is_cache(const Field& field) {
  constexpr std::pair<std::string_view, std::string_view> kCaches[] = {{kString, "hash"},
                                                                       {kString, "hashIsZero"},
                                                                       {"java/util/AbstractMap", "keySet"},
                                                                       {"java/util/AbstractMap", "values"},
                                                                       {"java/util/HashMap", "entrySet"},
                                                                       {"java/util/TreeMap", "entrySet"},
                                                                       {"java/util/EnumMap", "entrySet"}};
  return std::ranges::any_of(
      kCaches, [&](const auto& cache) { return field.owner->name == cache.first && field.name == cache.second; });
}

/// The enum of an EnumSet or EnumMap shows in the class of its array of constants, which a sketch knows.
std::optional<Slot> enum_class_in(Context& context, const Slot& holder, const Field& field) {
  const bool is_set = field.owner->name == "java/util/EnumSet" && field.name == "elementType";
  if (!is_set && (field.owner->name != "java/util/EnumMap" || field.name != "keyType")) return std::nullopt;
  const Slot constants = read_field(context, holder, is_set ? "universe" : "keyUniverse");
  if (constants.is(Slot::Kind::Choice) || constants.is(Slot::Kind::Null)) return std::nullopt;
  return context.class_object(*context.class_of(constants).component);
}

}  // namespace

Location locate_storage(Context& context, int path, ir::Value* row, ir::Element element) {
  if (row == nullptr) return {context.paths.buffer({Binding::Kind::Storage, path}, element), context.builder.i32(0)};
  return {context.paths.buffer({Binding::Kind::RowStorage, path}, element),
          context.builder.load(context.paths.buffer({Binding::Kind::RowStarts, path}), row)};
}

Slot read_field(Context& context, const Slot& holder, const DeclaredField& field) {
  if (field.owner->name == kKernelContext) return read_work_item_field(context, field);
  if (is_cache(field)) return context.zero(field.descriptor);
  if (const auto known =
          field.owner->name == kString ? read_literal(context, holder, field) : enum_class_in(context, holder, field))
    return *known;
  require_plain_fields(context, holder, field);
  if (field.owner->name == kNativeArray && field.name != "size") {
    context.refuse("memory-segment", "it uses the array's MemorySegment", "");
  }
  if (holder.is(Slot::Kind::Virtual)) return context.object(holder).fields.at(context.classes.index_of(field));
  if (field.owner->name == kNativeArray) return Slot::of(length_of(context, holder));
  const Referent& referent = context.referent(holder);
  const ir::Type type = type_of(element_of(field.descriptor));
  if (type == ir::Type::Ref) return context.host_object(context.paths.field(referent.path, field), holder.value);
  const ObjectRef constant =
      field.owner->name == "java/lang/Enum" ? context.paths.fixed_object(referent.path) : nullptr;
  if (constant && field.is_final)
    return Slot::of(context.builder.constant(type, context.host.read_scalar(constant, field)));
  if (holder.value == nullptr && !context.lessons.written_fields.contains(field)) {
    return Slot::of(context.paths.scalar({Binding::Kind::Scalar, context.paths.field(referent.path, field)}, type));
  }
  const Location location = locate(context, holder, field);
  ir::Value* value = context.builder.load(location.buffer, location.index);
  value->node->attributes.ordered = field.is_volatile;
  return Slot::of(value);
}

Slot read_field(Context& context, const Slot& holder, std::string_view name) {
  return read_field(context, holder, context.classes.field(context.class_of(holder), name));
}

// Two paths may lead to one object, so no path may read a field as a scalar once any has written it.
Location locate_for_writing(Context& context, const Slot& holder, const Field& field) {
  if (context.is(holder, Referent::Kind::Host) && context.lessons.written_fields.insert(field).second) {
    context.must_restart |= context.paths.reads_as_scalar(field);
  }
  return locate(context, holder, field);
}

void write_field(Context& context, const Slot& holder, const DeclaredField& field, const Slot& value) {
  if (is_cache(field)) return;
  require_plain_fields(context, holder, field);
  if (holder.is(Slot::Kind::Virtual)) {
    fields_to_write(context, holder).at(context.classes.index_of(field)) = value;
  } else if (value.is(Slot::Kind::Value)) {
    const Location location = locate_for_writing(context, holder, field);
    context.builder.store(location.buffer, location.index, value.value)->attributes.ordered = field.is_volatile;
  } else {
    context.refuse("reference-store",
                   fmt::format("assigning to {} would change which objects the host's data refers to",
                               short_name(context.class_of(holder), field.name)),
                   "copy the values into the object or array that the field already holds");
  }
}

void write_field(Context& context, const Slot& holder, std::string_view name, const Slot& value) {
  write_field(context, holder, context.classes.field(context.class_of(holder), name), value);
}

void access_field(Context& context, const Step& step) {
  Walker& walker = context.walker;
  const classfile::MemberRef member = walker.pool().member_ref(step.operand);
  const DeclaredField& field = context.classes.field(context.find(member.class_name), member.name);
  if (is_switch_cache(field)) return step.opcode == Opcode::Getstatic ? walker.push(Slot::null()) : walker.replace(1);
  if (step.opcode == Opcode::Getstatic) return walker.replace(0, read_static(context, field));
  if (step.opcode == Opcode::Putstatic) {
    if (Slot* own = static_on_trial(context, field)) {
      *own = walker.pop();
      return;
    }
    context.refuse(
        "static-store",
        fmt::format("no transfer would bring the static field {} back", short_name(*field.owner, field.name)),
        "store the value in an array of one element");
  }
  const size_t depth = step.opcode == Opcode::Getfield ? 0 : 1;
  with_object(context, depth, [&](const Slot& holder) {
    if (depth == 0) return walker.replace(1, read_field(context, holder, field));
    write_field(context, holder, field, walker.peek());
    walker.replace(2);
  });
}

}  // namespace landspout::frontend
