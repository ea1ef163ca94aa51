#include "ir/passes/gpu/stage_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ir/analysis/cost.h"
#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/group_sort.h"
#include "ir/passes/gpu/team.h"

namespace landspout::ir {
namespace {

constexpr int kFewestLanes = 4;
constexpr int kFewestLanesOfLongRows = 8;
constexpr int kTeamGroupItems = 64;
constexpr int kMostSteps = 32;
constexpr int kMostStepsOfUnevenRows = 8;
constexpr int kStepsOfALaneInALongRow = 64;
constexpr int kFewestSteps = 4;
constexpr int kMostRoundNodes = 512;
/// With this share of the work-items that fill the device, rows are too few.
constexpr int kFewRowsDivisor = 8;
/// Beside heavy terms, the way through local memory costs little.
constexpr int kFewHeavyRowsDivisor = 2;
constexpr int kCostOfHeavyTerms = 64;
/// With light terms, the folds are most of the work, and the fewer lanes a team has the more folds a warp runs at once.
constexpr int kLightFoldsDivisor = 4;
constexpr int kCostOfLightTerms = 24;
constexpr int64_t kLongRaggedRow = 256;
constexpr int64_t kLongEnoughToShare = 128;

using RowLoops = std::vector<RowLoop>;

RowLoops find_row_loops(const Nest& nest, PassContext& context) {
  const Variance by_row(*nest.root(), nest.indices());
  const Value* across = nest.index(dimensions_by_stride(nest, by_row)[0]);
  RowLoops rows;
  for (Node* node : nest.body().nodes()) {
    if (std::optional<RowLoop> row = as_row_loop(node, by_row, across, context)) rows.push_back(*row);
  }
  return rows;
}

bool is_worthwhile(const Nest& nest, const RowLoops& rows, PassContext& context) {
  if (std::ranges::any_of(rows, [](const RowLoop& row) { return row.streams_along_row && !row.streams_across_rows; }))
    return true;
  return std::ranges::any_of(rows, [&](const RowLoop& row) {
    const int divisor = cost_of(*row.loop.node) >= kCostOfHeavyTerms ? kFewHeavyRowsDivisor : kFewRowsDivisor;
    return row.length >= kLongEnoughToShare &&
           !has_iterations(nest, items_to_fill(context.device) / divisor, context.speculation);
  });
}

TeamShape choose_teams(const Nest& nest, const RowLoops& rows, PassContext& context) {
  const int most_items = preferred_group_size(context.device);
  const bool mostly_folds =
      std::ranges::any_of(rows, [](const RowLoop& row) { return !row.combiners && row.streams_along_row; }) &&
      std::ranges::all_of(rows, [](const RowLoop& row) { return cost_of(*row.loop.node) < kCostOfLightTerms; });
  const int64_t fill = items_to_fill(context.device) / (mostly_folds ? kLightFoldsDivisor : 1);
  const int64_t count = magnitude(total_count(nest, context.speculation), 1, std::bit_ceil<uint64_t>(fill), nest.root(),
                                  context.speculation);
  const int64_t length = std::ranges::max(rows, {}, &RowLoop::length).length;
  const bool is_uniform = std::ranges::all_of(rows, &RowLoop::has_uniform_range);
  int fewest = is_uniform && length >= kLongEnoughToShare ? kFewestLanesOfLongRows : kFewestLanes;
  // The rounds of uneven rows are short, so long ones need more lanes.
  if (!is_uniform && std::ranges::all_of(rows, &RowLoop::fills_rounds))
    fewest = std::min<int>(kWarp, length / kStepsOfALaneInALongRow);
  const int64_t most = std::max<int64_t>(length == 0 ? kWarp : length / kFewestSteps, fewest);
  TeamShape shape;
  shape.lanes = std::min<int>(most_items, std::clamp<int64_t>(std::bit_floor<uint64_t>(fill / count), fewest, most));
  shape.interleaved = count >= kWarp && std::ranges::none_of(rows, &RowLoop::streams_along_row);
  if (shape.interleaved) {
    // Eight neighbours fill a sector of memory, and a whole warp of them folds at full speed.
    shape.lanes = std::min(shape.lanes, std::max(most_items / 8, 1));
    shape.teams = std::min(kWarp, most_items / shape.lanes);
  } else {
    shape.teams = std::max(std::min(is_uniform ? kTeamGroupItems : 2 * kTeamGroupItems, most_items) / shape.lanes, 1);
  }
  return shape;
}

Axis choose_steps(const RowLoop& row, TeamShape shape, int bytes_left, PassContext& context) {
  Axis steps{.items = shape.lanes, .copies = row.has_uniform_range ? kMostSteps : kMostStepsOfUnevenRows};
  const auto is_too_many = [&] {
    const int bytes = Team::tile_cells(shape, steps) * static_cast<int>(row.staged.size() * sizeof(Bits));
    return bytes > bytes_left || steps.copies * cost_of(*row.loop.node) > kMostRoundNodes ||
           (row.length != 0 && steps.extent() > row.length);
  };
  while (steps.copies > kFewestSteps && is_too_many()) steps.copies /= 2;
  if (row.combiners && (contains(*row.loop.node, Op::Loop) || cost_of(*row.loop.node) > kMostRoundNodes))
    steps.copies = 1;
  if (shape.interleaved) {
    steps.run = std::min(steps.copies, kFewestSteps);
  } else if (row.fills_rounds() && context.speculation.is_at_least(row.loop.low(), 0, row.loop.node)) {
    const Run run =
        aligned_run(row.loop.body(), row.loop.index(), Variance(*row.loop.node, {row.loop.index()}), context);
    steps.run = std::min(run.length, steps.copies);
    steps.shift = run.shift % steps.run;
  }
  return steps;
}

/// At most what the teams allocate.
int local_bytes(const Nest& nest, const RowLoops& rows, const std::vector<Axis>& steps, TeamShape shape) {
  int bytes = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const Value* value : rows[i].staged)
      bytes += Team::tile_cells(shape, steps[i]) * size_of(cell_of(value->type));
  }
  for (const Node* node : nest.body().nodes()) {
    const bool may_exchange = !is_pure(node->op) && node->op != Op::Load;
    if (may_exchange)
      bytes += static_cast<int>((node->results().size() * shape.lanes + 1) * shape.teams * sizeof(Bits));
  }
  return bytes;
}

