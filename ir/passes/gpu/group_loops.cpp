#include "ir/passes/gpu/group_loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ir/analysis/cost.h"
#include "ir/clone.h"
#include "ir/transform/early_checks.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kMostAlignment = 16;
constexpr int kMostSteps = 16;
constexpr int kMostUnrolledCost = 512;
constexpr int64_t kMostStride = 1 << 24;
/// A stride up to the largest group's is a tuning constant of the program; a longer one follows the size of the data.
constexpr int64_t kMostBakedStride = 1024;

bool mask_remainder(Node* node, Speculation& speculation) {
  Value* dividend = node->operand(0);
  const Value* divisor = node->operand(1);
  if (dividend->type != Type::I32 || !divisor->is_constant() || divisor->bits < 4 ||
      !std::has_single_bit(static_cast<uint64_t>(divisor->bits)) || speculation.peek(dividend, node).is_point())
    return false;
  int64_t multiple = 1;
  while (2 * multiple < divisor->bits && speculation.is_multiple(dividend, 2 * multiple)) multiple *= 2;
  if (multiple == 1 || !speculation.is_at_least(dividend, 0, node)) return false;
  Builder builder(node);
  node->replace_with({builder.both(dividend, builder.constant(Type::I32, divisor->bits - multiple))});
  speculation.forget();
  return true;
}

bool drop_zero_bits(Node* node, Speculation& speculation) {
  const Value* mask = node->operand(1);
  if (mask->type != Type::I32 || !mask->is_constant() || mask->bits < 1 || mask->bits >= kMostAlignment ||
      !std::has_single_bit(static_cast<uint64_t>(mask->bits) + 1) ||
      speculation.peek(node->operand(0), node).is_point() || !speculation.is_multiple(node->operand(0), mask->bits + 1))
    return false;
  node->replace_with({Builder(node).i32(0)});
  speculation.forget();
  return true;
}

/// Whether a work-item does it without regard to the others of its group.
bool is_plain(const Node* node) {
  if (node->op == Op::Load || node->op == Op::Store) return !node->attributes.ordered;
  return is_pure(node->op) || node->op == Op::Guard || node->op == Op::If || node->op == Op::Yield;
}

bool is_plain_loop(const Node* node) {
  return node->op == Op::For && ForLoop{const_cast<Node*>(node)}.kind() == LoopKind::Sequential &&
         node->operand(2)->type == Type::I32 && node->attributes.unroll == 0 &&
         collect_if(*node, std::not_fn(is_plain)).empty() && enclosing(node, Op::Grid) != nullptr;
}

bool change_plain_loops(Function& function, PassContext& context, bool (*change)(ForLoop, PassContext&)) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (Node* loop : collect_if(function.body(), is_plain_loop)) {
    if (!change({loop}, context)) continue;
    context.speculation.forget();
    changed = true;
  }
  return changed;
}

bool check_before(ForLoop loop, PassContext& context) {
  Node* unchecked = copy_without_checks(loop, context.speculation);
  if (unchecked != nullptr) context.applied(unchecked, "the bounds are checked once, before the loop");
  return unchecked != nullptr;
}

/// The original loop stays, for the steps that are left over. Every index here is one that it would have reached.
void unroll_by(ForLoop loop, Value* step, int factor) {
  Builder builder(loop.node);
  Value* end = builder.sub(loop.high(), builder.mul(step, factor - 1));
  Value* leap = builder.mul(step, factor);
  Values initials = loop.initials();
  initials.push_back(loop.low());
  const ForLoop whole = builder.for_loop(loop.low(), end, leap, initials, [&](Value* first, Values carried) {
    carried.pop_back();
    for (int i = 0; i < factor; ++i) {
      Cloner cloner;
      Value* index = builder.add(first, builder.mul(step, i));
      if (index != first) index->node->attributes.no_wrap = true;
      cloner.map(loop.index(), index);
      for (size_t k = 0; k < carried.size(); ++k) cloner.map(loop.carried(k), carried[k]);
      carried = cloner.clone_body(builder, loop.body());
    }
    carried.push_back(builder.add(first, leap));
    return carried;
  });
  whole.node->attributes.unroll = loop.node->attributes.unroll = 1;
  loop.node->set_operand(0, whole.node->results().back());
  for (size_t i = 0; i < loop.carried_count(); ++i)
    loop.node->set_operand(ForLoop::kFirstInitial + i, whole.node->result(i));
}

bool unroll_stride(ForLoop loop, PassContext& context) {
  Speculation& speculation = context.speculation;
  const Effects effects = effects_of(*loop.node);
  const auto is_global = [](const Value* buffer) { return buffer->buffer.space == Space::Global; };
  if (loop.step()->is_constant(1) || !effects.is_harmless() || std::ranges::none_of(effects.reads, is_global) ||
      !speculation.is_within(loop.step(), {2, kMostStride}, loop.node) ||
      !speculation.is_at_least(loop.high(), 0, loop.node))
    return false;
  Builder builder(loop.node);
  Value* trips = builder.trip_count(loop.low(), loop.high(), loop.step());
  const int cost = cost_of(*loop.node);
  int factor = kMostSteps;
  while (factor > 1 && (factor * cost > kMostUnrolledCost || !speculation.is_at_least(trips, factor, loop.node)))
    factor /= 2;
  if (factor == 1) return false;
  Value* step = loop.step();
  if (context.options.may_bake && speculation.is_at_most(step, kMostBakedStride, nullptr)) {
    if (const std::optional<Bits> bits = speculation.pin(step)) step = builder.constant(Type::I32, *bits);
  }
  context.applied(loop.node, fmt::format("takes {} steps at a time", factor));
  unroll_by(loop, step, factor);
  return true;
}

}  // namespace

bool mask_remainders(Function& function, PassContext& context) {
  bool changed = false;
  for (const Node* grid : collect(function.body(), Op::Grid)) {
    for (Node* node : collect(*grid, Op::And)) changed |= drop_zero_bits(node, context.speculation);
    for (Node* node : collect(*grid, Op::Rem)) changed |= mask_remainder(node, context.speculation);
  }
  return changed;
}

bool check_before_loops(Function& function, PassContext& context) {
  return change_plain_loops(function, context, check_before);
}

bool unroll_strides(Function& function, PassContext& context) {
  return change_plain_loops(function, context, unroll_stride);
}

}  // namespace landspout::ir
