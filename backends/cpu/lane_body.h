#pragma once
#include "backends/cpu/divergence.h"
#include "backends/cpu/lanes.h"

namespace landspout::backends::cpu {

/// Emits a Lanes loop's body for one vector of iterations, whose arguments have been bound. Returns what it yields.
///
/// Control flow that all lanes share stays as it is. Where they part, each way runs in turn under a mask, and is
/// skipped if no lane takes it; a loop runs until its last lane has left.
LlvmValues emit_lane_body(Lanes& lanes, const Divergence& divergence, const ir::Node& loop);

}  // namespace landspout::backends::cpu
