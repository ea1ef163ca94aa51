#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

constexpr int64_t kMostUnrolledTrips = 16;

/// Replaces a short, small sequential loop inside a kernel by copies of its body, so that its indices become constants
/// and its loads can be shared, hoisted and widened. A short trip count that comes from the arguments is baked in.
bool unroll(Function& function, PassContext& context);

/// Unrolls the short loops over totals in an array that a long loop of the host code updates, so that each total can
/// become a carried value.
bool unroll_totals(Function& function, PassContext& context);

}  // namespace landspout::ir
