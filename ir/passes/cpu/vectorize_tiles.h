#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Where the tiles of a tile task have stayed in memory, gives the lanes to the loops over their elements. Lanes over
/// whole blocks would need a copy of every tile each, and more blocks than such tasks have. Runs before map_chunks().
bool vectorize_tiles(Function& function, PassContext& context);

}  // namespace landspout::ir
