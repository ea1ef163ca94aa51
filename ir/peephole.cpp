#include "ir/peephole.h"

#include <algorithm>
#include <cmath>

#include "ir/fold.h"

namespace landspout::ir {
namespace {

/// The node, if `value` is `op(x, constant)`.
Node* with_constant(const Value* value, Op op) {
  Node* node = value->defined_by(op);
  return node != nullptr && node->operand(1)->is_constant() ? node : nullptr;
}

double float_value(const Value* constant) {
  return constant->type == Type::F32 ? as_f32(constant->bits) : as_f64(constant->bits);
}

Value* fold_constants(const Builder& builder, Op op, Type type, const Values& operands) {
  if (operands.empty() || operands.size() > 3) return nullptr;
  std::array<Bits, 3> bits{};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i]->is_constant()) return nullptr;
    bits[i] = operands[i]->bits;
  }
  const std::optional<Bits> result = fold(op, type, operands.back()->type, {bits.data(), operands.size()});
  return result ? builder.constant(type, *result) : nullptr;
}

Value* simplify_negation(Builder& builder, Value* condition) {
  const Node* test = condition->node;
  if (test == nullptr || class_of(test->op) != OpClass::Compare) return nullptr;
  Value* a = test->operand(0);
  Value* b = test->operand(1);
  if (test->op == Op::Eq || test->op == Op::Ne) return builder.op(test->op == Op::Eq ? Op::Ne : Op::Eq, {a, b});
  if (is_float(a->type) || test->op == Op::ULt) return nullptr;
  return builder.op(test->op == Op::Lt ? Op::Le : Op::Lt, {b, a});
}

Value* simplify_integer_with_constant(Builder& builder, Op op, Value* a, Value* b) {
  const Type type = a->type;
  if (is_combiner(op)) {
    if (b->bits == identity_of(op, type)) return a;
    if ((op == Op::Mul || op == Op::And) && b->bits == 0) return b;
    if (op == Op::Or && b->bits == identity_of(Op::And, type)) return b;
    if (const Node* inner = with_constant(a, op)) {
      return builder.op(op, {inner->operand(0), builder.op(op, {inner->operand(1), b})});
    }
  }
  switch (op) {
    case Op::Sub: return builder.add(a, builder.op(Op::Neg, {b}));
    case Op::Mul:
      if (const Node* sum = with_constant(a, Op::Add)) {
        return builder.add(builder.mul(sum->operand(0), b), builder.mul(sum->operand(1), b));
      }
      return nullptr;
    case Op::Xor: return type == Type::Bool ? simplify_negation(builder, a) : nullptr;
    case Op::Div:
    case Op::UDiv: return b->bits == 1 ? a : nullptr;
    case Op::Rem:
    case Op::URem: return b->bits == 1 ? builder.constant(type, 0) : nullptr;
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return b->bits % bit_width(type) == 0 ? a : nullptr;
    default: return nullptr;
  }
}

/// `x < y || x == y` and `x <= y && x != y`, which is what a test of `compare(x, y)` comes to.
Value* join_comparisons(Builder& builder, Op op, const Value* order, const Value* equality) {
  const Node* first = order->defined_by(op == Op::Or ? Op::Lt : Op::Le);
  const Node* second = equality->defined_by(op == Op::Or ? Op::Eq : Op::Ne);
  if (first == nullptr || second == nullptr || !std::ranges::is_permutation(first->operands(), second->operands()))
    return nullptr;
  return builder.op(op == Op::Or ? Op::Le : Op::Lt, first->operands());
}

