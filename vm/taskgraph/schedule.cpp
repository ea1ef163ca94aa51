#include "vm/taskgraph/schedule.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

namespace landspout::taskgraph {
namespace {

using frontend::Binding;

void set_grid_sizes(GraphState& state, Step& step) {
  const frontend::Sketch& sketch = step.code->sketch();
  const Shape shape = shape_of(state, step.first_task, step.device->traits(), sketch.uses_groups);
  for (size_t i = 0; i < sketch.bindings.size(); ++i) {
    const Binding& binding = sketch.bindings[i];
    if (binding.kind == Binding::Kind::GlobalSize) step.arguments.scalars[i] = shape.global[binding.dimension];
    if (binding.kind == Binding::Kind::LocalSize) step.arguments.scalars[i] = shape.local[binding.dimension];
    if (binding.kind == Binding::Kind::GlobalOffset) step.arguments.scalars[i] = shape.offset[binding.dimension];
  }
}

/// Grids are often padded to whole groups, so one raises a bound only as far as the arrays that held it reach.
int64_t bound_under_grid(const BoundTask& task, int64_t bound, int64_t threads) {
  for (const Operand& operand : task.operands) {
    if (operand.kind != Operand::Kind::Storage || operand.leaves.empty()) continue;
    if (operand.leaves[0]->length() >= bound) threads = std::min<int64_t>(threads, operand.leaves[0]->length());
  }
  return std::clamp<int64_t>(threads, 0, INT32_MAX);
}

void replace_bounds(GraphState& state, size_t task, std::span<ir::Bits> scalars) {
  const Grid& grid = state.grids[task];
  const std::vector<int>& bounds = state.tasks[task].code->sketch().grid_bounds;
  for (int d = 0; d < std::min<int64_t>({grid.dimensions, std::ssize(bounds), 3}); ++d) {
    ir::Bits& bound = scalars[bounds[d]];
    const int64_t replacement = bound_under_grid(state.tasks[task], bound, grid.global[d]);
    if (std::exchange(bound, replacement) == replacement) continue;
    state.runtime.print_once(fmt::format("warning: task {}: its WorkerGrid replaces the bound of a @Parallel loop\n",
                                         state.definition.tasks[task].name));
  }
}

}  // namespace

const ir::BufferUse& Step::use_of(size_t parameter) const {
  if (!variant) return declared_uses[parameter];
  const int same_as = arguments.buffers[parameter].same_as;
  return variant->program.uses[same_as >= 0 ? same_as : parameter];
}

bool Step::overwrites(const DataUse& use) const {
  const ir::BufferUse& how = use_of(use.parameter);
  return how.written && !how.read && how.elementwise_bound && operands[use.parameter]->kind == Operand::Kind::Storage &&
         arguments.buffers[use.parameter].alias_group == 0 &&
         arguments.scalars[*how.elementwise_bound] >= use.entry->buffer->leaf()->length();
}

bool reads_written_fields(const GraphState& state, const Step& step) {
  return std::ranges::any_of(step.operands, [&](const Operand* operand) {
    return operand->kind == Operand::Kind::Field && state.data.find(*operand->leaves[0]) != nullptr;
  });
}

Shape shape_of(GraphState& state, size_t task, const ir::DeviceTraits& device, bool needs_whole_groups) {
  const Grid& grid = state.grids[task];
  const Shape shape = choose_shape(grid, device, needs_whole_groups);
  if (grid.has_local_size() && !local_size_fits(grid, device)) {
    state.runtime.print_once(
        fmt::format("warning: task {}: its device cannot run groups of {}, so it runs groups of {}\n",
                    state.definition.tasks[task].name, fmt::join(grid.local, "x"), fmt::join(shape.local, "x")));
  }
  return shape;
}

void set_scalars(GraphState& state, Step& step) {
  std::vector<ir::Bits>& scalars = step.arguments.scalars;
  scalars.resize(step.operands.size());
  for (size_t i = 0; i < scalars.size(); ++i) scalars[i] = step.operands[i]->value;
  if (!step.code) return;
  if (step.code->sketch().uses_grid) set_grid_sizes(state, step);
  for (size_t task = step.first_task, first = 0; task < step.first_task + step.task_count; ++task) {
    if (!step.code->sketch().uses_grid) replace_bounds(state, task, std::span(scalars).subspan(first));
    first += state.tasks[task].operands.size();
  }
}

}  // namespace landspout::taskgraph
