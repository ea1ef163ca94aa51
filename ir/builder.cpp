#include "ir/builder.h"

#include "ir/peephole.h"

namespace landspout::ir {

void Builder::insert(Node* node) {
  if (before_ != nullptr) {
    node->move_before(before_);
  } else {
    node->move_to_end(*region_);
  }
}

Node* Builder::node(Op op, const Values& operands, const std::vector<Type>& result_types) {
  Node* made = function().create(op, operands);
  made->position = position;
  for (const Type type : result_types) made->add_result(type);
  insert(made);
  return made;
}

Value* Builder::pure(Op op, Type type, const Values& operands) {
  Value* simpler = peephole(*this, op, type, operands);
  return simpler != nullptr ? simpler : node(op, operands, {type})->result();
}

Value* Builder::op(Op op, const Values& operands) {
  Type type = operands.back()->type;
  if (class_of(op) == OpClass::Compare) type = Type::Bool;
  if (op == Op::HalfToFloat) type = Type::F32;
  if (op == Op::FloatToHalf) type = Type::I32;
  return pure(op, type, operands);
}

Value* Builder::narrow(Value* value, Element element) {
  if (size_of(element) >= 4) return value;
  if (element == Element::U16) return both(value, i32(0xFFFF));
  Value* distance = i32(32 - 8 * size_of(element));
  return op(Op::Shr, {op(Op::Shl, {value, distance}), distance});
}

Value* Builder::divide_rounding_up(Value* count, Value* divisor) {
  return op(Op::UDiv, {add(count, add(divisor, -1)), divisor});
}

Value* Builder::trip_count(Value* low, Value* high, Value* step) {
  // Of the two ways to keep it from being negative, only the second is one that intervals can follow.
  Value* span = low->type == Type::I64 ? sub(max(high, low), low)
                                       : max(sub(convert(high, Type::I64), convert(low, Type::I64)), i64(0));
  return divide_rounding_up(span, convert(step, Type::I64));
}

Value* Builder::alloc(Element element, Space space, Value* count) {
  Value* buffer = node(Op::Alloc, {count}, {Type::Buffer})->result();
  buffer->buffer = {.element = element, .space = space, .alignment = 16};
  return buffer;
}

Value* Builder::load(Value* buffer, Value* index) {
  return node(Op::Load, {buffer, index}, {type_of(buffer->buffer.element)})->result();
}

Node* Builder::store(Value* buffer, Value* index, Value* value) { return node(Op::Store, {buffer, index, value}); }

Value* Builder::atomic(Op combiner, Value* buffer, Value* index, Value* value) {
  Node* made = node(Op::Atomic, {buffer, index, value}, {value->type});
  made->attributes.combiner = combiner;
  return made->result();
}

void Builder::guard(Value* condition, Reason reason, std::string exception, std::string message,
                    const Values& details) {
  if (condition->is_constant(1)) return;
  Node* made = node(Op::Guard, {condition});
  for (Value* detail : details) made->add_operand(detail);
  made->attributes.reason = reason;
  made->attributes.symbol = std::move(exception);
  made->attributes.text = std::move(message);
}

Node* Builder::break_to(Node* target, const Values& values) {
  Node* made = node(Op::Break, values);
  made->target = target;
  return made;
}

void Builder::fill(Region& region, const Branch& contents) {
  Region* outer_region = region_;
  Node* outer_before = before_;
  move_to_end(region);
  const Values values = contents();
  move_to_end(region);
  if (region.last() == nullptr || !is_terminator(region.last()->op)) yield(values);
  region_ = outer_region;
  before_ = outer_before;
}

Values Builder::if_else(Value* condition, const Branch& then, const Branch& otherwise) {
  Node* made = node(Op::If, {condition});
  fill(made->add_region(), then);
  fill(made->add_region(), otherwise);
  const Node* end = made->region(made->region(0).last()->op == Op::Yield ? 0 : 1).last();
  if (end->op != Op::Yield) return {};
  for (const Value* value : end->operands()) made->add_result(value->type);
  return made->results();
}

void Builder::if_then(Value* condition, const std::function<void()>& then) {
  if_else(condition, [&] { return then(), Values{}; }, [] { return Values{}; });
}

ForLoop Builder::for_loop(Value* low, Value* high, Value* step, const Values& initials, const LoopBody& body) {
  Node* made = node(Op::For, {low, high, step});
  Region& region = made->add_region();
  Value* index = region.add_argument(low->type);
  Values carried;
  for (Value* initial : initials) {
    made->add_operand(initial);
    made->add_result(initial->type);
    carried.push_back(region.add_argument(initial->type));
  }
  fill(region, [&] { return body(index, carried); });
  return {made};
}

ForLoop Builder::for_each(Value* low, Value* high, const std::function<void(Value*)>& body) {
  return for_loop(low, high, constant(low->type, 1), {}, [&](Value* index, const Values&) {
    body(index);
    return Values{};
  });
}

Node* Builder::grid(Values group_counts, Values group_sizes, const GridBody& body) {
  group_counts.resize(3, i32(1));
  group_sizes.resize(3, i32(1));
  Node* made = node(Op::Grid, group_counts);
  for (Value* size : group_sizes) made->add_operand(size);
  Region& region = made->add_region();
  for (int i = 0; i < 6; ++i) region.add_argument(Type::I32);
  const Values& ids = region.arguments();
  fill(region, [&] {
    body({ids.begin(), ids.begin() + 3}, {ids.begin() + 3, ids.end()});
    return Values{};
  });
  return made;
}

}  // namespace landspout::ir
