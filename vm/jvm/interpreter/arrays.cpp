// Steps that create and access arrays.
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/interpreter/handlers.h"

namespace landspout::jvm {
namespace {

using enum classfile::Opcode;

HANDLER(throw_bad_access) {
  attempt(step, slots, [=] {
    raise_index_out_of_bounds(from_slot<int32_t>(slots[step->b]), non_null(object_in(slots[step->a]))->length);
  });
  RUN(unwind);
}

HANDLER(throw_array_store) {
  attempt(step, slots, [=] { raise_array_store(*object_in(slots[step->c])->klass); });
  RUN(unwind);
}

/// Null if the array is null or the index out of bounds.
template <typename T>
T* element_of(const Step* step, const Slot* slots) {
  Object* array = object_in(slots[step->a]);
  const auto index = from_slot<uint32_t>(slots[step->b]);
  if (!array || index >= static_cast<uint32_t>(array->length)) [[unlikely]]
    return nullptr;
  T* element = elements<T>(array).data() + index;
  __builtin_assume(element != nullptr);
  return element;
}

template <typename T>
HANDLER(load_element) {
  const T* element = element_of<T>(step, slots);
  if (!element) RUN(throw_bad_access);
  slots[step->result] = to_slot(*element);
  NEXT();
}

template <typename T>
HANDLER(store_element) {
  T* element = element_of<T>(step, slots);
  if (!element) RUN(throw_bad_access);
  const T value = from_slot<T>(slots[step->c]);
  if constexpr (std::is_pointer_v<T>) {
    if (value && !is_instance(value, *object_in(slots[step->a])->klass->component)) RUN(throw_array_store);
  }
  *element = value;
  NEXT();
}

HANDLER(array_length) {
  const Object* array = object_in(slots[step->a]);
  if (!array) RUN(throw_null_pointer);
  slots[step->result] = to_slot(array->length);
  NEXT();
}

HANDLER(create_array_slowly) {
  const auto create = [=] {
    slots[step->result] = to_slot(new_array(*static_cast<Class*>(step->pointer), from_slot<int32_t>(slots[step->a])));
  };
  if (!attempt(step, slots, create)) RUN(unwind);
  NEXT();
}

HANDLER(create_array) {
  auto& klass = *static_cast<Class*>(step->pointer);
  const auto length = from_slot<int32_t>(slots[step->a]);
  Object* array = pop_free_list(thread, klass.contents, array_bytes(klass, length));
  if (!array) RUN(create_array_slowly);
  array->klass = &klass;
  array->length = length;
  slots[step->result] = to_slot(array);
  NEXT();
}

HANDLER(link_and_create_array) {
  const auto link = [=] {
    const classfile::Instruction instruction = instruction_of(step, slots);
    step->pointer =
        &array_class_of(instruction.opcode == Newarray ? primitive_class(classfile::newarray_type(instruction.operand))
                                                       : resolve_class(current_class(slots), instruction.operand));
  };
  if (!attempt(step, slots, link)) RUN(unwind);
  rewrite(step, create_array);
  RUN(create_array);
}

HANDLER(create_multi_array) {
  const auto create = [=] {
    Class& klass = resolve_class(current_class(slots), instruction_of(step, slots).operand);
    const std::vector<int32_t> lengths(slots + step->a, slots + step->a + step->b);
    slots[step->result] = to_slot(new_multi_array(klass, lengths));
  };
  if (!attempt(step, slots, create)) RUN(unwind);
  NEXT();
}

template <typename... Types>
Handler access_handler(Opcode opcode) {
  constexpr std::array<Handler, sizeof...(Types)> kLoads{load_element<Types>...};
  constexpr std::array<Handler, sizeof...(Types)> kStores{store_element<Types>...};
  const auto since = [&](Opcode first) { return static_cast<size_t>(opcode) - static_cast<size_t>(first); };
  if (since(Iaload) < kLoads.size()) return kLoads[since(Iaload)];
  return since(Iastore) < kStores.size() ? kStores[since(Iastore)] : nullptr;
}

}  // namespace

Handler array_handler(Opcode opcode) {
  switch (opcode) {
    case Arraylength: return array_length;
    case Newarray:
    case Anewarray: return link_and_create_array;
    case Multianewarray: return create_multi_array;
    default: return access_handler<int32_t, int64_t, float, double, Object*, int8_t, uint16_t, int16_t>(opcode);
  }
}

}  // namespace landspout::jvm
