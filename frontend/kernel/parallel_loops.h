// What the runtime and Debug.printf need to know of the `@Parallel` loops, read off the finished entry.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

bool has_parallel_loop(const ir::Region& body);

/// Gives each bound that a WorkerGrid may replace a parameter of its own; see Sketch::grid_bounds.
ir::Values separate_grid_bounds(Context& context);

/// Makes each Print in `body` begin with the thread's three ids.
void add_ids_to_prints(Context& context, const ir::Region& body);

}  // namespace landspout::frontend