Value* simplify_integer(Builder& builder, Op op, Value* a, Value* b) {
  if (b->is_constant()) return simplify_integer_with_constant(builder, op, a, b);
  if (a == b && (op == Op::And || op == Op::Or || op == Op::Min || op == Op::Max)) return a;
  if (a == b && (op == Op::Sub || op == Op::Xor)) return builder.constant(a->type, 0);
  if (op == Op::Or || op == Op::And) {
    Value* joined = join_comparisons(builder, op, a, b);
    return joined != nullptr ? joined : join_comparisons(builder, op, b, a);
  }
  if (op != Op::Add && op != Op::Sub) return nullptr;
  if (const Node* sum = with_constant(a, Op::Add))
    return builder.add(builder.op(op, {sum->operand(0), b}), sum->operand(1));
  if (const Node* sum = with_constant(b, Op::Add))
    return builder.op(op, {builder.op(op, {a, sum->operand(0)}), sum->operand(1)});
  if (const Node* sum = a->defined_by(Op::Add); sum != nullptr && op == Op::Sub) {
    if (sum->operand(0) == b) return sum->operand(1);
    if (sum->operand(1) == b) return sum->operand(0);
  }
  return nullptr;
}

Value* simplify_float(Builder& builder, Op op, Value* a, Value* b) {
  if (!b->is_constant()) return nullptr;
  if (is_combiner(op) && b->bits == identity_of(op, b->type)) return a;
  int exponent = 0;
  const bool power_of_two = std::abs(std::frexp(float_value(b), &exponent)) == 0.5 && std::abs(exponent) < 120;
  if (op != Op::Div || !power_of_two) return nullptr;
  return builder.mul(a, builder.convert(builder.f64(1 / float_value(b)), b->type));
}

/// `condition ? x : y`, where `y` is a constant or another such choice and `x` a constant: javac's booleans and `lcmp`.
bool is_choice_of_constants(const Value* value, int depth = 2) {
  if (value->is_constant()) return true;
  const Node* choice = value->defined_by(Op::Select);
  return choice != nullptr && depth > 0 && is_choice_of_constants(choice->operand(1), depth - 1) &&
         is_choice_of_constants(choice->operand(2), depth - 1);
}

Value* simplify_comparison(Builder& builder, Op op, Value* a, Value* b) {
  if (a == b && !is_float(a->type)) return builder.boolean(op == Op::Eq || op == Op::Le);
  if (const Node* choice = a->defined_by(Op::Select); choice && b->is_constant() && is_choice_of_constants(a)) {
    return builder.select(choice->operand(0), builder.op(op, {choice->operand(1), b}),
                          builder.op(op, {choice->operand(2), b}));
  }
  if (const Node* choice = b->defined_by(Op::Select); choice && a->is_constant() && is_choice_of_constants(b)) {
    return builder.select(choice->operand(0), builder.op(op, {a, choice->operand(1)}),
                          builder.op(op, {a, choice->operand(2)}));
  }
  if ((op != Op::Eq && op != Op::Ne) || !b->is_constant()) return nullptr;
  const Node* widening = a->defined_by(Op::Convert);
  Value* flag = widening != nullptr && is_integer(a->type) ? widening->operand(0) : a;
  if (flag->type != Type::Bool) return nullptr;
  if (b->bits != 0 && b->bits != 1) return builder.boolean(op == Op::Ne);
  return (op == Op::Eq) == (b->bits == 1) ? flag : builder.negate(flag);
}

bool negates(const Value* negation, const Value* value) {
  const Node* node = negation->node;
  if (node == nullptr || node->operands().empty() || node->operands().back() != value) return false;
  return node->op == Op::Neg || (node->op == Op::Sub && node->operand(0)->is_constant(0));
}

