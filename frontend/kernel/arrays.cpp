#include "frontend/kernel/arrays.h"

#include "frontend/kernel/allocation.h"
#include "frontend/kernel/copies.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/work_items.h"

namespace landspout::frontend {
namespace {

using classfile::Opcode;

/// Up to this length, choosing among an array's values costs less than keeping it in memory.
constexpr size_t kMaxSelectedLength = 4;

/// The elements of a virtual array that `index` may name.
std::pair<size_t, size_t> reach_of(Context& context, const Slot& array, const ir::Value* index) {
  if (index->is_constant()) return {index->bits, index->bits + 1};
  const size_t length = context.object(array).fields.size();
  if (length > kMaxSelectedLength) ask_for_buffer(context, array);
  return {0, length};
}

/// Runs `action` for the element of a virtual array of references that the index on the stack names.
void with_constant_index(Context& context, size_t index_depth, const std::function<void(size_t)>& action) {
  ir::Value* index = context.walker.peek(index_depth).value;
  if (index->is_constant()) return action(index->bits);
  const size_t length = context.object(context.walker.peek(index_depth + 1)).fields.size();
  context.walker.fork(length, [&](size_t i) { return context.builder.eq(index, context.builder.i32(i)); }, action);
}

void load_reference(Context& context, const Slot& array, ir::Value* index) {
  Walker& walker = context.walker;
  if (array.is(Slot::Kind::Virtual)) {
    return with_constant_index(context, 0, [&](size_t i) { walker.replace(2, context.object(array).fields[i]); });
  }
  walker.replace(2, reference_at(context, array, index));
}

void store_reference(Context& context, const Slot& array, ir::Value* index) {
  Walker& walker = context.walker;
  if (array.is(Slot::Kind::Virtual)) {
    const Class& component = *context.object(array).type->component;
    ir::Value* fits = walker.select(walker.peek(), [&](const Slot& value) {
      return context.builder.boolean(value.is(Slot::Kind::Null) || context.is(value, Referent::Kind::Unknown) ||
                                     is_subtype(context.class_of(value), component));
    });
    if (!raise(context, {fits, ir::Reason::Cast, "java/lang/ArrayStoreException"})) return;
    return with_constant_index(context, 1, [&](size_t i) {
      fields_to_write(context, array)[i] = walker.peek();
      walker.replace(3);
    });
  }
  const Referent& referent = context.referent(array);
  if (referent.inner >= 0 && walker.peek().is(Slot::Kind::Opaque) && walker.peek().id == referent.inner) {
    if (referent.stride == nullptr) {
      context.builder.store(referent.buffer, index, walker.peek().value);
      return walker.replace(3);
    }
    // The next attempt lists the outermost rows. If these lie deeper, it gets here again.
    context.must_restart |= context.lessons.exchanged_rows.insert(referent.made_at).second;
  }
  if (referent.kind == Referent::Kind::Host || referent.inner >= 0) {
    context.refuse("reference-store", "a kernel cannot change which objects or rows this array holds",
                   "copy the values into the object or row that is already there");
  }
  with_object(context, 0, [&](const Slot& value) {
    context.builder.store(referent.buffer, index, pack_halves(context, value));
    walker.replace(3);
  });
}

}  // namespace

ir::Element element_in(const Class& array_type) { return element_of(std::string_view(array_type.name).substr(1)); }

ir::Value* length_of(Context& context, const Slot& array) {
  if (array.is(Slot::Kind::Virtual)) return context.builder.i32(std::ssize(context.object(array).fields));
  const Referent& referent = context.referent(array);
  if (referent.kind == Referent::Kind::Buffer) return referent.length;
  const ObjectRef table = is_array(*referent.type) ? context.paths.fixed_object(referent.path) : nullptr;
  if (table) return context.builder.i32(context.host.length_of(table));
  if (array.value == nullptr) return context.paths.scalar({Binding::Kind::Length, referent.path});
  // The clamp changes nothing, but lets the arguments prove the checks of all rows at once.
  ir::Builder& builder = context.builder;
  ir::Value* length = builder.load(context.paths.buffer({Binding::Kind::RowLengths, referent.path}), array.value);
  return builder.min(builder.max(length, context.paths.scalar({Binding::Kind::ShortestRow, referent.path})),
                     context.paths.scalar({Binding::Kind::LongestRow, referent.path}));
}

bool check_index(Context& context, ir::Value* index, ir::Value* length, std::string_view exception) {
  ir::Builder& builder = context.builder;
  ir::Value* is_inside = length->is_constant(0) ? builder.boolean(false) : builder.op(ir::Op::ULt, {index, length});
  return raise(
      context,
      {is_inside, ir::Reason::Bounds, std::string(exception), "Index {} out of bounds for length {}", {index, length}});
}

Location locate_element(Context& context, const Slot& array, ir::Value* index, ir::Element element) {
  const Referent& referent = context.referent(array);
  const Location start = referent.kind == Referent::Kind::Buffer
                             ? Location{referent.buffer, array.value}
                             : locate_storage(context, referent.path, array.value, element);
  return {start.buffer, context.builder.add(start.index, index)};
}

ir::Value* load_element(Context& context, const Slot& array, ir::Value* index, ir::Element element) {
  ir::Builder& builder = context.builder;
  if (!array.is(Slot::Kind::Virtual)) {
    const Location location = locate_element(context, array, index, element);
    return builder.load(location.buffer, location.index);
  }
  const std::vector<Slot>& values = context.object(array).fields;
  const auto [first, end] = reach_of(context, array, index);
  ir::Value* result = values.at(first).value;
  for (size_t i = first + 1; i < end; ++i) {
    result = builder.select(builder.eq(index, builder.i32(i)), values[i].value, result);
  }
  return result;
}

Slot reference_at(Context& context, const Slot& array, ir::Value* index) {
  ir::Builder& builder = context.builder;
  if (array.is(Slot::Kind::Virtual)) return context.object(array).fields.at(index->bits);
  const Referent& referent = context.referent(array);
  if (referent.kind == Referent::Kind::Host) {
    ir::Value* first = array.value == nullptr
                           ? builder.i32(0)
                           : builder.load(context.paths.buffer({Binding::Kind::RowStarts, referent.path}), array.value);
    return context.host_object(context.paths.elements(referent.path), builder.add(first, index));
  }
  if (referent.inner >= 0 && referent.stride == nullptr)
    return Slot::opaque(referent.inner, builder.load(referent.buffer, index));
  if (referent.inner >= 0)
    return Slot::opaque(referent.inner, builder.add(array.value, builder.mul(index, referent.stride)));
  return unpack_halves(context, *referent.type->component, builder.load(referent.buffer, index));
}

void store_element(Context& context, const Slot& array, ir::Value* index, ir::Element element, ir::Value* value) {
  ir::Builder& builder = context.builder;
  if (!array.is(Slot::Kind::Virtual)) {
    const Location location = locate_element(context, array, index, element);
    builder.store(location.buffer, location.index, value);
    return;
  }
  const auto [first, end] = reach_of(context, array, index);
  std::vector<Slot>& values = fields_to_write(context, array);
  value = builder.narrow(value, element);
  for (size_t i = first; i < end; ++i) {
    values.at(i).value = builder.select(builder.eq(index, builder.i32(i)), value, values.at(i).value);
  }
}

void access_array(Context& context, const Step& step) {
  Walker& walker = context.walker;
  if (step.opcode == Opcode::Arraylength) {
    return with_object(context, 0, [&](const Slot& array) { walker.replace(1, length_of(context, array)); });
  }
  const bool is_load = step.opcode <= Opcode::Saload;
  with_object(context, is_load ? 1 : 2, [&](const Slot& array) {
    ir::Value* index = walker.peek(is_load ? 0 : 1).value;
    if (!check_index(context, index, length_of(context, array))) return;
    const ir::Element element = element_in(context.class_of(array));
    if (element == ir::Element::Ref) return (is_load ? load_reference : store_reference)(context, array, index);
    if (is_load) return walker.replace(2, load_element(context, array, index, element));
    store_element(context, array, index, element, walker.peek().value);
    walker.replace(3);
  });
}

}  // namespace landspout::frontend
