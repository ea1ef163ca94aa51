#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// In a task that keeps its groups, a tile reaches from `start` to `min(start + size, n)`, and its local array takes
/// `i - start`. Such loops and lengths count from the start instead, so that remove_checks() can see how small they
/// are.
bool rebase_tiles(Function& function, PassContext& context);

}  // namespace landspout::ir
