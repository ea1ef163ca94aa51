// Moves tasks from a GPU to the CPU if they would be slower there than plain Java, and the CPU saves more than moving
// their data costs. Such a task has long serial code, few long iterations, or many short launches.
//
// Where the lengths of loops come from data, a task moves at once only if no guess at them makes that a loss. Otherwise
// it is timed, ever more rarely, and tries the CPU once its losses would have paid for the attempt.
#pragma once
#include "vm/taskgraph/compile/schedule.h"

namespace landspout::taskgraph {

/// For specialized steps of one task each. Returns whether it has moved any.
bool move_serial_tasks(GraphState& state, std::span<const Step> steps);

/// Before a launch: whether the step's scalars are now of such a size that it has to be linked and weighed again.
bool has_outgrown_its_place(GraphState& state, const Step& step);

/// For a task that wants timing, and took this long. It may be on another device afterwards.
void move_if_slow(GraphState& state, const Step& step, std::chrono::nanoseconds time);

/// After an execution of a graph that has an uncertain task. Returns whether the next one should time its tasks.
bool is_timing_due(GraphState& state, std::chrono::nanoseconds time);

}  // namespace landspout::taskgraph
