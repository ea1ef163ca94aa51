#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Removes each guard that the arguments' lengths and scalars prove, which makes it part of the test before launch.
/// Runs after count_loops(), which gives indices their ranges.
bool remove_checks(Function& function, PassContext& context);

/// Replaces a value that is clamped between two equal arguments, as the length of a row of a rectangular array is. Runs
/// before loops are shaped, since those up to such a length then have one range.
bool close_clamps(Function& function, PassContext& context);

/// Uses the ranges of integers: decides comparisons, drops idle min and max, makes divisions unsigned where nothing is
/// negative, and marks the arithmetic that cannot wrap, so that back ends can widen and step addresses.
bool use_ranges(Function& function, PassContext& context);

}  // namespace landspout::ir
