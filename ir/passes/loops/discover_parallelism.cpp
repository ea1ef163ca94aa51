#include "ir/passes/loops/discover_parallelism.h"

#include <algorithm>

#include "ir/analysis/loop_nest.h"
#include "ir/passes/loops/wavefront.h"
#include "ir/strict_math.h"
#include "ir/transform/nest.h"
#include "ir/transform/rewrite.h"
#include "ir/transform/scan.h"
#include "ir/transform/updates.h"

namespace landspout::ir {
namespace {

/// One work-item does fewer operations than this in the time of a launch.
constexpr int64_t kWorkWorthALaunch = 4096;

bool is_parallel_or_grid(const Node* node) {
  return node->op == Op::Grid || node->attributes.loop == LoopKind::Parallel;
}

/// So a histogram needs no annotation.
bool make_updates_atomic(ForLoop loop, PassContext& context) {
  const std::optional<std::vector<Op>> combiners = free_combiners(loop);
  if (!combiners) return false;
  LoopNest nest(loop, context.speculation);
  const std::optional<AtomicUpdates> updates = find_commuting_updates(nest, context);
  if (!updates) return false;
  for (const auto& [update, form] : *updates) make_atomic(update, form);
  loop.node->attributes.loop = LoopKind::Parallel;
  loop.node->attributes.combiners = *combiners;
  context.applied(loop.node, "this loop's updates give the same in any order, although it is not @Parallel");
  context.speculation.forget();
  return true;
}

bool extend_nest(const Node& outer, PassContext& context) {
  Node* inner = outer.region().last()->previous();
  if (inner == nullptr || inner->op != Op::For || !inner->results().empty()) return false;
  if (is_parallel_or_grid(inner)) return extend_nest(*inner, context);
  return make_parallel({inner}, context) && (extend_nest(*inner, context), true);
}

bool can_run_in_parts(ForLoop loop, const PassContext& context) {
  return loop.body().last()->op == Op::Yield && can_scan(loop, find_accumulations(loop, context.options.fast_math)) &&
         has_disjoint_iterations(loop, context.speculation);
}

bool make_accumulating(ForLoop loop, PassContext& context) {
  if (loop.carried_count() == 0 || !can_run_in_parts(loop, context)) return false;
  loop.node->attributes.role = Role::Accumulating;
  return true;
}

bool find_parallel_form(ForLoop loop, PassContext& context) {
  if (!may_not_end_after_failure(*loop.node))
    return make_parallel(loop, context) || make_updates_atomic(loop, context) || make_accumulating(loop, context);
  context.declined(loop.node,
                   "without @Parallel this loop runs in order: it may throw, and its inner loop may not end");
  return false;
}

bool search_host_code(const Region& region, PassContext& context) {
  bool changed = false;
  for (Node* node : region.nodes()) {
    if (node->op == Op::For && node->attributes.role != Role::Accumulating && !any_within(*node, is_parallel_or_grid)) {
      changed |= is_long({node}, context.speculation) && find_parallel_form({node}, context);
    }
    if (node->attributes.role == Role::Accumulating) continue;
    if (!is_parallel_or_grid(node)) {
      for (const Region* inner : node->regions()) changed |= search_host_code(*inner, context);
      // Of several checks that fail along a diagonal, the first would not be Java's.
      if (node->op == Op::For && !any_within(*node, is_parallel_or_grid) && !effects_of(*node).may_throw)
        changed |= run_as_wavefront({node}, context);
    } else if (node->op == Op::For) {
      changed |= extend_nest(*node, context);
    }
  }
  return changed;
}

}  // namespace

bool is_long(ForLoop loop, Speculation& speculation) {
  const int64_t least =
      std::max<int64_t>(contains(*loop.node, Op::For) ? kWarp : kWorkWorthALaunch / size_of(*loop.node), 2);
  if (enclosing(loop.node, Op::For) != nullptr || enclosing(loop.node, Op::Loop) != nullptr)
    return has_trips(loop, least, loop.node, speculation);
  Builder builder(loop.node);
  return !speculation.is_at_most(builder.trip_count(loop.low(), loop.high(), loop.step()), least - 1, loop.node);
}

bool make_parallel(ForLoop loop, PassContext& context) {
  const std::optional<std::vector<Op>> combiners = free_combiners(loop);
  if (!combiners || !has_disjoint_iterations(loop, context.speculation)) return false;
  loop.node->attributes.loop = LoopKind::Parallel;
  loop.node->attributes.combiners = *combiners;
  context.applied(loop.node, "this loop's iterations are independent, although it is not @Parallel");
  return true;
}

bool can_run_apart(ForLoop loop, const PassContext& context) {
  LoopNest nest(loop, context.speculation);
  return (free_combiners(loop) && find_commuting_updates(nest, context)) || can_run_in_parts(loop, context);
}

std::optional<AtomicUpdates> find_commuting_updates(LoopNest& nest, const PassContext& context) {
  const ForLoop loop{nest.root()};
  if (nest.needs_order()) return std::nullopt;
  const bool may_round = context.options.fast_math && !is_strict_math(*loop.node);
  AtomicUpdates updates;
  for (const std::vector<Node*>& accesses : nest.arrays()) {
    const auto stores_alike = [&](const Node* access) {
      return access->op == Op::Store && access->operand(2) == accesses[0]->operands().back() &&
             nest.is_invariant(access->operand(2));
    };
    if (nest.are_independent(accesses, {loop, loop}) || std::ranges::all_of(accesses, stores_alike)) continue;
    const std::vector<Update> found = find_updates(nest, {accesses.begin(), accesses.end()}).found;
    if (2 * found.size() != accesses.size() ||
        (is_float(type_of(accesses[0]->operand(0)->buffer.element)) && !may_round))
      return std::nullopt;
    for (const Update& update : found) {
      const std::optional<AtomicForm> form = atomic_form(update);
      if (!form || form->is_observed || form->combiner != atomic_form(found.front())->combiner) return std::nullopt;
      updates.emplace_back(update, *form);
    }
  }
  return updates;
}

bool discover_parallelism(Function& function, PassContext& context) {
  return search_host_code(function.body(), context);
}

}  // namespace landspout::ir