/// A Sort that a team which is a whole group does together.
struct SharedSort {
  Node* node = nullptr;
  int capacity = 0;
  bool may_exceed = false;
};

/// Builds the body of the nest for a team. Every lane repeats what only reads.
void emit_body(Builder& builder, Team& team, const Region& body, const RowLoops& rows, const std::vector<Axis>& steps,
               const SharedSort& sort) {
  std::vector<Effects> since_barrier;
  for (Node* node = body.first(); node->op != Op::Yield; node = body.first()) {
    builder.position = node->position;
    const Effects effects = effects_of(*node);
    if (!std::ranges::all_of(since_barrier, [&](const Effects& other) { return commutes(effects, other); })) {
      builder.node(Op::Barrier);
      since_barrier.clear();
    }
    if (!is_pure(node->op)) since_barrier.push_back(effects);
    const auto row = std::ranges::find(rows, node, [](const RowLoop& r) { return r.loop.node; });
    if (row != rows.end()) {
      node->replace_with(team.share(*row, steps[row - rows.begin()]));
    } else if (node == sort.node) {
      sort_in_group(builder, {node}, team.lane(), team.lanes(), sort.capacity, sort.may_exceed);
      node->erase();
      since_barrier.clear();
    } else if (!effects.writes.empty()) {
      node->replace_with(team.run_in_one_lane(*node));
    } else {
      builder.insert(node);
    }
  }
}

bool stage(const Nest& nest, const RowLoops& rows, TeamShape shape, const SharedSort& sort, PassContext& context) {
  const int budget = local_memory_budget(context.device) -
                     (sort.node != nullptr ? sort.capacity * size_of(Sort{sort.node}.element()) : 0);
  std::vector<Axis> steps;
  for (const RowLoop& row : rows)
    steps.push_back(choose_steps(row, shape, budget / static_cast<int>(rows.size()), context));
  Value* count = total_count(nest, context.speculation);
  const int64_t most_rows = std::min(int64_t{context.device.max_group_count[0]} * shape.teams, Nest::kMaxNarrowCount);
  if (local_bytes(nest, rows, steps, shape) >= budget ||
      !context.speculation.is_at_most(count, most_rows, nest.root())) {
    context.declined(nest.root(), "its tiles or its rows exceed the device's limits");
    return false;
  }
  for (const RowLoop& row : rows) {
    context.applied(row.loop.node, fmt::format("is shared by {} work-items{}", shape.lanes,
                                               row.combiners ? "" : ", and folded in order from local memory"));
  }
  const Nest flat = collapse(nest, context.speculation);
  Builder builder(flat.root());
  bool leaves_together = std::ranges::any_of(rows, [](const RowLoop& row) { return !row.has_uniform_range; });
  Value* groups = builder.divide_rounding_up(flat.count(0), builder.i32(shape.teams));
  Node* grid =
      builder.grid({groups}, {builder.i32(shape.teams * shape.lanes)}, [&](const Values& group, const Values& local) {
        Team team(builder, shape, flat.count(0), group[0], local[0]);
        flat.index(0)->replace_with(team.row());
        emit_body(builder, team, flat.body(), rows, steps, sort);
        leaves_together |= team.shares_integers();
      });
  if (leaves_together) grid->attributes.role = Role::LeavesTogether;
  flat.root()->erase();
  return true;
}

