#pragma once
#include "ir/passes/mapping/rewrite.h"

namespace landspout::ir {

/// Adds the barriers that kernels written for GPUs often leave out, because a warp runs in step.
///
/// Where all work-items go the same way, one goes between a statement that reads a Local array and one that writes it
/// at another index, in either order. A kernel without races computes what it did before.
void add_lockstep_barriers(Grid grid);

}  // namespace landspout::ir
