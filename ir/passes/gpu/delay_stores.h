#pragma once
#include "ir/passes/pass.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {

/// Whether the Grid has too few work-items to hide the latency of memory behind each other.
bool is_bound_by_latency(Grid grid, PassContext& context);

/// Whether the loop stores to an array that it also loads from, as a recurrence does.
bool works_in_place(ForLoop loop);

/// In such Grids, moves loads above the stores to other elements that precede them, and gives a load of the same
/// element the stored value. A driver cannot know the strides, so it would wait for memory at each step of a
/// recurrence.
bool delay_stores(Function& function, PassContext& context);

}  // namespace landspout::ir
