#include "ir/passes/gpu/row_loop.h"

#include <algorithm>
#include <unordered_set>

#include "ir/analysis/loop_nest.h"
#include "ir/clone.h"
#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/step_order.h"
#include "ir/transform/rewrite.h"
#include "ir/transform/split_branches.h"

namespace landspout::ir {
namespace {

constexpr size_t kMostStaged = 4;
constexpr int64_t kShortestRow = 16;
constexpr int64_t kLongRow = 4096;

bool split_fold(RowLoop& row) {
  const Values& arguments = row.loop.body().arguments();
  std::unordered_set<const Value*> in_order(arguments.begin() + 1, arguments.end());
  const Effects whole = effects_of(*row.loop.node);
  for (Node* node : row.loop.body().nodes()) {
    const Values inputs = inputs_of(*node);
    if (node->op != Op::Yield && std::ranges::none_of(inputs, [&](const Value* v) { return in_order.contains(v); })) {
      row.terms.push_back(node);
      continue;
    }
    const Effects own = effects_of(*node);
    // A loop in the fold would leave all but one work-item idle.
    if (!own.is_harmless() || !commutes(own, whole) || has_loop(*node)) return false;
    in_order.insert(node->results().begin(), node->results().end());
    if (node->op != Op::Yield) row.fold.push_back(node);
    for (Value* input : inputs) {
      const bool is_term = input->node != nullptr && row.loop.node->defines_inside(input) && !in_order.contains(input);
      if (is_term && std::ranges::count(row.staged, input) == 0) row.staged.push_back(input);
    }
  }
  return !row.staged.empty() && row.staged.size() <= kMostStaged;
}

void classify_accesses(RowLoop& row, const Variance& by_row, const Value* across) {
  row.has_uniform_range = (by_row.of(row.loop.low()) | by_row.of(row.loop.high())) == 0;
  const Variance by_step(*row.loop.node, {row.loop.index()});
  walk(*row.loop.node, [&](const Node* node) {
    int64_t between_rows = stream_stride(*node, across, by_row);
    if (between_rows > kMostStreamStride && stays_close(node->operand(1), across, by_row)) between_rows = 1;
    const int64_t between_steps = stream_stride(*node, row.loop.index(), by_step);
    row.streams_along_row |=
        between_rows > kMostStreamStride && between_steps > 0 && between_steps <= kMostStreamStride;
    row.streams_across_rows |=
        between_steps > kMostStreamStride && between_rows > 0 && between_rows <= kMostStreamStride;
  });
}

}  // namespace

Values RowLoop::fold_step(Builder& builder, Value* index, const Values& values, const Values& carried) const {
  Cloner cloner;
  cloner.map(loop.index(), index);
  for (size_t i = 0; i < carried.size(); ++i) cloner.map(loop.carried(i), carried[i]);
  cloner.map(staged, values);
  for (const Node* node : fold) cloner.clone(builder, *node);
  return cloner.lookup(builder, loop.body().last()->operands());
}

std::optional<RowLoop> as_row_loop(Node* node, const Variance& by_row, const Value* across, PassContext& context) {
  Speculation& speculation = context.speculation;
  if (node->op != Op::For || !node->operand(2)->is_constant(1) || node->operand(2)->type != Type::I32 || escapes(*node))
    return std::nullopt;
  RowLoop row{{node}};
  if (!has_free_steps(row.loop, context)) return std::nullopt;
  row.combiners = free_combiners(row.loop);
  if (!row.combiners && effects_of(*node).is_harmless()) split_branches_at_carried(row.loop);
  if (!row.combiners && !split_fold(row)) return std::nullopt;
  classify_accesses(row, by_row, across);
  Builder builder(node);
  Value* length = builder.trip_count(row.loop.low(), row.loop.high(), row.loop.step());
  if (speculation.peek(length, node).high < Nest::kMaxNarrowCount)
    row.length = magnitude(length, kShortestRow, kLongRow, node, speculation);
  return row.length == kShortestRow ? std::nullopt : std::optional(row);
}

}  // namespace landspout::ir
