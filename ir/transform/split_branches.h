#pragma once
#include "ir/graph.h"

namespace landspout::ir {

/// Cuts each branch in the loop's body in two: the first has what needs no carried value, and the second the rest.
/// Terms under a test can then be computed apart from their fold. The loop only reads.
void split_branches_at_carried(ForLoop loop);

}  // namespace landspout::ir
