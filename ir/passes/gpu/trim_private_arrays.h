#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Each work-item of a group may update a whole array of its own, element by element, and in the end use only its
/// share, as in `for (d = localIdx; d < n; d += size) out[d] = totals[d]`. It then keeps and computes just that share.
/// The checks of the other elements stay.
bool trim_private_arrays(Function& function, PassContext& context);

}  // namespace landspout::ir
