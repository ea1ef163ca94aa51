#include "ir/passes/gpu/merge_items.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/passes/gpu/tiling.h"

namespace landspout::ir {
namespace {

constexpr int kMostMerged = 4;
constexpr int kMostMergedNodes = 2000;
constexpr int kFewestMergedItems = 2 * kWarp;
constexpr int kMostFewLoads = 16;
constexpr int kFewestSharedBarriers = 4;
/// So that merged groups still fill a compute unit, and the device several times.
constexpr int64_t kMostLocalBytesPerItem = 32;
constexpr int64_t kFewestWaves = 4;

/// Whether Jam builds each barrier and local array once for all copies.
bool meets_in_step(Grid grid, const Variance& variance) {
  const auto is_shared = [](const Node* node) {
    return node->op == Op::Barrier || (node->op == Op::Alloc && node->result()->buffer.space == Space::Local);
  };
  const auto is_obstacle = [&](const Node* node) {
    if (node->op == Op::Shuffle || node->op == Op::MatrixMultiply || node->op == Op::Return ||
        node->op == Op::CompareAndSwap || node->op == Op::Unreachable || node->attributes.ordered)
      return true;
    if (node->regions().empty() || !any_within(*node, is_shared)) return false;
    // Only the values from outside the Grid are sure to be one and the same for all copies.
    const size_t deciding = node->op == Op::For ? ForLoop::kFirstInitial : 1;
    const auto is_outside = [&](const Value* value) { return !grid.node->defines_inside(value); };
    return (node->op != Op::For && node->op != Op::If) || escapes(*node) || variance.of_control(node) != 0 ||
           !std::all_of(node->operands().begin(), node->operands().begin() + deciding, is_outside);
  };
  return collect_if(*grid.node, is_obstacle).empty();
}

bool shares_loads(Grid grid, const Variance& variance) {
  const std::vector<Node*> loads = collect_if(
      *grid.node, [&](const Node* n) { return n->op == Op::Load && grid.node->contains(enclosing(n, Op::For)); });
  const auto shared = std::ranges::count_if(
      loads, [&](const Node* load) { return variance.of(load->result()) == 0 && variance.of_control(load) == 0; });
  return shared > 0 && 4 * shared >= std::ssize(loads);
}

int choose_factor(Grid grid, PassContext& context) {
  Builder builder(grid.node);
  Value* items = builder.i64(1);
  for (Value* factor : grid.node->operands()) items = builder.mul(items, builder.convert(factor, Type::I64));
  for (int factor = kMostMerged; factor > 1; factor /= 2) {
    if (grid.group_size(1)->bits % factor != 0 || grid.items_per_group() < factor * kFewestMergedItems) continue;
    if (factor * size_of(*grid.node) > kMostMergedNodes) continue;
    if (context.speculation.is_at_least(items, factor * items_to_fill(context.device), grid.node)) return factor;
  }
  return 1;
}

/// All its copies have the given ids.
Jam jam_for(Builder& builder, Grid grid, int factor, const Values& group, const Values& local) {
  Jam jam(builder, factor);
  for (size_t axis = 0; axis < 3; ++axis) {
    jam.map_all(grid.group_id(axis), group[axis]);
    jam.map_all(grid.local_id(axis), local[axis]);
  }
  return jam;
}

void merge(Grid grid, int factor) {
  Builder builder(grid.node);
  const auto rows = static_cast<int32_t>(grid.group_size(1)->bits / factor);
  builder.grid({grid.group_count(0), grid.group_count(1), grid.group_count(2)},
               {grid.group_size(0), builder.i32(rows), grid.group_size(2)},
               [&](const Values& group, const Values& local) {
                 Jam jam = jam_for(builder, grid, factor, group, local);
                 for (int copy = 0; copy < factor; ++copy)
                   jam.map(copy, grid.local_id(1), builder.add(local[1], copy * rows));
                 jam.emit_body(grid.body());
               });
  grid.node->erase();
}

/// How often a work-item loads from global memory; nothing if the arguments do not show that it is rarely.
std::optional<int64_t> count_few_loads(Grid grid, Speculation& speculation) {
  int64_t count = 0;
  for (const Node* load : collect(*grid.node, Op::Load)) {
    if (load->operand(0)->buffer.space != Space::Global) continue;
    int64_t times = 1;
    for (Node* owner = load->owner(); owner != grid.node; owner = owner->owner()) {
      if (!is_loop(owner->op)) continue;
      const ForLoop loop{owner};
      Value* trips = owner->op == Op::For ? Builder(owner).trip_count(loop.low(), loop.high(), loop.step()) : nullptr;
      if (trips == nullptr || times > kMostFewLoads) return std::nullopt;
      times *= magnitude(trips, 1, 2 * kMostFewLoads, owner, speculation);
    }
    count += times;
  }
  return count <= kMostFewLoads ? std::optional(count) : std::nullopt;
}

int choose_group_factor(Grid grid, PassContext& context) {
  int64_t local_bytes = 0;
  for (const Node* alloc : collect(*grid.node, Op::Alloc)) {
    if (alloc->result()->buffer.space != Space::Local || !alloc->operand(0)->is_constant()) return 1;
    local_bytes += alloc->operand(0)->bits * size_of(alloc->result()->buffer.element);
  }
  if (count_few_loads(grid, context.speculation).value_or(0) == 0) return 1;
  for (int factor = kMostMerged; factor > 1; factor /= 2) {
    const int64_t least_groups = factor * kFewestWaves * items_to_fill(context.device) / grid.items_per_group();
    if (factor * size_of(*grid.node) > kMostMergedNodes || factor * local_bytes > context.device.local_memory_bytes ||
        factor * local_bytes > kMostLocalBytesPerItem * grid.items_per_group())
      continue;
    if (context.speculation.is_at_least(grid.group_count(0), least_groups, grid.node) &&
        context.speculation.is_multiple(grid.group_count(0), factor))
      return factor;
  }
  return 1;
}

void merge_neighbours(Grid grid, int factor) {
  Builder builder(grid.node);
  Value* count = builder.op(Op::UDiv, {grid.group_count(0), builder.i32(factor)});
  builder.grid({count, grid.group_count(1), grid.group_count(2)},
               {grid.group_size(0), grid.group_size(1), grid.group_size(2)},
               [&](const Values& group, const Values& local) {
                 Jam jam = jam_for(builder, grid, factor, group, local);
                 for (int copy = 0; copy < factor; ++copy) {
                   jam.map(copy, grid.group_id(0), builder.add(builder.mul(group[0], factor), copy));
                   for (const Node* alloc : collect(*grid.node, Op::Alloc))
                     jam.map(copy, alloc->result(), Cloner().clone(builder, *alloc)->result());
                 }
                 jam.emit_body(grid.body());
               });
  grid.node->erase();
}

}  // namespace

bool merge_groups(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (Node* node : collect(function.body(), Op::Grid)) {
    const Grid grid{node};
    // A work-item that fails a check leaves, and would take those of other groups along.
    if (std::ssize(collect(*node, Op::Barrier)) < kFewestSharedBarriers || contains(*node, Op::Guard)) continue;
    const int factor =
        meets_in_step(grid, Variance(*node, {grid.group_id(0)})) ? choose_group_factor(grid, context) : 1;
    if (factor == 1) continue;
    context.applied(node, fmt::format("each group does the work of {}", factor));
    merge_neighbours(grid, factor);
    context.speculation.forget();
    changed = true;
  }
  return changed;
}

bool merge_items(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (Node* node : collect(function.body(), Op::Grid)) {
    const Grid grid{node};
    if (grid.group_size(1)->is_constant(1)) continue;
    const Variance variance(*node, {grid.local_id(1)});
    const int factor = shares_loads(grid, variance) && meets_in_step(grid, variance) ? choose_factor(grid, context) : 1;
    if (factor == 1) continue;
    context.applied(node, fmt::format("each work-item does the work of {}", factor));
    merge(grid, factor);
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
