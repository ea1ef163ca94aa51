// What it costs at each execution to have some of a graph's tasks on the CPU and others on a GPU.
#pragma once
#include "vm/taskgraph/graph_state.h"

namespace landspout::taskgraph {

/// In nanoseconds: what the graph spends more on waiting and copying once these tasks have left their GPU, or come back
/// to it. It is negative if they follow their data.
double cost_of_changing_sides(const GraphState& state, std::span<const size_t> tasks);

/// What the task's arrays hold.
struct DataSize {
  double bytes = 0;
  double longest = 1;  ///< In elements.
};
DataSize data_size_of(const GraphState& state, size_t task);

/// For a copy between a GPU and the CPU device.
constexpr double kTimePerByteMoved = 0.2;

}  // namespace landspout::taskgraph
