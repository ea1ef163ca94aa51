// The JDK's atomic numbers and arrays, and KernelContext's atomics. What is virtual belongs to one thread, and needs no
// Atomic.
#include "frontend/kernel/atomic_intrinsics.h"

#include <functional>

#include "frontend/kernel/arrays.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/intrinsics.h"
#include "frontend/kernel/native_arrays.h"

namespace landspout::frontend {
namespace {

using ir::Op;

/// A number that a call works on: an object's field, or with an index an element of the array in that field.
struct Cell {
  const char* field;
  bool has_index = false;

  ir::Value* operand(const Call& call, size_t i) const { return call.value((has_index ? 2 : 1) + i); }
};

/// What an Atomic with this combiner, or a CompareAndSwap, does to `old`.
ir::Value* updated(ir::Builder& builder, Op combiner, ir::Value* old, const ir::Values& operands) {
  if (combiner == Op::CompareAndSwap) return builder.select(builder.eq(old, operands[0]), operands[1], old);
  return combiner == Op::Store ? operands[0] : builder.op(combiner, {old, operands[0]});
}

// These two return the old value. The operands of a CompareAndSwap are the expected value and the new one.

ir::Value* update_at(ir::Builder& builder, const Location& at, Op combiner, const ir::Values& operands) {
  if (combiner != Op::CompareAndSwap) return builder.atomic(combiner, at.buffer, at.index, operands[0]);
  return builder.node(combiner, {at.buffer, at.index, operands[0], operands[1]}, {operands[0]->type})->result();
}

ir::Value* update_field(Context& context, const Slot& holder, const DeclaredField& field, Op combiner,
                        const ir::Values& operands) {
  if (!holder.is(Slot::Kind::Virtual))
    return update_at(context.builder, locate_for_writing(context, holder, field), combiner, operands);
  ir::Value* old = read_field(context, holder, field).value;
  write_field(context, holder, field, Slot::of(updated(context.builder, combiner, old, operands)));
  return old;
}

/// Runs `action` on the array of an AtomicIntegerArray or AtomicLongArray, if the call's index is in bounds.
void with_array(Context& context, const Call& call, const std::function<void(const Slot&)>& action) {
  ir::Value* index = call.value(1);
  context.walker.push(read_field(context, call.argument(0), context.classes.field(*call.method.owner, "array")));
  with_object(context, 0, [&](const Slot& array) {
    context.walker.pop();
    if (check_index(context, index, length_of(context, array))) action(array);
  });
}

/// Ends the call with what `result` makes of the old value.
void update(Context& context, const Call& call, Cell cell, Op combiner, const ir::Values& operands,
            const std::function<ir::Value*(ir::Value*)>& result = std::identity()) {
  const auto give = [&](ir::Value* old) { call.give(call.type.result == "V" ? Slot() : Slot::of(result(old))); };
  if (!cell.has_index)
    return give(update_field(context, call.argument(0), context.classes.field(*call.method.owner, cell.field), combiner,
                             operands));
  with_array(context, call,
             [&](const Slot& array) { give(update_element(context, array, call.value(1), combiner, operands)); });
}

/// Adds `amount`, or without one the argument.
Intrinsic addition(Cell cell, std::optional<int> amount, bool gives_new) {
  return [=](Context& context, const Call& call) {
    ir::Builder& builder = context.builder;
    ir::Value* operand =
        amount ? builder.constant(type_of(element_of(call.type.result)), *amount) : cell.operand(call, 0);
    update(context, call, cell, Op::Add, {operand},
           [&](ir::Value* old) { return gives_new ? builder.add(old, operand) : old; });
  };
}

Intrinsic exchange(Cell cell) {
  return [=](Context& context, const Call& call) { update(context, call, cell, Op::Store, {cell.operand(call, 0)}); };
}

Intrinsic compare_and_set(Cell cell) {
  return [=](Context& context, const Call& call) {
    ir::Builder& builder = context.builder;
    ir::Value* expected = cell.operand(call, 0);
    update(context, call, cell, Op::CompareAndSwap, {expected, cell.operand(call, 1)},
           [&](ir::Value* old) { return builder.convert(builder.eq(old, expected), ir::Type::I32); });
  };
}

void get_element(Context& context, const Call& call) {
  with_array(context, call, [&](const Slot& array) {
    ir::Value* value = load_element(context, array, call.value(1), element_of(call.type.result));
    if (!array.is(Slot::Kind::Virtual)) value->node->attributes.ordered = true;
    call.give(Slot::of(value));
  });
}

void add_updates(Intrinsics& table, const std::string& owner, Cell cell) {
  table[owner + "getAndAdd"] = addition(cell, std::nullopt, false);
  table[owner + "addAndGet"] = addition(cell, std::nullopt, true);
  table[owner + "getAndIncrement"] = addition(cell, 1, false);
  table[owner + "incrementAndGet"] = addition(cell, 1, true);
  table[owner + "getAndDecrement"] = addition(cell, -1, false);
  table[owner + "decrementAndGet"] = addition(cell, -1, true);
  table[owner + "getAndSet"] = exchange(cell);
  table[owner + "compareAndSet"] = table[owner + "weakCompareAndSetVolatile"] = compare_and_set(cell);
}

/// The arguments are the array, the index and the operands. `combiner` is an Atomic's, or CompareAndSwap.
Intrinsic element_update(Op combiner) {
  return [=](Context& context, const Call& call) {
    ir::Value* index = call.value(2);
    const ir::Values operands = {call.value(3), call.value(call.count - 1)};
    with_elements(context, call.argument(1), index, [&](const Slot& array) {
      ir::Value* old = update_element(context, array, index, combiner, operands);
      call.give(call.type.result == "V" ? Slot() : Slot::of(old));
    });
  };
}

}  // namespace

ir::Value* update_element(Context& context, const Slot& array, ir::Value* index, Op combiner,
                          const ir::Values& operands) {
  const ir::Element element = element_of(operands[0]->type);
  if (!array.is(Slot::Kind::Virtual))
    return update_at(context.builder, locate_element(context, array, index, element), combiner, operands);
  ir::Value* old = load_element(context, array, index, element);
  store_element(context, array, index, element, updated(context.builder, combiner, old, operands));
  return old;
}

void add_atomic_intrinsics(Intrinsics& table) {
  const std::string package = "java/util/concurrent/atomic/";
  for (const std::string& owner : {package + "AtomicInteger", package + "AtomicLong"}) {
    add_updates(table, owner + ".", {"value"});
    add_updates(table, owner + "Array.", {"array", true});
    table[owner + "Array.get"] = get_element;
    table[owner + "Array.set"] = exchange({"array", true});
  }
  // Its sum is this field and the cells that the host's threads may have added.
  table[package + "LongAdder.add"] = addition({"base"}, std::nullopt, false);
  const std::string prefix = std::string(kKernelContext) + ".atomic";
  table[prefix + "Add"] = element_update(Op::Add);
  table[prefix + "Min"] = element_update(Op::Min);
  table[prefix + "Max"] = element_update(Op::Max);
  table[prefix + "Exchange"] = element_update(Op::Store);
  table[prefix + "CAS"] = element_update(Op::CompareAndSwap);
}

}  // namespace landspout::frontend
