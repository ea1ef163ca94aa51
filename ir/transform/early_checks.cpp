#include "ir/transform/early_checks.h"

#include <algorithm>

#include "ir/analysis/affine.h"
#include "ir/clone.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr int kFewestSteps = 8;

/// Whether the guard is `base + index < length`, unsigned, with a base and a length from outside the loop.
bool slides_with(ForLoop loop, const Node* guard) {
  const Node* test = guard->operand(0)->node;
  if (test == nullptr || test->op != Op::ULt || test->operand(0)->type != Type::I32) return false;
  const auto is_inside = [&](const Value* value) {
    return value->region == &loop.body() || (value->node != nullptr && loop.node->contains(value->node));
  };
  const Polynomial index = Polynomial::of(test->operand(0));
  return index.stride(loop.index()) == Polynomial(1) && !index.without(loop.index()).has_factor(is_inside) &&
         !is_inside(test->operand(1));
}

/// In unsigned arithmetic, so nothing overflows. The answer for a loop without steps does not matter.
Value* always_passes(Builder& builder, ForLoop loop, const Node* guard) {
  const Node* test = guard->operand(0)->node;
  Value* length = test->operand(1);
  Value* base = Polynomial::of(test->operand(0)).without(loop.index()).build(builder, Type::I32);
  Value* first = builder.add(base, loop.low());
  Value* further_steps = builder.add(builder.sub(loop.high(), loop.low()), -1);
  Value* starts_within = builder.op(Op::ULt, {first, length});
  return builder.both(starts_within, builder.op(Op::ULt, {further_steps, builder.sub(length, first)}));
}

}  // namespace

Node* copy_without_checks(ForLoop loop, Speculation& speculation) {
  const std::vector<Node*> guards = collect(*loop.node, Op::Guard);
  if (guards.empty() || loop.index()->type != Type::I32 ||
      !std::ranges::all_of(guards, [&](const Node* guard) { return slides_with(loop, guard); }))
    return nullptr;
  Builder builder(loop.node);
  if (speculation.is_at_most(builder.trip_count(loop.low(), loop.high(), loop.step()), kFewestSteps - 1, loop.node))
    return nullptr;
  Value* is_safe = builder.boolean(true);
  for (const Node* guard : guards) is_safe = builder.both(is_safe, always_passes(builder, loop, guard));
  Node* copy = nullptr;
  const auto unchecked = [&] {
    copy = Cloner().clone(builder, *loop.node);
    for (Node* guard : collect(*copy, Op::Guard)) guard->erase();
    return copy->results();
  };
  const auto checked = [&] { return Cloner().clone(builder, *loop.node)->results(); };
  loop.node->replace_with(builder.if_else(is_safe, unchecked, checked));
  speculation.forget();
  return copy;
}

}  // namespace landspout::ir
