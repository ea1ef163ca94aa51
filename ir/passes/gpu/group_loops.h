// The inner loops of KernelContext tasks that keep their groups. Such a task often has too few work-items to hide the
// latency of memory, so each of them must have many loads in flight.
#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// `j % 32`, where `j` is a multiple of 4, becomes `j & 28`, whose range proves the checks of the next three elements.
/// `j & 3`, as in a check of alignment, becomes zero.
bool mask_remainders(Function& function, PassContext& context);

/// Applies copy_without_checks() to the plain loops of a KernelContext task.
bool check_before_loops(Function& function, PassContext& context);

/// Partly unrolls `for (j = item; j < n; j += size)`. The steps keep their order.
bool unroll_strides(Function& function, PassContext& context);

}  // namespace landspout::ir
