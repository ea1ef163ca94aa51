// Each operation is the plain loop that a user would write. The optimizer finds its reduction, search or append.
#include "frontend/kernel/streams/terminals.h"

#include <fmt/format.h>

#include <utility>

#include "frontend/kernel/allocation.h"
#include "frontend/kernel/arrays.h"
#include "frontend/kernel/calls.h"
#include "frontend/kernel/fields.h"
#include "frontend/kernel/reassociation.h"
#include "frontend/kernel/streams/compensated_sum.h"
#include "ir/fold.h"

namespace landspout::frontend {
namespace {

using ir::Op;
using Leave = Walker::Action;
using Variable = Traversal::Variable;

const std::string& name_of(const Traversal& stream) { return stream.call.method.info->name; }
Slot zero_element(const Traversal& stream) { return stream.context.zero({&stream.element, 1}); }
Slot pop(const Traversal& stream) { return stream.context.walker.pop(); }

ir::Value* is_set(const Traversal& stream, const Slot& flag) {
  return stream.context.builder.op(Op::Ne, {flag.value, stream.context.builder.constant(flag.value->type, 0)});
}

/// Pushes the Optional that the operation returns: with what `push_value` pushes if `flag` is not zero.
void push_optional(const Traversal& stream, Variable flag, const Walker::Action& push_value) {
  if (!stream.is_live()) return;
  Context& context = stream.context;
  const std::string_view type = stream.call.type.result;
  const auto make = [&](std::string_view name, std::string_view parameter) {
    if (!stream.is_live()) return;
    call_member(context, *context.walker.frame().method.owner,
                {0, classfile::class_name_of(type), name, fmt::format("({}){}", parameter, type)}, Dispatch::Static);
  };
  stream.choose(is_set(stream, stream[flag]), [&](bool is_present) {
    if (!is_present) return make("empty", "");
    push_value();
    make("of", type.ends_with("Double;") ? "D"
               : stream.element == 'L'   ? "Ljava/lang/Object;"
                                         : std::string(1, stream.element));
  });
}

void for_each(Traversal& stream) {
  stream.is_parallel &= name_of(stream) == "forEach";
  stream.for_each(stream.low, [&](ir::Value*, const Leave&) { stream.apply(1, {pop(stream)}); });
}

/// As sum_doubles(), but any other sum is in `type`.
void push_sum(const Traversal& stream, ir::Type type, Variable count, const Walker::Action& also = [] {}) {
  if (stream.element == 'D') return sum_doubles(stream, count, also);
  const Variable total = stream.declare(stream.context.builder.constant(type, 0));
  stream.for_each(stream.low, [&](ir::Value*, const Leave&) {
    also();
    stream.update(total, Op::Add, pop(stream).value);
    stream.update(count, Op::Add, stream.context.builder.i64(1));
  });
}

void sum(Traversal& stream) {
  push_sum(stream, zero_element(stream).value->type, stream.declare(stream.context.builder.i64(0)));
}

void average(Traversal& stream) {
  ir::Builder& builder = stream.context.builder;
  const Variable count = stream.declare(builder.i64(0));
  push_sum(stream, ir::Type::I64, count);
  push_optional(stream, count, [&] {
    stream.declare(builder.op(Op::Div, {builder.convert(stream[stream.top()].value, ir::Type::F64),
                                        builder.convert(stream[count].value, ir::Type::F64)}));
  });
}

void statistics(Traversal& stream) {
  Context& context = stream.context;
  ir::Builder& builder = context.builder;
  const ir::Type type = zero_element(stream).value->type;
  const Variable count = stream.declare(builder.i64(0));
  const Variable least = stream.declare(builder.constant(type, ir::identity_of(Op::Min, type)));
  const Variable most = stream.declare(builder.constant(type, ir::identity_of(Op::Max, type)));
  push_sum(stream, ir::Type::I64, count, [&] {
    stream.update(least, Op::Min, context.walker.peek().value);
    stream.update(most, Op::Max, context.walker.peek().value);
  });
  if (!stream.is_live()) return;
  const Slot sum = pop(stream);
  const Class& result = context.find(classfile::class_name_of(stream.call.type.result));
  const Variable object = stream.declare(context.new_object(result));
  write_field(context, Slot(stream[object]), "count", Slot(stream[count]));
  write_field(context, Slot(stream[object]), "min", Slot(stream[least]));
  write_field(context, Slot(stream[object]), "max", Slot(stream[most]));
  write_field(context, Slot(stream[object]), "sum", sum);
  if (stream.element == 'D') write_field(context, Slot(stream[object]), "simpleSum", sum);
}

/// Like the JDK, it calls no function if the source's size is the answer.
void count(Traversal& stream) {
  const Variable total = stream.declare(stream.context.builder.i64(0));
  if (!stream.has_filter) return stream.update(total, Op::Add, stream.size());
  stream.for_each(stream.low,
                  [&](ir::Value*, const Leave&) { stream.update(total, Op::Add, stream.context.builder.i64(1)); });
}

struct Found {
  Variable flag;
  Variable element;
  Variable position;
};

/// The first element, or the first for which the predicate gives `wanted`.
Found search(const Traversal& stream, std::optional<bool> wanted) {
  ir::Builder& builder = stream.context.builder;
  const Found found{stream.declare(builder.i32(0)), stream.declare(zero_element(stream)), stream.declare(stream.high)};
  const auto visit = [&](ir::Value* position, const Leave& leave) {
    if (wanted) stream.apply(1, {pop(stream)});
    if (!stream.is_live()) return;
    ir::Value* matches = wanted ? is_set(stream, pop(stream)) : builder.boolean(true);
    stream.context.walker.branch(wanted.value_or(true) ? matches : builder.negate(matches), [&] {
      stream[found.flag] = Slot::of(builder.i32(1));
      if (!wanted) stream.assign(found.element);
      if (!wanted) stream[found.position] = Slot::of(builder.add(position, 1));
      leave();
    });
  };
  count_up(stream.context, stream.low, stream.high, stream.is_parallel && (wanted || stream.has_filter),
           [&](ir::Value* position, const Leave& leave) { stream.feed(position, [&] { visit(position, leave); }); });
  return found;
}

void match(Traversal& stream) {
  const Found found = search(stream, name_of(stream) != "allMatch");
  stream.update(found.flag, Op::Xor, stream.context.builder.i32(name_of(stream) == "anyMatch" ? 0 : 1));
  if (stream.is_live()) stream.declare(Slot(stream[found.flag]));
}

void find(Traversal& stream) {
  const Found found = search(stream, std::nullopt);
  push_optional(stream, found.flag, [&] { stream.declare(Slot(stream[found.element])); });
}

/// `result = function(result, element)`, which a parallel stream may group as it likes.
void combine(const Traversal& stream, Variable result, size_t function) {
  const ir::Value* before = stream[result].value;
  stream.apply(function, {stream[result], pop(stream)});
  stream.assign(result);
  if (stream.is_parallel && stream.is_live() && stream.element == 'D') {
    allow_reassociation(stream[result].value, {before});
  }
}

/// Starts from the first element, and has `step` take in each later one.
void fold_from_first(const Traversal& stream, const std::function<void(Variable result)>& step) {
  const Found first = search(stream, std::nullopt);
  push_optional(stream, first.flag, [&] {
    const Variable result = stream.declare(Slot(stream[first.element]));
    stream[first.element] = zero_element(stream);  // Or a box would have two names, and the loop a choice.
    stream.for_each(stream[first.position].value, [&](ir::Value*, const Leave&) { step(result); });
  });
}

void reduce(Traversal& stream) {
  if (stream.call.count == 2) return fold_from_first(stream, [&](Variable result) { combine(stream, result, 1); });
  const Variable result = stream.declare(std::exchange(stream[stream.argument(1)], {}));
  stream.for_each(stream.low, [&](ir::Value*, const Leave&) { combine(stream, result, 2); });
}

void extreme_by_comparator(const Traversal& stream, bool is_min) {
  ir::Builder& builder = stream.context.builder;
  fold_from_first(stream, [&](Variable best) {
    stream.apply(1, {stream[best], stream[stream.top()]});
    if (!stream.is_live()) return;
    ir::Value* order = pop(stream).value;
    stream.choose(is_min ? builder.lt(builder.i32(0), order) : builder.lt(order, builder.i32(0)), [&](bool is_better) {
      if (is_better) stream[best] = stream[stream.top()];
    });
  });
}

void extreme(Traversal& stream) {
  const Op op = name_of(stream) == "min" ? Op::Min : Op::Max;
  if (stream.element == 'L') return extreme_by_comparator(stream, op == Op::Min);
  ir::Builder& builder = stream.context.builder;
  const ir::Type type = zero_element(stream).value->type;
  const Variable count = stream.declare(builder.i64(0));
  const Variable best = stream.declare(builder.constant(type, ir::identity_of(op, type)));
  stream.for_each(stream.low, [&](ir::Value*, const Leave&) {
    stream.update(best, op, pop(stream).value);
    stream.update(count, Op::Add, builder.i64(1));
  });
  push_optional(stream, count, [&] { stream.declare(Slot(stream[best])); });
}

void to_array(Traversal& stream) {
  Context& context = stream.context;
  ir::Builder& builder = context.builder;
  ir::Value* size = stream.size();
  ir::Value* room = builder.convert(size, ir::Type::I32);
  builder.guard(builder.eq(builder.convert(room, size->type), size), ir::Reason::Limit,
                "java.lang.IllegalArgumentException", "Stream size exceeds max array size");
  const Class& type = context.find(stream.call.type.result);
  const Slot array = new_buffer(context, type, element_in(type), ir::Space::Private, room);
  const Variable length = stream.declare(stream.has_filter ? builder.i32(0) : room);
  stream.for_each(stream.low, [&](ir::Value* position, const Leave&) {
    ir::Value* index =
        stream.has_filter ? stream[length].value : builder.convert(builder.sub(position, stream.low), ir::Type::I32);
    store_element(context, array, index, element_in(type), pop(stream).value);
    if (stream.has_filter) stream.update(length, Op::Add, builder.i32(1));
  });
  if (!stream.is_live()) return;
  context.referents[array.id].length = stream[length].value;
  stream.declare(array);
}

}  // namespace

Terminal terminal_for(const classfile::Method& method) {
  static const std::map<std::string_view, Terminal> kTerminals = {{"forEach", for_each},
                                                                  {"forEachOrdered", for_each},
                                                                  {"sum", sum},
                                                                  {"average", average},
                                                                  {"count", count},
                                                                  {"min", extreme},
                                                                  {"max", extreme},
                                                                  {"reduce", reduce},
                                                                  {"anyMatch", match},
                                                                  {"allMatch", match},
                                                                  {"noneMatch", match},
                                                                  {"findFirst", find},
                                                                  {"findAny", find},
                                                                  {"toArray", to_array},
                                                                  {"summaryStatistics", statistics}};
  const auto found = kTerminals.find(method.name);
  return found == kTerminals.end() || method.descriptor.ends_with(")[Ljava/lang/Object;") ? nullptr : found->second;
}

}  // namespace landspout::frontend
