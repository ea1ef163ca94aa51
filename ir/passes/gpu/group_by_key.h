#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Gives a long loop of the host code whose updates must keep their order within each key, as float sums by group do,
/// a parallel loop over the keys. A stable sort of the iterations lists those of each key.
bool group_by_key(Function& function, PassContext& context);

}  // namespace landspout::ir
