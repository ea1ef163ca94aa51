// Outer-loop vectorization: neighbouring iterations of a Lanes loop run in the lanes of a vector. Each lane does its
// own iteration's work in order, so inner loops over floats keep Java's bits.
#pragma once
#include "backends/cpu/cpu_target.h"

namespace landspout::backends::cpu {

/// Whether the node is a Lanes loop that can be vectorized, and gains from it. Any other runs in order.
bool should_vectorize(const ir::Node& node);

/// Emits a loop over full vectors, several at a time if that hides latency, and a masked one for the rest.
/// The loop's `unroll`, if set, is the number of vectors at a time.
void emit_lanes_loop(Lowering& lowering, CpuTarget& target, ir::ForLoop loop);

}  // namespace landspout::backends::cpu
