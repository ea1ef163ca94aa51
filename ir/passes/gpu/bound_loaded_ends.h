#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// `for (t = 0; t <= last; t += 16)` is no counted loop if `last` is read from an array, since `t` could overflow.
/// Where a whole group reads the same value, one test of it chooses a copy of the kernel in which it is far from that.
/// The loops of that copy are then counted.
bool bound_loaded_ends(Function& function, PassContext& context);

}  // namespace landspout::ir
