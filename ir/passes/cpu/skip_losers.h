#pragma once
#include "ir/analysis/accumulation.h"
#include "ir/passes/pass.h"

namespace landspout::ir {

/// A contest seldom has a new winner. So on a device without work-groups, a long loop that does nothing else first
/// tries a block of iterations in vectors, all against the present holder, and runs the block in order only if one
/// wins.
bool skip_losers(Function& function, PassContext& context);

/// Whether a loop with these accumulations does nothing else.
bool is_only_contests(ForLoop loop, std::span<const Accumulation> accumulations);

/// Does it to one such loop, which may have gained carried values that change only with a win. Returns its results.
Values skip_losers_in(ForLoop loop, const DeviceTraits& device);

}  // namespace landspout::ir
