// The JDK's native and bulk operations on arrays.
#include "frontend/kernel/allocation.h"
#include "frontend/kernel/arrays.h"
#include "frontend/kernel/calls.h"
#include "frontend/kernel/copies.h"
#include "frontend/kernel/counted_loops.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/intrinsics.h"
#include "frontend/kernel/native_arrays.h"
#include "frontend/kernel/streams/call_results.h"

namespace landspout::frontend {
namespace {

using ir::Op;

constexpr const char* kOutOfBounds = "java/lang/IndexOutOfBoundsException";
constexpr const char* kOutOfString = "java/lang/StringIndexOutOfBoundsException";

void check_index_call(Context& context, const Call& call) {
  ir::Value* length = context.builder.max(call.value(1), context.builder.i32(0));
  if (check_index(context, call.value(0), length, kOutOfBounds)) call.give(call.argument(0));
}

void check_string_index(Context& context, const Call& call) {
  if (check_index(context, call.value(0), call.value(1), kOutOfString)) call.give({});
}

/// The arguments are a start, an end or with `has_size` a size, and a length.
Intrinsic range_check(const char* exception, bool has_size) {
  return [=](Context& context, const Call& call) {
    ir::Builder& builder = context.builder;
    ir::Value* first = call.value(0);
    ir::Value* length = call.value(2);
    ir::Value* end = has_size ? builder.add(first, call.value(1)) : call.value(1);
    ir::Value* fits =
        builder.both(builder.le(builder.i32(0), first), builder.both(builder.le(first, end), builder.le(end, length)));
    const std::string message =
        std::string("Range [{}, {}") + (has_size ? " + {}" : "") + ") out of bounds for length {}";
    const ir::Values details =
        has_size ? ir::Values{first, first, call.value(1), length} : ir::Values{first, end, length};
    if (raise(context, {fits, ir::Reason::Bounds, exception, message, details}))
      call.give(call.type.result == "V" ? Slot() : call.argument(0));
  };
}

/// As the boxes' `equals` has it: all NaNs are alike, and the zeros are not.
ir::Value* is_alike(ir::Builder& builder, ir::Value* a, ir::Value* b) {
  if (!is_float(a->type)) return builder.eq(a, b);
  const ir::Type bits = a->type == ir::Type::F32 ? ir::Type::I32 : ir::Type::I64;
  return builder.either(builder.eq(builder.bitcast(a, bits), builder.bitcast(b, bits)),
                        builder.both(builder.op(Op::Ne, {a, a}), builder.op(Op::Ne, {b, b})));
}

/// Behind Arrays.equals, compare and mismatch. The arguments are two arrays, perhaps each with a start, and a count.
void mismatch(Context& context, const Call& call) {
  Walker& walker = context.walker;
  ir::Builder& builder = context.builder;
  const size_t stride = call.count / 2;
  ir::Value* count = call.value(call.count - 1);
  const auto is_empty = [&](size_t argument) { return length_of(context, call.argument(argument))->is_constant(0); };
  if (is_empty(0) || is_empty(stride)) return call.give(Slot::of(builder.i32(-1)));
  walker.push(Slot::of(builder.i32(-1)));
  count_up(context, builder.i32(0), count, false, [&](ir::Value* index, const Walker::Action& leave) {
    const auto element = [&](size_t argument) {
      const size_t depth = call.count + 1 - argument;  // Under the answer and the index.
      const Slot array = walker.peek(depth);
      ir::Value* place = stride == 1 ? index : builder.add(walker.peek(depth - 1).value, index);
      return load_element(context, array, place, element_in(context.class_of(array)));
    };
    ir::Value* first = element(0);
    walker.branch(builder.negate(is_alike(builder, first, element(stride))), [&] {
      walker.peek(1) = Slot::of(index);
      leave();
    });
  });
  if (walker.is_live()) call.give(walker.pop());
}

struct Range {
  Slot array;
  ir::Value* first;
};

/// Copies between virtual arrays, or a few numbers, with constant indexes. Reads everything before it writes.
bool copy_unrolled(Context& context, const Range& from, const Range& to, ir::Value* count, ir::Element element) {
  const auto is_fixed = [&](const Range& range) {
    return range.array.is(Slot::Kind::Virtual) && range.first->is_constant();
  };
  const bool has_references = element == ir::Element::Ref;
  if (!count->is_constant() || !(is_fixed(to) || (is_fixed(from) && !has_references)) ||
      (has_references && !is_fixed(from) && !context.is(from.array, Referent::Kind::Host))) {
    return false;
  }
  ir::Builder& builder = context.builder;
  std::vector<Slot> values;
  for (int i = 0; i < count->bits; ++i) {
    values.push_back(has_references ? reference_at(context, from.array, builder.add(from.first, i))
                                    : Slot::of(load_element(context, from.array, builder.add(from.first, i), element)));
  }
  for (int i = 0; i < count->bits; ++i) {
    if (has_references) {
      fields_to_write(context, to.array)[to.first->bits + i] = values[i];
    } else {
      store_element(context, to.array, builder.add(to.first, i), element, values[i].value);
    }
  }
  return true;
}

/// Sets each element of a virtual array that lies in the range.
void copy_into_values(Context& context, const Range& from, const Range& to, ir::Value* count, ir::Element element) {
  ir::Builder& builder = context.builder;
  ask_for_buffer(context, to.array);
  std::vector<Slot> values = context.object(to.array).fields;
  for (int i = 0; Slot& value : values) {
    ir::Value* offset = builder.sub(builder.i32(i++), to.first);
    const auto load = [&] {
      return ir::Values{load_element(context, from.array, builder.add(from.first, offset), element)};
    };
    value.value =
        builder.if_else(builder.op(Op::ULt, {offset, count}), load, [&] { return ir::Values{value.value}; })[0];
  }
  fields_to_write(context, to.array) = std::move(values);
}

void copy(Context& context, const Range& from, const Range& to, ir::Value* count) {
  ir::Builder& builder = context.builder;
  const ir::Element element = element_in(context.class_of(from.array));
  if (count->is_constant(0) || length_of(context, from.array)->is_constant(0)) return;
  if (copy_unrolled(context, from, to, count, element)) return;
  if (element == ir::Element::Ref) context.refuse("object-array", "it copies an array of objects", "copy it in a loop");
  if (to.array.is(Slot::Kind::Virtual)) return copy_into_values(context, from, to, count, element);
  if (from.array.is(Slot::Kind::Virtual)) {
    builder.for_each(builder.i32(0), count, [&](ir::Value* i) {
      ir::Value* value = load_element(context, from.array, builder.add(from.first, i), element);
      store_element(context, to.array, builder.add(to.first, i), element, value);
    });
    return;
  }
  // Two of the host's paths may lead to one array, so the direction always has to suit an overlap.
  const Location source = locate_element(context, from.array, from.first, element);
  const Location target = locate_element(context, to.array, to.first, element);
  builder.node(Op::Copy,
               {target.buffer, target.index, source.buffer, source.index, count, builder.lt(from.first, to.first)});
}

bool check_range(Context& context, const Range& range, ir::Value* count, const std::string& role) {
  ir::Builder& builder = context.builder;
  ir::Value* length = length_of(context, range.array);
  const std::string type = classfile::source_name(context.class_of(range.array).name.substr(1));
  const auto check = [&](ir::Value* condition, const std::string& what, ir::Value* index) {
    return raise(context, {condition,
                           ir::Reason::Bounds,
                           "java/lang/ArrayIndexOutOfBoundsException",
                           "arraycopy: " + what + " index {} out of bounds for " + type + "[{}]",
                           {index, length}});
  };
  return check(builder.le(builder.i32(0), range.first), role, range.first) &&
         check(builder.le(count, builder.sub(length, range.first)), "last " + role, builder.add(range.first, count));
}

void arraycopy(Context& context, const Call& call) {
  ir::Builder& builder = context.builder;
  const Range from{call.argument(0), call.value(1)};
  const Range to{call.argument(2), call.value(3)};
  ir::Value* count = call.value(4);
  const bool has_both = !from.array.is(Slot::Kind::Null) && !to.array.is(Slot::Kind::Null);
  if (!raise(context, {builder.boolean(has_both), ir::Reason::Null, "java/lang/NullPointerException"})) return;
  const Class& type = context.class_of(from.array);
  if (!is_array(type) || !is_subtype(type, context.class_of(to.array)) || !is_array(context.class_of(to.array))) {
    context.refuse("array-copy", "System.arraycopy is given arrays of different types", "copy them in a loop");
  }
  if (raise(context, {builder.le(builder.i32(0), count),
                      ir::Reason::Bounds,
                      "java/lang/ArrayIndexOutOfBoundsException",
                      "arraycopy: length {} is negative",
                      {count}}) &&
      check_range(context, from, count, "source") && check_range(context, to, count, "destination")) {
    copy(context, from, to, count);
    call.give({});
  }
}

/// A kernel cannot change the host's arrays of references, so a copy, such as an enum's values(), stays equal.
Slot clone_references(Context& context, const Slot& original) {
  Referent copy = context.referent(original);
  if (copy.is_clone) return original;
  copy.is_clone = true;
  int& id = context.clone_ids[original.id];
  if (id == 0) id = context.add_referent(copy);
  return Slot::opaque(id, original.value);
}

void clone(Context& context, const Call& call) {
  const Slot original = call.argument(0);
  const Class& type = context.class_of(original);
  const bool holds_numbers = is_array(type) && type.component == nullptr;
  if (holds_numbers) {
    ir::Value* length = length_of(context, original);
    const Slot made = new_array(context, type, {&length, 1});
    copy(context, {original, context.builder.i32(0)}, {made, context.builder.i32(0)}, length);
    return call.give(made);
  }
  if (is_array(type) && !original.is(Slot::Kind::Virtual)) return call.give(clone_references(context, original));
  if (!is_array(type) && !is_subtype(type, context.find("java/lang/Cloneable")))
    context.refuse("clone", "it clones an object that is not Cloneable", "make the copy with a constructor");
  if (!original.is(Slot::Kind::Virtual)) {
    std::vector<Slot> fields;
    for (const Field& field : context.classes.layout(type))
      fields.push_back(read_field(context, original, context.classes.field(*field.owner, field.name)));
    return call.give(context.walker.add_object(type, std::move(fields)));
  }
  call.give(context.walker.add_object(type, context.object(original).fields, context.object(original).tag));
}

void fill(Context& context, const Call& call) {
  const Slot array = call.argument(0);
  if (!array.is(Slot::Kind::Virtual) || call.count != 2) return context.walker.inline_call(call.method);
  std::ranges::fill(fields_to_write(context, array), call.argument(1));
  call.give({});
}

/// The JDK's version forks tasks.
void prefix(Context& context, const Call& call) {
  if (element_of(call.type.parameters[0].substr(1)) == ir::Element::Ref) return context.walker.inline_call(call.method);
  // The JDK's classes cannot see the API's.
  const Class* caller = call.method.owner;
  for (const Frame& frame : context.walker.state.frames) {
    if (frame.method.owner != nullptr && is_library(*caller)) caller = frame.method.owner;
  }
  const classfile::Method& info = *call.method.info;
  call_member(context, *caller, {0, "uk/ac/manchester/tornado/api/internal/Prefixes", info.name, info.descriptor},
              Dispatch::Static);
}

}  // namespace

void add_array_intrinsics(Intrinsics& table) {
  add_native_array_intrinsics(table);
  table["java/util/Objects.checkIndex(II)"] = check_index_call;
  table["java/lang/String.checkIndex(II)"] = check_string_index;
  table["java/util/Objects.checkFromToIndex(III)"] = range_check(kOutOfBounds, false);
  table["java/util/Objects.checkFromIndexSize(III)"] = range_check(kOutOfBounds, true);
  table["java/lang/String.checkBoundsBeginEnd"] = range_check(kOutOfString, false);
  table["java/lang/String.checkBoundsOffCount"] = range_check(kOutOfString, true);
  table["jdk/internal/util/ArraysSupport.mismatch"] = mismatch;
  table["java/lang/System.arraycopy"] = arraycopy;
  table["java/lang/Object.clone"] = clone;
  table["java/util/Arrays.fill"] = fill;
  table["java/util/Arrays.parallelPrefix"] = prefix;
  table["java/util/Arrays.parallelSetAll"] = same_as("setAll");
  add_offloaded_call_intrinsics(table);
}

}  // namespace landspout::frontend
