#include "ir/passes/gpu/form_crews.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "ir/passes/gpu/crew.h"
#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/rates.h"
#include "ir/passes/gpu/tiling.h"
#include "ir/transform/exports.h"

namespace landspout::ir {
namespace {

using Nodes = std::vector<Node*>;

/// Bounds the time of compiling.
constexpr int kMostNodes = 1500;
/// No longer loop could be worth keeping from the rest of the device, or fit its numbers.
constexpr int64_t kMostTripsAlone = 1 << 15;
constexpr int64_t kMostTripsInABatch = 1 << 24;
/// About a third of a second.
constexpr double kCyclesUnderAWatchdog = 5e8;

bool fits(const CrewCost& cost, int nodes, const DeviceTraits& device) {
  const bool ends_in_time = !device.has_watchdog || (cost.is_bounded && cost.together() < kCyclesUnderAWatchdog);
  return cost.is_possible && ends_in_time && nodes <= kMostNodes && cost.local_bytes <= local_memory_budget(device) / 2;
}

class Joiner {
 public:
  explicit Joiner(PassContext& context)
      : context_(context), plan_(preferred_group_size(context.device), kMostTripsAlone, context) {}

  /// Everything is decided before anything changes.
  bool join(const Region& body) {
    const auto is_serial_loop = [](const Node* node) {
      return is_loop(node->op) && !is_parallel_for(node) && !runs_on_device(node);
    };
    if (!any_within(body, is_serial_loop)) return false;
    search(body, false);
    for (const Nodes& run : runs_) form_crew(run);
    return !runs_.empty();
  }

 private:
  void search(const Region& region, bool is_repeated) {
    Nodes run;
    CrewCost cost;
    int nodes = 0;
    for (Node* node : region.nodes()) {
      const CrewCost own =
          is_terminator(node->op) || escapes(*node) ? CrewCost{.is_possible = false} : plan_.cost_of(node);
      const int size = size_of(*node) + 1;
      const bool belongs = fits(own, size, context_.device) && (own.shared_loops == 0 || own.together() <= own.apart);
      cost.add(own);
      if (!belongs || !fits(cost, nodes + size, context_.device)) {
        consider(std::exchange(run, {}), is_repeated);
        cost = belongs ? own : CrewCost{};
        nodes = 0;
      }
      if (belongs) {
        run.push_back(node);
        nodes += size;
      } else if (!is_launched(node)) {
        for (const Region* inner : node->regions()) search(*inner, is_repeated || is_loop(node->op));
      }
    }
    consider(run, is_repeated);
  }

  void consider(Nodes run, bool is_repeated) {
    // Whoever needs what only follows can load and compute that itself.
    while (!run.empty() && (is_pure(run.back()->op) || run.back()->op == Op::Load)) run.pop_back();
    const CrewCost cost = plan_.cost_of(run);
    const double launch = rates_of(context_.device.gpu_kind).launch;
    const bool folds = std::ranges::any_of(run, [&](const Node* node) {
      return any_within(*node,
                        [&](const Node* inner) { return plan_.find(inner) != nullptr && plan_.find(inner)->row; });
    });
    // Once in an execution, a launch is not worth another way of compiling loops.
    if (cost.shared_loops > 0 && (is_repeated || cost.repeats || folds) && cost.together() + 1.5 * launch < cost.apart)
      runs_.push_back(std::move(run));
  }

  void form_crew(const Nodes& run) {
    const auto speaks = [&](Node* node) { return !node->regions().empty() && has_loop(*node); };
    context_.applied(*std::ranges::find_if(run, speaks),
                     fmt::format("its steps are short, so {} work-items take them together, with barriers for launches",
                                 plan_.lanes()));
    Builder builder(run.front());
    const Grid grid{builder.grid({}, {builder.i32(plan_.lanes())}, [](const Values&, const Values&) {})};
    Nodes moved;
    const Node* end = run.back()->next();
    while (grid.node->next() != end) {
      Node* node = grid.node->next();
      const bool waits = std::ranges::any_of(node->operands(), [&](Value* v) { return grid.node->defines_inside(v); });
      const bool stays = is_pure(node->op) && !waits;
      node->move_before(stays ? grid.node : grid.body().last());
      if (!stays) moved.push_back(node);
    }
    export_values(values_leaving(moved), grid, grid.body().last());
    run_as_crew(grid, plan_, context_.device);
  }

  PassContext& context_;
  CrewPlan plan_;
  std::vector<Nodes> runs_;
};

bool share(const Nest& nest, PassContext& context) {
  const DeviceTraits& device = context.device;
  // A loop that stands directly in the body is for stage_rows(), which has teams for several rows in a group.
  const auto is_inner_loop = [&](const Node* node) { return node->op == Op::For && node->parent() != &nest.body(); };
  if (nest.reduces() || !nest.is_narrow() || !any_within(nest.body(), is_inner_loop) ||
      effects_of(*nest.root()).may_throw)
    return false;
  Value* total = total_count(nest, context.speculation);
  const int64_t most = std::min<int64_t>(items_to_fill(device) / 2, device.max_group_count[0]);
  if (!context.speculation.is_at_most(total, most, nest.root())) return false;
  const auto count = static_cast<double>(magnitude(total, 1, 2 * most, nest.root(), context.speculation));
  const double each_unit = std::ceil(count / device.compute_units);

  std::optional<CrewPlan> best;
  double least = HUGE_VAL;
  for (int lanes = kWarp; lanes <= preferred_group_size(device); lanes *= 2) {
    CrewPlan plan(lanes, kMostTripsInABatch, context);
    const CrewCost cost = plan.cost_of(nest.body().nodes());
    const double resident = std::min(rates_of(device.gpu_kind).most_items / 2 / lanes, kWarp);
    const double time = std::hypot(cost.latency * std::ceil(each_unit / resident), cost.load * each_unit);
    const auto is_shared = [&](const Node* node) {
      return plan.find(node) != nullptr && (is_inner_loop(node) || plan.find(node)->loops.size() > 1);
    };
    if (!any_within(nest.body(), is_shared) || !fits(cost, size_of(*nest.root()), device) ||
        time >= std::min(least, cost.alone / 2))
      continue;
    least = time;
    best.emplace(std::move(plan));
  }
  if (!best) return false;
  context.applied(nest.root(), fmt::format("each iteration has a group of {} work-items, which share its inner loops",
                                           best->lanes()));
  const Nest flat = collapse(nest, context.speculation);
  Builder builder(flat.root());
  const Grid grid{builder.grid({flat.count(0)}, {builder.i32(best->lanes())}, [&](const Values& group, const Values&) {
    flat.index(0)->replace_with(group[0]);
    move_body(builder, flat.body());
  })};
  flat.root()->erase();
  run_as_crew(grid, *best, device);
  context.speculation.forget();
  return true;
}

}  // namespace

bool join_short_steps(Function& function, PassContext& context) {
  return context.device.has_work_groups && preferred_group_size(context.device) >= kWarp &&
         Joiner(context).join(function.body());
}

bool share_iterations(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) { return share(nest, context); });
}

}  // namespace landspout::ir
