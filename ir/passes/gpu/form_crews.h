// A barrier takes a twentieth of the time of a launch. So short parallel loops, and what comes between them, run in one
// group if the cost model says that this gains more than the rest of the device would.
#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For host code: all rounds of a sequential loop, or the short steps of each round, or a fold that has to keep its
/// order. Runs before parallel loops and scans are mapped.
bool join_short_steps(Function& function, PassContext& context);

/// For a nest whose iterations have loops within loops or branches, as small solvers do: a group for each.
bool share_iterations(Function& function, PassContext& context);

}  // namespace landspout::ir
