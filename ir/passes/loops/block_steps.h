#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Takes the steps of an elimination in blocks, if its matrix is too large for the cache. Each step updates only the
/// block's own rows and columns, and keeps its operands in tables. The rest of the matrix then gets all the block's
/// updates at once, in their order: a product. Runs before loops are decided to be parallel.
bool block_steps(Function& function, PassContext& context);

}  // namespace landspout::ir
