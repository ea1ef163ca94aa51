#include "ir/passes/loops/separate_terms.h"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "ir/analysis/cost.h"
#include "ir/clone.h"
#include "ir/passes/loops/discover_parallelism.h"
#include "ir/transform/nest.h"
#include "ir/transform/rewrite.h"
#include "ir/transform/split_branches.h"
#include "ir/transform/waves.h"

namespace landspout::ir {
namespace {

using Nodes = std::vector<Node*>;

/// Cheaper terms hide behind the wait for each step: on a core, or on a GPU among the work-items of a crew.
constexpr int kLeastCpuCost = 24;
constexpr int kLeastGpuCost = 256;
/// Lighter terms stay on one core, in waves so short that it works on the next while it waits for the sum.
constexpr int kCostWorthThreads = 96;
constexpr int kLightWave = 32;
constexpr int64_t kFewestIterations = 256;
constexpr int64_t kFewestHeavyIterations = 32;
constexpr size_t kMostTables = 8;

class Separation {
 public:
  Separation(ForLoop loop, PassContext& context) : loop_(loop), context_(context) {}

  bool run() {
    if (!divide() || !pays() || can_run_apart(loop_, context_)) return false;
    const std::optional<Waves> waves = is_light_ ? Waves::of_length(loop_, kLightWave, context_.speculation)
                                                 : Waves::plan(loop_, kept_, context_.device, context_.speculation);
    if (!waves) return false;
    context_.applied(loop_.node, "what needs no order is worked out first, in parallel");
    tables_ = waves->allocate(kept_);
    Builder builder(loop_.node);
    loop_.node->replace_with(waves->run(builder, std::bind_front(&Separation::run_wave, this)));
    return true;
  }

 private:
  /// Sorts the body's nodes into terms and the rest. Returns false if the terms cannot go first.
  bool divide() {
    LoopNest nest(loop_, context_.speculation);
    if (nest.needs_order()) return false;
    std::unordered_set<const Node*> dependent;
    for (const Nodes& accesses : nest.arrays()) {
      if (!nest.are_independent(accesses, {loop_, loop_})) dependent.insert(accesses.begin(), accesses.end());
    }
    const Values& arguments = loop_.body().arguments();
    std::unordered_set<const Value*> ordered(arguments.begin() + 1, arguments.end());
    std::vector<Effects> of_rest;
    for (Node* node : loop_.body().nodes()) {
      const Values inputs = inputs_of(*node);
      const Effects own = effects_of(*node);
      const bool waits =
          node->op == Op::Yield || std::ranges::any_of(inputs, [&](const Value* v) { return ordered.contains(v); }) ||
          any_within(*node, [&](const Node* inner) { return dependent.contains(inner); }) ||
          !std::ranges::all_of(of_rest, [&](const Effects& earlier) { return commutes(earlier, own); }) ||
          (!is_pure(node->op) && std::ranges::any_of(of_rest, &Effects::may_throw));
      if (waits) {
        ordered.insert(node->results().begin(), node->results().end());
        if (!is_pure(node->op)) of_rest.push_back(own);
        std::ranges::for_each(inputs, [&](Value* input) { need(input); });
        rest_.insert(node);
      } else {
        terms_.push_back(node);
        const auto is_cheap = [&](const Value* v) {
          return !loop_.node->defines_inside(v) || v == loop_.index() || cheap_.contains(v->node);
        };
        if (node->regions().empty() && own_cost(*node) <= 2 && is_repeatable(*node, nest.effects()) &&
            std::ranges::all_of(inputs, is_cheap))
          cheap_.insert(node);
      }
    }
    // A check among the terms would fail before one that the rest makes in an earlier iteration.
    const bool terms_throw = std::ranges::any_of(terms_, [](const Node* node) { return effects_of(*node).may_throw; });
    return !(terms_throw && std::ranges::any_of(of_rest, &Effects::may_throw)) && kept_.size() <= kMostTables &&
           std::ranges::count(kept_, Type::Buffer, &Value::type) == 0;
  }

  /// What is cheap to compute is computed again.
  void need(Value* value) {
    if (std::ranges::count(terms_, value->node) == 0 || std::ranges::count(kept_, value) != 0) return;
    const auto is_costly = [&](const Value* v) {
      return loop_.node->defines_inside(v) && v != loop_.index() && !cheap_.contains(v->node);
    };
    const bool follows_from_one = is_pure(value->node->op) && is_integer(value->type) && own_cost(*value->node) == 1 &&
                                  std::ranges::count_if(value->node->operands(), is_costly) == 1;
    if (!cheap_.contains(value->node) && !follows_from_one) return kept_.push_back(value);
    if (rest_.insert(value->node).second) std::ranges::for_each(value->node->operands(), [&](Value* v) { need(v); });
  }