/// Whether there are many rows, and the arrays that they walk show them to be long on average. A team for each then
/// folds many at once, where a group's round would hold only a few.
bool are_many_and_long(const Nest& nest, const RowLoop& row, PassContext& context) {
  Speculation& speculation = context.speculation;
  const Node* past_checks = row.loop.body().last();
  Value* count = total_count(nest, speculation);
  const int64_t entries = speculation.peek(row.loop.index(), past_checks).high;
  const int64_t most_rows = entries / kLongRaggedRow;
  const int64_t fewest_rows = items_to_fill(context.device) / kWarp;
  if (entries >= Nest::kMaxNarrowCount || speculation.peek(count, nest.root()).high > most_rows) return false;
  magnitude(row.loop.index(), 1, Nest::kMaxNarrowCount, past_checks, speculation);
  return speculation.is_within(count, {fewest_rows, static_cast<int64_t>(std::bit_ceil<uint64_t>(most_rows))},
                               nest.root());
}

/// Leaves the sharing to balance_rows(). If rows are few, a group has fewer of them than it has work-items.
bool deal_out(const Nest& nest, PassContext& context) {
  const int items = preferred_group_size(context.device);
  const int64_t fill = std::bit_ceil<uint64_t>(items_to_fill(context.device));
  Value* count = total_count(nest, context.speculation);
  const int rows = std::max<int>(items * magnitude(count, 1, fill, nest.root(), context.speculation) / fill, 1);
  const int64_t most_rows = std::min(int64_t{context.device.max_group_count[0]} * rows, Nest::kMaxNarrowCount);
  if (items < kWarp || !context.speculation.is_at_most(count, most_rows, nest.root())) return false;
  context.applied(nest.root(), fmt::format("each group of {} work-items has {} of its rows", items, rows));
  const Nest flat = collapse(nest, context.speculation);
  Builder builder(flat.root());
  builder.grid({builder.divide_rounding_up(flat.count(0), builder.i32(rows))}, {builder.i32(items)},
               [&](const Values& group, const Values& local) {
                 Value* row = builder.add(builder.mul(group[0], rows), local[0]);
                 flat.index(0)->replace_with(row);
                 builder.if_then(builder.both(builder.lt(local[0], builder.i32(rows)), builder.lt(row, flat.count(0))),
                                 [&] { move_body(builder, flat.body()); });
               });
  flat.root()->erase();
  return true;
}

}  // namespace

bool stage_rows(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    const Effects effects = effects_of(*nest.root());
    if (nest.reduces() || effects.opaque || effects.synchronizes || contains(*nest.root(), Op::Alloc)) return false;
    const RowLoops rows = find_row_loops(nest, context);
    if (!rows.empty() && std::ranges::all_of(rows, &RowLoop::is_ragged) && !are_many_and_long(nest, rows[0], context))
      return deal_out(nest, context);
    return is_worthwhile(nest, rows, context) && stage(nest, rows, choose_teams(nest, rows, context), {}, context);
  });
}

bool share_sorts(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    const std::vector<Node*> sorts = collect(nest.body(), Op::Sort);
    if (sorts.size() != 1 || sorts[0]->parent() != &nest.body() || nest.reduces() ||
        contains(*nest.root(), Op::Alloc) || contains(*nest.root(), Op::Print) ||
        effects_of(*nest.root()).synchronizes) {
      return false;
    }
    const Sort sort{sorts[0]};
    const int most = group_sort_capacity(sort, context.device);
    const auto length =
        static_cast<int>(magnitude(sort.count(), kMostKeysOfAnItem, 2 * most, sort.node, context.speculation));
    if (length == kMostKeysOfAnItem) return false;
    const bool is_from_data = !context.speculation.is_at_least(sort.count(), kMostKeysOfAnItem, sort.node);
    const int lanes =
        std::min({preferred_group_size(context.device), length / 2, is_from_data ? kTeamGroupItems : length});
    const SharedSort shared{sort.node, std::min(length, most),
                            !context.speculation.is_at_most(sort.count(), std::min(length, most), sort.node)};
    if (!stage(nest, find_row_loops(nest, context), {.lanes = lanes}, shared, context)) return false;
    context.applied(sort.node, fmt::format("a group of {} work-items sorts each range", lanes));
    return true;
  });
}

}  // namespace landspout::ir
