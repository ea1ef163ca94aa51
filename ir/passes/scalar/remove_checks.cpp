#include "ir/passes/scalar/remove_checks.h"

#include <algorithm>

#include "ir/analysis/affine.h"
#include "ir/analysis/product.h"
#include "ir/builder.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

std::string_view describe(Reason reason) {
  switch (reason) {
    case Reason::Bounds: return "bounds check";
    case Reason::Null: return "null check";
    case Reason::Divisor: return "check for a zero divisor";
    case Reason::Cast: return "cast check";
    case Reason::Size: return "check for a negative size";
    case Reason::Throw: return "throw";
    default: return "limit check";
  }
}

/// Whether the value changes while the program runs. Deciding a condition on the arguments alone would compile anew
/// for each setting of a flag, to save a branch that every thread takes alike.
bool varies(Value* value, const Node* at, Speculation& speculation) { return !speculation.peek(value, at).is_point(); }

Value* decide_comparison(Node* node, Speculation& speculation) {
  if (!is_integer(node->operand(0)->type)) return nullptr;
  if (!varies(node->operand(0), node, speculation) && !varies(node->operand(1), node, speculation)) return nullptr;
  const Interval outcome = speculation.peek(node->result(), node);
  if (!outcome.is_point() || !speculation.is_within(node->result(), outcome, node)) return nullptr;
  return node->function().constant(Type::Bool, outcome.low);
}

Value* decide_extreme(Node* node, Speculation& speculation) {
  Value* a = node->operand(0);
  Value* b = node->operand(1);
  if (!varies(a, node, speculation) && !varies(b, node, speculation)) return nullptr;
  if (speculation.compares(Op::Le, a, b, node)) return node->op == Op::Min ? a : b;
  if (speculation.compares(Op::Le, b, a, node)) return node->op == Op::Min ? b : a;
  return nullptr;
}

Value* divide_unsigned(Node* node, Speculation& speculation) {
  Value* a = node->operand(0);
  Value* b = node->operand(1);
  if (!varies(a, node, speculation) || !speculation.is_at_least(a, 0, node) || !speculation.is_at_least(b, 1, node))
    return nullptr;
  return Builder(node).op(node->op == Op::Div ? Op::UDiv : Op::URem, {a, b});
}

Value* improve(Node* node, Speculation& speculation) {
  if (class_of(node->op) == OpClass::Compare) return decide_comparison(node, speculation);
  if (!is_integer(node->result()->type)) return nullptr;
  switch (node->op) {
    case Op::Min:
    case Op::Max: return decide_extreme(node, speculation);
    case Op::Div:
    case Op::Rem: return divide_unsigned(node, speculation);
    default: return nullptr;
  }
}

/// A test of `y + dy` says nothing of the range of `(c * height + y) + dy`, until that is written with `y + dy` in it.
/// Returns the index in terms of the sums that the branches around the guard test; null if there are none.
Value* regroup(Value* index, Node* guard) {
  const Node* outermost = guard;
  while (outermost->owner() != nullptr) outermost = outermost->owner();
  if (outermost == guard) return nullptr;
  Builder builder(guard);
  Polynomial rest = Polynomial::of(index);
  Value* tested_part = nullptr;
  for (const Condition& condition : conditions_of(*guard, *outermost)) {
    const Node* test = condition.test->node;
    if (test == nullptr || class_of(test->op) != OpClass::Compare) continue;
    for (Value* tested : test->operands()) {
      const Polynomial sum = tested->type == index->type ? Polynomial::of(tested) : Polynomial();
      if (sum.terms().size() < 2) continue;
      const auto is_plain = [](const auto& term) { return term.first.size() == 1 && std::abs(term.second) == 1; };
      const auto last = std::find_if(sum.terms().rbegin(), sum.terms().rend(), is_plain);
      if (last == sum.terms().rend()) continue;
      const std::optional<Polynomial> stride = rest.stride(last->first[0]);
      if (!stride || stride->is_zero()) continue;
      const Polynomial scale = *stride * Polynomial(last->second);
      rest = rest - scale * sum;
      Value* part = builder.mul(tested, scale.build(builder, index->type));
      tested_part = tested_part != nullptr ? builder.add(tested_part, part) : part;
    }
  }
  return tested_part != nullptr ? builder.add(tested_part, rest.build(builder, index->type)) : nullptr;
}

bool always_passes(Node* guard, Speculation& speculation) {
  if (speculation.is_true(guard->operand(0), guard)) return true;
  const Node* test = guard->operand(0)->defined_by(Op::ULt);
  Value* index = test != nullptr ? regroup(test->operand(0), guard) : nullptr;
  return index != nullptr && speculation.compares(Op::ULt, index, test->operand(1), guard);
}

/// Marks the arithmetic that leads to `index`. Other arithmetic, such as hashing, wraps on purpose and gains nothing.
bool mark_exact(const Value* index, Speculation& speculation, int depth) {
  constexpr int kMaxDepth = 8;
  Node* node = index->node;
  if (node == nullptr || node->attributes.no_wrap || depth > kMaxDepth) return false;
  if (node->op != Op::Add && node->op != Op::Sub && node->op != Op::Mul && node->op != Op::Shl) return false;
  if (!varies(node->result(), node, speculation) ||
      !speculation.is_exact(node->op, node->operand(0), node->operand(1), node))
    return false;
  node->attributes.no_wrap = true;
  for (const Value* operand : node->operands()) mark_exact(operand, speculation, depth + 1);
  return true;
}

}  // namespace

bool remove_checks(Function& function, PassContext& context) {
  std::vector<Node*> needless;
  for (Node* guard : collect(function.body(), Op::Guard)) {
    const Reason reason = guard->attributes.reason;
    const std::string what(describe(reason));
    if (always_passes(guard, context.speculation)) {
      context.applied(guard, what + " is proved before launch");
    } else if (context.options.unchecked && reason != Reason::Throw && reason != Reason::Limit) {
      context.applied(guard, what + " is dropped, as --unchecked asks");
    } else {
      context.declined(guard, what + " stays: the lengths and scalars alone do not prove it");
      continue;
    }
    needless.push_back(guard);
  }
  for (Node* guard : needless) guard->erase();
  return !needless.empty();
}

bool close_clamps(Function& function, PassContext& context) {
  const auto is_argument = [&](const Value* value) { return value->region == &function.body(); };
  bool changed = false;
  for (Node* upper : collect(function.body(), Op::Min)) {
    const Node* lower = upper->operand(0)->defined_by(Op::Max);
    Value* high = upper->operand(1);
    if (lower == nullptr || !is_integer(high->type) || !is_argument(high) || !is_argument(lower->operand(1)) ||
        !context.speculation.compares(Op::Le, high, lower->operand(1), upper))
      continue;
    upper->replace_with({high});
    changed = true;
  }
  return changed;
}

bool use_ranges(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect_if(function.body(), [](const Node* any) { return is_pure(any->op); })) {
    Value* better = improve(node, context.speculation);
    if (better == nullptr) continue;
    node->replace_with({better});
    changed = true;
  }
  for (const Node* access : collect_if(function.body(), [](const Node* any) { return is_access(any->op); })) {
    changed |= mark_exact(access->operand(1), context.speculation, 0);
  }
  return changed;
}

}  // namespace landspout::ir
