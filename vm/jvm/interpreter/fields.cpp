// Steps that read and write fields. Once linked, Step::value is an instance field's offset or a static one's address.
#include <fmt/core.h>

#include "vm/jvm/classes/initialize.h"
#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/interpreter/handlers.h"

namespace landspout::jvm {
namespace {

using enum classfile::Opcode;

template <typename T, bool kIsStatic>
HANDLER(get_field) {
  Object* object = kIsStatic ? nullptr : object_in(slots[step->a]);
  if (!kIsStatic && !object) RUN(throw_null_pointer);
  slots[step->result] = to_slot(atomic_load(field_at<T>(object, step->value)));
  NEXT();
}

template <typename T, bool kIsStatic, bool kIsVolatile>
HANDLER(put_field) {
  Object* object = kIsStatic ? nullptr : object_in(slots[step->a]);
  if (!kIsStatic && !object) RUN(throw_null_pointer);
  atomic_store(field_at<T>(object, step->value), from_slot<T>(slots[kIsStatic ? step->a : step->b]), kIsVolatile);
  NEXT();
}

template <bool kIsStatic>
Handler handler_for(const Field& field, bool is_write) {
  return with_storage_type(field.type, [&]<typename T>(T) -> Handler {
    if (!is_write) return get_field<T, kIsStatic>;
    return field.is(classfile::kVolatile) ? put_field<T, kIsStatic, true> : put_field<T, kIsStatic, false>;
  });
}

void check_use(const Field& field, const Class& from, bool as_static, bool is_write) {
  if (field.is_static() != as_static) {
    raise("java/lang/IncompatibleClassChangeError",
          fmt::format("Expected {}static field {}.{}", as_static ? "" : "non-", field.owner->java_name(), field.name));
  }
  if (is_write && field.is(classfile::kFinal) && field.owner != &from) {
    raise("java/lang/IllegalAccessError",
          fmt::format("Update to final field {}.{} attempted from a different class ({})", field.owner->java_name(),
                      field.name, from.java_name()));
  }
}

Handler link(Step* step, Slot* slots) {
  const classfile::Instruction instruction = instruction_of(step, slots);
  const bool is_write = instruction.opcode == Putstatic || instruction.opcode == Putfield;
  const Field& field = resolve_field(current_class(slots), instruction.operand);
  check_use(field, current_class(slots), instruction.opcode <= Putstatic, is_write);
  step->value = field.offset + (field.is_static() ? to_slot(initialize(*field.owner).mirror) : 0);
  const Handler handler = field.is_static() ? handler_for<true>(field, is_write) : handler_for<false>(field, is_write);
  if (!field.is_static() || field.owner->is_initialized()) rewrite(step, handler);
  return handler;
}

}  // namespace

HANDLER(link_and_access_field) {
  Handler next = unwind;
  attempt(step, slots, [&] { next = link(step, slots); });
  RUN(next);
}

}  // namespace landspout::jvm
