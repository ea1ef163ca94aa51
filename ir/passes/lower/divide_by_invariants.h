#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Where a kernel divides an int by a positive value that the host knows, the host computes a reciprocal and the
/// kernel multiplies (Granlund and Montgomery, "Division by invariant integers using multiplication", 1994).
/// A long has any divisor that the kernel or one of its loops leaves alone.
bool divide_by_invariants(Function& function, PassContext& context);

}  // namespace landspout::ir
