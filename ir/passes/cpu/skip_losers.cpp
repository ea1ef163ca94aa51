#include "ir/passes/cpu/skip_losers.h"

#include <algorithm>

#include "ir/clone.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kVectorsInABlock = 8;
/// Of so many blocks of random data, about half have a winner.
constexpr int kFewestBlocks = 4;

int block_length(const DeviceTraits& device) { return kVectorsInABlock * lane_count(device); }

Value* differs(Builder& builder, Value* a, Value* b) {
  if (!is_float(a->type)) return builder.op(Op::Ne, {a, b});
  const Type bits = a->type == Type::F64 ? Type::I64 : Type::I32;
  return builder.op(Op::Ne, {builder.bitcast(a, bits), builder.bitcast(b, bits)});
}

/// Whether any iteration of the range would change these carried values.
Value* has_winner(Builder& builder, ForLoop loop, Value* low, Value* high, const Values& standing) {
  const ForLoop trial =
      builder.for_loop(low, high, builder.i32(1), {builder.i32(0)}, [&](Value* index, const Values& seen) {
        Cloner cloner;
        cloner.map(loop.index(), index);
        for (size_t i = 0; i < standing.size(); ++i) cloner.map(loop.carried(i), standing[i]);
        const Values next = cloner.clone_body(builder, loop.body());
        Value* wins = builder.boolean(false);
        for (size_t i = 0; i < next.size(); ++i) wins = builder.either(wins, differs(builder, next[i], standing[i]));
        return Values{builder.either(seen[0], to_cell(builder, wins))};
      });
  make_lanes(trial, {Op::Or});
  return builder.op(Op::Ne, {trial.node->result(), builder.i32(0)});
}

bool has_free_lanes(Node* node) {
  while (node != nullptr && node->op != Op::Grid && !is_lanes_loop(node)) node = node->owner();
  return node != nullptr && node->op == Op::Grid && Grid{node}.items_per_group() == 1;
}

}  // namespace

bool is_only_contests(ForLoop loop, std::span<const Accumulation> accumulations) {
  const auto is_contest = [](const Accumulation& each) { return each.contest.has_value(); };
  return !accumulations.empty() && std::ranges::all_of(accumulations, is_contest) && loop.index()->type == Type::I32 &&
         loop.step()->is_constant(1) && !has_loop(loop.body()) && !contains(*loop.node, Op::Alloc) &&
         !escapes(*loop.node) && effects_of(*loop.node).is_harmless();
}

Values skip_losers_in(ForLoop loop, const DeviceTraits& device) {
  Builder builder(loop.node);
  Value* length = builder.i64(block_length(device));
  Value* end = builder.convert(loop.high(), Type::I64);
  const auto run_block = [&](Value* first, const Values& standing) {
    Value* low = builder.convert(first, Type::I32);
    Value* high = builder.convert(builder.min(builder.add(first, length), end), Type::I32);
    const auto in_order = [&] {
      Node* copy = Cloner().clone(builder, *loop.node);
      Values operands = {low, high, loop.step()};
      operands.insert(operands.end(), standing.begin(), standing.end());
      copy->set_operands(operands);
      return copy->results();
    };
    Value* is_whole = builder.le(builder.add(first, length), end);
    const Values is_needed = builder.if_else(
        is_whole,
        [&] { return Values{has_winner(builder, loop, low, builder.add(low, block_length(device)), standing)}; },
        [&] { return Values{builder.boolean(true)}; });
    return builder.if_else(is_needed[0], in_order, [&] { return standing; });
  };
  Values results =
      builder.for_loop(builder.convert(loop.low(), Type::I64), end, length, loop.initials(), run_block).node->results();
  loop.node->replace_with(results);
  return results;
}

bool skip_losers(Function& function, PassContext& context) {
  if (context.device.has_work_groups) return false;
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    const ForLoop loop{node};
    if (loop.kind() != LoopKind::Sequential || loop.carried_count() == 0 || has_loop(loop.body()) ||
        loop.body().last()->op != Op::Yield || !has_free_lanes(node))
      continue;
    const Accumulations accumulations = find_accumulations(loop);
    if (accumulations.obstacle || !is_only_contests(loop, accumulations.found)) continue;
    Value* trips = Builder(node).trip_count(loop.low(), loop.high(), loop.step());
    changed = true;
    if (context.speculation.is_at_most(trips, int64_t{kFewestBlocks} * block_length(context.device), node)) continue;
    context.applied(node, "blocks of iterations that have no winner are skipped in vectors");
    skip_losers_in(loop, context.device);
    context.speculation.forget();
  }
  return changed;
}

}  // namespace landspout::ir