Value* simplify_select(Builder& builder, Value* condition, Value* a, Value* b) {
  if (condition->is_constant()) return condition->bits != 0 ? a : b;
  if (a == b) return a;
  if (const Node* negation = with_constant(condition, Op::Xor)) return builder.select(negation->operand(0), b, a);
  if (a->type == Type::Bool) {
    if (a->is_constant()) return a->bits ? builder.either(condition, b) : builder.both(builder.negate(condition), b);
    if (b->is_constant()) return b->bits ? builder.either(builder.negate(condition), a) : builder.both(condition, a);
  }
  const Node* test = condition->node;
  if (!is_integer(a->type) || test == nullptr || (test->op != Op::Lt && test->op != Op::Le)) return nullptr;
  if (test->operand(0) == a && test->operand(1) == b) return builder.min(a, b);
  if (test->operand(0) == b && test->operand(1) == a) return builder.max(a, b);
  if (test->operands() == Values{b, builder.constant(a->type, 0)} && negates(a, b)) return builder.op(Op::Abs, {b});
  if (test->operands() == Values{builder.constant(a->type, 0), a} && negates(b, a)) return builder.op(Op::Abs, {a});
  return nullptr;
}

/// The float that a double is known to equal, or null.
Value* as_exact_float(const Builder& builder, Value* value) {
  if (const Node* widening = value->defined_by(Op::Convert)) {
    return widening->operand(0)->type == Type::F32 ? widening->operand(0) : nullptr;
  }
  if (!value->is_constant()) return nullptr;
  const auto narrowed = static_cast<float>(as_f64(value->bits));
  return narrowed == as_f64(value->bits) ? builder.f32(narrowed) : nullptr;
}

/// A double has over twice a float's digits, so rounding an operation on floats twice equals rounding it once.
Value* compute_in_float(Builder& builder, const Node& node) {
  const OpClass kind = class_of(node.op);
  if (kind != OpClass::Binary && kind != OpClass::Unary && !is_math(node.op)) return nullptr;
  Values narrowed;
  for (Value* operand : node.operands()) narrowed.push_back(as_exact_float(builder, operand));
  return std::ranges::count(narrowed, nullptr) == 0 ? builder.op(node.op, narrowed) : nullptr;
}

Value* simplify_conversion(Builder& builder, Type to, Value* value) {
  if (value->type == to) return value;
  if (value->node == nullptr) return nullptr;
  if (value->node->op == Op::Convert) {
    Value* source = value->node->operand(0);
    const bool exact = source->type == Type::Bool || (source->type == Type::I32 && value->type == Type::I64) ||
                       (source->type == Type::F32 && value->type == Type::F64);
    return exact ? builder.convert(source, to) : nullptr;
  }
  return to == Type::F32 && value->type == Type::F64 ? compute_in_float(builder, *value->node) : nullptr;
}

Value* simplify_bitcast(Type to, Value* value) {
  if (value->type == to) return value;
  const Node* inner = value->defined_by(Op::Bitcast);
  return inner != nullptr && inner->operand(0)->type == to ? inner->operand(0) : nullptr;
}

Value* simplify_power(Builder& builder, Value* base, const Value* exponent) {
  if (!exponent->is_constant()) return nullptr;
  if (float_value(exponent) == 2) return builder.mul(base, base);
  return float_value(exponent) == 1 ? base : nullptr;
}

}  // namespace

Value* peephole(Builder& builder, Op op, Type type, const Values& operands) {
  if (Value* constant = fold_constants(builder, op, type, operands)) return constant;
  const bool commutes = is_combiner(op) || op == Op::Eq || op == Op::Ne;
  if (commutes && operands[0]->is_constant()) return builder.pure(op, type, {operands[1], operands[0]});
  if (class_of(op) == OpClass::Compare) return simplify_comparison(builder, op, operands[0], operands[1]);
  if (class_of(op) == OpClass::Binary) {
    return (is_float(type) ? simplify_float : simplify_integer)(builder, op, operands[0], operands[1]);
  }
  switch (op) {
    case Op::Select: return simplify_select(builder, operands[0], operands[1], operands[2]);
    case Op::Convert: return simplify_conversion(builder, type, operands[0]);
    case Op::Bitcast: return simplify_bitcast(type, operands[0]);
    case Op::Pow: return simplify_power(builder, operands[0], operands[1]);
    default: return nullptr;
  }
}

}  // namespace landspout::ir
