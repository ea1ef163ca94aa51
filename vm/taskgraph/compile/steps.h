// The first half of linking: from bound tasks to compiled steps.
#pragma once
#include "vm/taskgraph/compile/row_layout.h"
#include "vm/taskgraph/compile/schedule.h"

namespace landspout::taskgraph {

/// Specializes and compiles every task, in parallel, and fuses what it can. A task that fails bails out.
/// A step begins at `next_task`.
std::vector<Step> compile_steps(GraphState& state, const RowLayout& layout, size_t next_task);

/// The task's step, still without a variant. A task that has no sketch bails out.
Step step_of(GraphState& state, const RowLayout& layout, size_t task);

/// As recompile(), but it loads no kernels.
std::vector<ir::Obstacle> specialize_only(GraphState& state, Step& step);

/// Gives the step a variant for its present scalars, or returns why there is none.
std::vector<ir::Obstacle> recompile(GraphState& state, Step& step);

}  // namespace landspout::taskgraph
