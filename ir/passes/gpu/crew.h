#pragma once
#include "ir/passes/gpu/crew_plan.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {

/// The Grid's body is code for one thread. This makes the work-items of each group run it together: they share the
/// loops of the plan, all repeat what only reads, one does what writes, and barriers keep the order.
void run_as_crew(Grid grid, const CrewPlan& plan, const DeviceTraits& device);

}  // namespace landspout::ir
