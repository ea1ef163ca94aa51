#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Unrolls `for (stride = size / 2; stride > 0; stride /= 2)` and its like around a barrier, if the arguments fix its
/// steps. Each step of such a tree does so little that the loop's own instructions would be half of it.
bool unroll_trees(Function& function, PassContext& context);

}  // namespace landspout::ir
