// Steps that load constants, and that create, test and lock objects.
#include "vm/jvm/classes/initialize.h"
#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm {
namespace {

using enum classfile::Opcode;

Class& class_in(const Step* step) { return *static_cast<Class*>(step->pointer); }

Class& link_class(Step* step, Slot* slots) {
  step->pointer = &resolve_class(current_class(slots), instruction_of(step, slots).operand);
  return class_in(step);
}

HANDLER(create_slowly) {
  if (!attempt(step, slots, [=] { slots[step->result] = to_slot(new_instance(class_in(step))); })) RUN(unwind);
  NEXT();
}

HANDLER(create) {
  Class& klass = class_in(step);
  Object* object = pop_free_list(thread, klass.contents, klass.instance_size);
  if (!object) RUN(create_slowly);
  object->klass = &klass;
  slots[step->result] = to_slot(object);
  NEXT();
}

HANDLER(link_and_create) {
  const auto link = [=] {
    Class& klass = link_class(step, slots);
    if (klass.file.is(classfile::kAbstract) || klass.is_interface())
      raise("java/lang/InstantiationError", klass.java_name());
    if (initialize(klass).is_initialized()) rewrite(step, klass.strength == Strength::Strong ? create : create_slowly);
  };
  RUN(attempt(step, slots, link) ? create_slowly : unwind);
}

HANDLER(throw_class_cast) {
  attempt(step, slots, [=] { raise_class_cast(*object_in(slots[step->a])->klass, class_in(step)); });
  RUN(unwind);
}

HANDLER(check_cast) {
  const Object* object = object_in(slots[step->a]);
  if (object && !is_instance(object, class_in(step))) RUN(throw_class_cast);
  slots[step->result] = to_slot(object);
  NEXT();
}

HANDLER(test_instance) {
  const Object* object = object_in(slots[step->a]);
  slots[step->result] = object && is_instance(object, class_in(step));
  NEXT();
}

/// Null passes both tests without loading the class.
template <Handler kTest>
HANDLER(link_and_test) {
  if (slots[step->a] == 0) {
    slots[step->result] = 0;
    NEXT();
  }
  if (!attempt(step, slots, [=] { link_class(step, slots); })) RUN(unwind);
  rewrite(step, kTest);
  RUN(kTest);
}

HANDLER(lock) {
  Object* object = object_in(slots[step->a]);
  if (!object) RUN(throw_null_pointer);
  frame_of(slots).bci = &step->bci;
  enter_monitor(thread, object);
  NEXT();
}

HANDLER(throw_not_owner) {
  attempt(step, slots, raise_not_owner);
  RUN(unwind);
}

HANDLER(unlock) {
  Object* object = object_in(slots[step->a]);
  if (!object) RUN(throw_null_pointer);
  if (!exit_monitor(thread, object)) RUN(throw_not_owner);
  NEXT();
}

}  // namespace

HANDLER(load_constant) {
  const auto link = [=] { step->value = resolve_constant(current_class(slots), instruction_of(step, slots).operand); };
  if (!attempt(step, slots, link)) RUN(unwind);
  rewrite(step, set_constant);
  RUN(set_constant);
}

Handler object_handler(Opcode opcode) {
  switch (opcode) {
    case New: return link_and_create;
    case Checkcast: return link_and_test<check_cast>;
    case Instanceof: return link_and_test<test_instance>;
    case Monitorenter: return lock;
    case Monitorexit: return unlock;
    default: return nullptr;
  }
}

}  // namespace landspout::jvm
