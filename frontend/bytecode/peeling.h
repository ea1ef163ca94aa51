#pragma once
#include "frontend/bytecode/method_plan.h"

namespace landspout::frontend {

/// For a plan that starts inside loops: copies the rest of their current iterations, so that afterwards each is entered
/// at its own header. Otherwise a nest would become one loop, in which nothing is invariant. Runs before nest_blocks().
void peel_enclosing_loops(MethodPlan& plan);

}  // namespace landspout::frontend
