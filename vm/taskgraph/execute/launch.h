// Runs one step: the LAUNCH instruction.
#pragma once
#include "vm/taskgraph/execute/progress.h"

namespace landspout::taskgraph {

/// Brings the step's data to its device, and adds its kernels to that device's lane.
/// Returns false, having run nothing, if it had to bail out or needs linking again. The task may also move after it has
/// run.
bool launch(GraphState& state, Step& step, Lanes& lanes, Progress& progress);

/// Records what the step writes in the graph's data.
void note_writes(GraphState& state, Step& step);

/// Evaluates the step's host code with these scalars and buffers, and adds its kernels to one of the channel's queues.
void add_kernels(GraphState& state, Step& step, std::span<const ir::Bits> scalars, std::vector<backends::Slice> buffers,
                 Lanes& lanes, Progress& progress, size_t queue = 0);

}  // namespace landspout::taskgraph
