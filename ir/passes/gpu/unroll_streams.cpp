#include "ir/passes/gpu/unroll_streams.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ir/analysis/cost.h"
#include "ir/clone.h"
#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/delay_stores.h"
#include "ir/passes/scalar/forward_memory.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/transform/nest.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kFewestStreamSteps = 4;
constexpr int kMostStreamSteps = 16;
/// With a compute unit to itself, a group has registers to spare, and nothing else to hide the latency of its loads.
constexpr int kMostLoneSteps = 64;
constexpr int kMostLoneItems = 256;
constexpr int kMostUnrolledNodes = 512;

bool is_plain_leaf(const Node* node) {
  if (node->op != Op::For || node->attributes.unroll != 0 || !node->operand(2)->is_constant(1)) return false;
  const Effects effects = effects_of(*node);
  return node->operand(2)->type == Type::I32 && !effects.may_throw && !effects.synchronizes &&
         collect_if(*node, [](const Node* inner) { return is_loop(inner->op) || inner->op == Op::Alloc; }).empty();
}

bool reads_aligned_stream(ForLoop loop, PassContext& context) {
  const Variance variance(*loop.node, {loop.index()});
  return std::ranges::any_of(loop.body().nodes(), [&](const Node* node) {
    if (node->op != Op::Load || stream_stride(*node, loop.index(), variance) != 1) return false;
    const Polynomial first = Polynomial::of(node->operand(1)).without(loop.index()) + Polynomial::of(loop.low());
    const int width = std::min(widest_access(node->operand(0), context.device), kFewestStreamSteps);
    return width > 1 && residue(first, width, context.speculation).has_value();
  });
}

/// The original loop stays, for the steps that are left over.
void unroll_by(ForLoop loop, int factor) {
  Builder builder(loop.node);
  Value* length = builder.sub(builder.max(loop.high(), loop.low()), loop.low());
  Value* steps = builder.both(length, builder.i32(-factor));
  Value* end = builder.add(loop.low(), steps);
  // Counting from zero shows that the rounds are aligned, even if the loop starts at 1.
  const ForLoop whole =
      builder.for_loop(builder.i32(0), steps, builder.i32(factor), loop.initials(), [&](Value* done, Values carried) {
        Value* first = builder.add(done, loop.low());
        for (int step = 0; step < factor; ++step) {
          Cloner cloner;
          cloner.map(loop.index(), builder.add(first, step));
          for (size_t i = 0; i < carried.size(); ++i) cloner.map(loop.carried(i), carried[i]);
          carried = cloner.clone_body(builder, loop.body());
        }
        return carried;
      });
  whole.node->attributes.unroll = loop.node->attributes.unroll = 1;
  loop.node->set_operand(0, end);
  for (size_t i = 0; i < loop.carried_count(); ++i)
    loop.node->set_operand(ForLoop::kFirstInitial + i, whole.node->result(i));
}

/// Not every driver unrolls a long, light loop by itself. Where it also stores, CUDA's own choice is better.
bool ask_to_unroll(ForLoop loop, Speculation& speculation) {
  const int cost = cost_of(*loop.node);
  if (cost * kMostStreamSteps / 2 > kMostUnrolledNodes || contains(*loop.node, Op::Store)) return false;
  if (!has_trips(loop, 8 * kMostStreamSteps, loop.node, speculation)) return false;
  loop.node->attributes.unroll = kMostStreamSteps / 2;
  return true;
}

bool has_a_unit_for_each_group(Grid grid, PassContext& context) {
  Builder builder(grid.node);
  Value* groups = builder.i64(1);
  for (size_t axis = 0; axis < 3; ++axis)
    groups = builder.mul(groups, builder.convert(grid.group_count(axis), Type::I64));
  return grid.items_per_group() <= kMostLoneItems && contains(*grid.node, Op::Barrier) &&
         context.speculation.is_at_most(groups, context.device.compute_units, grid.node);
}

/// A group on its own takes a short loop in one piece, so that all of its loads are in flight together.
bool unroll_for_lone_group(ForLoop loop, PassContext& context) {
  if (!context.device.has_early_return || escapes(*loop.node) || !contains(*loop.node, Op::Load)) return false;
  Value* length = Builder(loop.node).trip_count(loop.low(), loop.high(), loop.step());
  const int64_t most = context.speculation.peek(length, loop.node).high;
  if (most < kMostStreamSteps || most > kMostLoneSteps || most * cost_of(*loop.node) > 2 * kMostUnrolledNodes ||
      !has_a_unit_for_each_group({enclosing(loop.node, Op::Grid)}, context))
    return false;
  const auto factor = static_cast<int>(std::bit_floor(static_cast<uint64_t>(most)));
  if (!context.speculation.is_within(length, {0, 2 * factor - 1}, loop.node) ||
      context.speculation.is_at_most(length, factor - 1, loop.node))
    return false;
  context.applied(loop.node, fmt::format("takes {} steps at a time", factor));
  unroll_by(loop, factor);
  loop.node->attributes.unroll = kFewestStreamSteps;
  context.speculation.forget();
  return true;
}

bool unroll_stream(ForLoop loop, PassContext& context) {
  if (escapes(*loop.node)) return false;
  if (cost_of(*loop.node) * kFewestStreamSteps > kMostUnrolledNodes) return false;
  if (!reads_aligned_stream(loop, context) &&
      !(works_in_place(loop) && is_bound_by_latency({enclosing(loop.node, Op::Grid)}, context)))
    return false;
  Builder builder(loop.node);
  Value* length = builder.trip_count(loop.low(), loop.high(), loop.step());
  auto factor = static_cast<int>(
      magnitude(length, 4 * kFewestStreamSteps, 4 * kMostStreamSteps, loop.node, context.speculation) / 4);
  while (factor * cost_of(*loop.node) > kMostUnrolledNodes) factor /= 2;
  context.applied(loop.node, fmt::format("takes {} steps at a time", factor));
  unroll_by(loop, factor);
  context.speculation.forget();
  return true;
}

}  // namespace

bool unroll_streams(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (const Node* grid : collect(function.body(), Op::Grid)) {
    for (Node* loop : collect_if(*grid, is_plain_leaf))
      changed |= unroll_for_lone_group({loop}, context) || unroll_stream({loop}, context) ||
                 ask_to_unroll({loop}, context.speculation);
  }
  if (changed) {
    // A step may read what the one before it wrote.
    simplify(function);
    forward_memory(function, context);
  }
  return changed;
}

}  // namespace landspout::ir
