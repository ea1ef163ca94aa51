// An iteration is *idle* if it changes no carried value, writes nothing and does not leave, as most do in a search for
// the best element.
#pragma once
#include "ir/graph.h"

namespace landspout::ir {

/// The iterations in a block, for vectors of so many lanes.
constexpr int idle_block_length(int lanes) { return 4 * lanes; }

/// Makes each OftenIdle loop try a block of iterations in vectors, and run it in order only if one is not idle. It
/// tries less often while that is so. A back end does this last, since the loop then no longer shows how long it is.
/// Returns whether there was one.
bool expand_idle_loops(Function& kernel, int lanes);

}  // namespace landspout::ir