  bool pays() {
    const bool is_heavy = std::ranges::any_of(terms_, [](const Node* node) { return has_loop(*node); });
    int cost = 0;
    for (const Node* node : terms_) cost += cheap_.contains(node) ? 0 : own_cost(*node) + cost_of(*node);
    is_light_ = !has_loop(loop_.body()) && cost < kCostWorthThreads;
    if (!is_heavy && cost < (context_.device.has_work_groups ? kLeastGpuCost : kLeastCpuCost)) return false;
    const int64_t fewest = is_heavy ? kFewestHeavyIterations : kFewestIterations;
    if (context_.device.has_work_groups) return has_trips(loop_, fewest, loop_.node, context_.speculation);
    // On a CPU the short rounds of a triangle cost no launches.
    return reaches_trips(loop_, fewest, context_.speculation);
  }

  Values run_wave(Builder& builder, Value* first, Value* count, const Values& state) {
    const auto run_terms = [&](Value* number) {
      Cloner cloner;
      cloner.map(loop_.index(), builder.add(first, number));
      for (const Node* node : terms_) cloner.clone(builder, *node);
      for (size_t i = 0; i < kept_.size(); ++i)
        builder.store(tables_[i], number, to_cell(builder, cloner.lookup(builder, kept_[i])));
    };
    const auto run_rest = [&](Value* number, const Values& carried) {
      Cloner cloner;
      cloner.map(loop_.index(), builder.add(first, number));
      for (size_t i = 0; i < carried.size(); ++i) cloner.map(loop_.carried(i), carried[i]);
      for (size_t i = 0; i < kept_.size(); ++i)
        cloner.map(kept_[i], from_cell(builder, builder.load(tables_[i], number), kept_[i]->type));
      for (const Node* node : loop_.body().nodes()) {
        if (rest_.contains(node) && node->op != Op::Yield) cloner.clone(builder, *node);
      }
      return cloner.lookup(builder, loop_.body().last()->operands());
    };
    builder.for_each(builder.i32(0), count, run_terms).node->attributes.loop = LoopKind::Parallel;
    return builder.for_loop(builder.i32(0), count, builder.i32(1), state, run_rest).node->results();
  }

  ForLoop loop_;
  PassContext& context_;
  Nodes terms_;
  std::unordered_set<const Node*> cheap_;  // Of the terms.
  std::unordered_set<const Node*> rest_;   // With the cheap terms that it needs.
  bool is_light_ = false;
  Values kept_;
  Values tables_;
};

bool is_candidate(ForLoop loop) {
  return loop.index()->type == Type::I32 && loop.step()->is_constant(1) && loop.body().last()->op == Op::Yield &&
         !any_within(*loop.node, is_launched);
}

/// Whether a branch of an ordered fold may hold costly terms, as in `if (p > 0) sum += p * log(p)`.
bool hides_terms(ForLoop loop, const PassContext& context) {
  const auto is_costly = [](const Node* node) { return node->op == Op::If && cost_of(*node) >= kLeastCpuCost; };
  return loop.carried_count() != 0 && std::ranges::any_of(loop.body().nodes(), is_costly) &&
         effects_of(*loop.node).is_harmless() && !escapes(*loop.node) && !can_run_apart(loop, context);
}

bool search_host_code(const Region& region, PassContext& context) {
  bool changed = false;
  for (Node* node : region.nodes()) {
    if (is_launched(node)) continue;
    if (node->op == Op::For && is_candidate({node})) {
      if (hides_terms({node}, context)) {
        split_branches_at_carried({node});
        context.speculation.forget();
        changed = true;
      }
      if (Separation({node}, context).run()) {
        context.speculation.forget();
        changed = true;
        continue;
      }
      if (has_loop(node->region()) && can_run_apart({node}, context)) continue;
    }
    for (const Region* inner : node->regions()) changed |= search_host_code(*inner, context);
  }
  return changed;
}

}  // namespace

bool separate_terms(Function& function, PassContext& context) {
  return (context.options.may_tabulate || !context.device.has_work_groups) &&
         search_host_code(function.body(), context);
}

}  // namespace landspout::ir
