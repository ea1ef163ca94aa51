#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Gives each block of a tile task a group, if some of its tiles have stayed in memory, as in softmax and attention.
///
/// The tiles move to local memory. The work-items share out each loop over the elements of a tile, and all run the
/// code between those loops alike. Every element keeps its operations and their order.
/// Runs after parallelize(), which decides the loops that store tiles, and before unblock_loops().
bool share_tiles(Function& function, PassContext& context);

}  // namespace landspout::ir
