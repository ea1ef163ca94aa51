#include "ir/passes/loops/discover_nests.h"

#include "ir/passes/loops/discover_parallelism.h"
#include "ir/passes/loops/phases.h"
#include "ir/passes/loops/unroll.h"
#include "ir/transform/interchange.h"
#include "ir/transform/nest.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int64_t kLongerThanUnrolled = kMostUnrolledTrips + 1;
/// Of a table of totals, which is worth a nest although each side is short.
constexpr int64_t kShortestSide = 6;

/// The one iteration that all others depend on, or null.
Value* pivot_of(LoopNest& nest) {
  const ForLoop loop{nest.root()};
  for (const std::vector<Node*>& accesses : nest.arrays()) {
    for (const Node* store : accesses) {
      for (const Node* other : accesses) {
        if (store->op != Op::Store || nest.dependence(store, other).is_ruled_out()) continue;
        Value* pivot = find_pivot(nest, store, other);
        return pivot != nullptr && nest.are_independent({loop, loop, pivot}) ? pivot : nullptr;
      }
    }
  }
  return nullptr;
}

bool make_parallel_in_phases(ForLoop loop, PassContext& context) {
  if (loop.carried_count() != 0 || loop.body().last()->op != Op::Yield) return false;
  LoopNest nest(loop, context.speculation);
  Value* pivot = nest.needs_order() ? nullptr : pivot_of(nest);
  if (pivot == nullptr) return false;
  loop.node->attributes.loop = LoopKind::Parallel;
  context.applied(loop.node, "the others depend on one iteration, so it runs between those before and after it");
  run_in_phases(loop, pivot, context.speculation);
  context.speculation.forget();
  return true;
}

/// Makes the loop parallel with those that end it, down to one with fewer than `shortest` trips.
bool make_nest_parallel(ForLoop loop, int64_t shortest, PassContext& context) {
  if (!make_parallel(loop, context) && !make_parallel_in_phases(loop, context)) return false;
  const ForLoop inner{ending_loop(loop)};
  if (inner.node != nullptr && reaches_trips(inner, shortest, context.speculation))
    make_nest_parallel(inner, shortest, context);
  return true;
}

/// As over the rows that are left of an elimination. Its short rounds are joined later.
bool is_long_at_times(ForLoop loop, Speculation& speculation) {
  return contains(*loop.node, Op::For) && reaches_trips(loop, kWarp, speculation);
}

/// However short it is, a loop that can go around the one that holds it has that one's work.
bool can_lead(ForLoop inner, Speculation& speculation) {
  const ForLoop outer{inner.node->owner()};
  return outer.node != nullptr && outer.node->op == Op::For && outer.carried_count() == 0 &&
         ending_loop(outer) == inner.node && is_long(outer, speculation) &&
         has_trips(inner, ending_loop(inner) != nullptr ? kShortestSide : kLongerThanUnrolled, inner.node,
                   speculation) &&
         can_interchange(outer, inner, speculation);
}

bool search_for_nests(const Region& region, PassContext& context) {
  bool changed = false;
  for (Node* node : region.nodes()) {
    if (is_launched(node)) continue;
    const ForLoop loop{node};
    Speculation& speculation = context.speculation;
    if (node->op == Op::For && !any_within(*node, is_launched)) {
      const bool leads = can_lead(loop, speculation);
      if (leads || is_long(loop, speculation) || is_long_at_times(loop, speculation)) {
        changed |= make_nest_parallel(loop, leads ? kShortestSide : kLongerThanUnrolled, context);
        if (is_parallel_for(node) || !has_loop(loop.body()) || can_run_apart(loop, context)) continue;
      }
    }
    for (const Region* inner : node->regions()) changed |= search_for_nests(*inner, context);
  }
  return changed;
}

}  // namespace

bool discover_nests(Function& function, PassContext& context) { return search_for_nests(function.body(), context); }

}  // namespace landspout::ir
