#include "ir/passes/loops/phases.h"

#include <algorithm>

#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// With this many rows that a group can share, each goes through the phases by itself, and no launch waits for them.
constexpr int64_t kManyRows = 16;
constexpr int64_t kMostColumns = 1 << 15;

/// The outermost of the parallel loops that do nothing but run `loop`, and change neither its range nor `pivot`.
Node* outermost_around(ForLoop loop, const Polynomial& pivot, Speculation& speculation) {
  Node* outermost = loop.node;
  while (outermost->owner() != nullptr && is_parallel_for(outermost->owner())) {
    Node* outer = outermost->owner();
    const Effects effects = effects_of(*outer);
    const auto is_idle = [&](const Node* node) {
      return node == outermost || node->op == Op::Yield || is_repeatable(*node, effects);
    };
    const auto varies = [&](const Value* value) { return outer->defines_inside(value); };
    if (effects.may_throw || !outer->results().empty() || !std::ranges::all_of(outer->region().nodes(), is_idle) ||
        varies(loop.low()) || varies(loop.high()) || pivot.has_factor(varies))
      break;
    const auto has_at_most = [&](ForLoop some, int64_t trips) {
      return speculation.is_at_most(Builder(outer).trip_count(some.low(), some.high(), some.step()), trips, outer);
    };
    if (!has_at_most({outer}, kManyRows - 1) && has_at_most(loop, kMostColumns)) break;
    outermost = outer;
  }
  return outermost;
}

}  // namespace

Value* find_pivot(LoopNest& nest, const Node* a, const Node* b) {
  const ForLoop loop{nest.root()};
  const auto varies = [&](const Value* factor) { return loop.node->defines_inside(factor); };
  for (auto [moving, resting] : nest.subscripts(a, b)) {
    if (moving.stride(loop.index()) == Polynomial()) std::swap(moving, resting);
    const std::optional<Polynomial> stride = moving.stride(loop.index());
    if (!stride || stride->is_zero() || resting.stride(loop.index()) != Polynomial() || !loop.step()->is_constant(1))
      continue;
    const Polynomial pivot = (resting - moving).without(varies).divide(*stride).first;
    Builder builder(outermost_around(loop, pivot, nest.speculation()));
    return pivot.build(builder, loop.index()->type);
  }
  return nullptr;
}

void run_in_phases(ForLoop loop, Value* pivot, Speculation& speculation) {
  Node* outermost = outermost_around(loop, Polynomial({pivot}, 1), speculation);
  Builder builder(outermost);
  Value* first = builder.min(builder.max(pivot, loop.low()), loop.high());
  Value* after = builder.add(first, builder.convert(builder.lt(first, loop.high()), first->type));
  Values results = outermost->results();
  const auto run_phase = [&](Value* phase, const Values& carried) {
    const auto choose = [&](Value* early, Value* middle, Value* late) {
      return builder.select(builder.eq(phase, builder.i32(0)), early,
                            builder.select(builder.eq(phase, builder.i32(1)), middle, late));
    };
    loop.node->set_operand(0, choose(loop.low(), first, after));
    loop.node->set_operand(1, choose(first, after, loop.high()));
    for (size_t i = 0; i < carried.size(); ++i) outermost->set_operand(ForLoop::kFirstInitial + i, carried[i]);
    builder.insert(outermost);
    return results;
  };
  const ForLoop phases =
      builder.for_loop(builder.i32(0), builder.i32(3), builder.i32(1), ForLoop{outermost}.initials(), run_phase);
  for (Value* result : results)
    replace_uses_if(result, phases.node->result(result->index),
                    [&](const Node* user) { return !phases.node->contains(user); });
}

}  // namespace landspout::ir
