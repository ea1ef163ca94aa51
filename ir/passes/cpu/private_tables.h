#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups: gives each thread its own copy of a small array that a Grid only updates with
/// atomics whose results are unused, as in a histogram. A group then stands for a run of the former groups, updates its
/// copy without locking, and merges it at the end. Runs when groups have one item.
bool use_private_tables(Function& function, PassContext& context);

}  // namespace landspout::ir
