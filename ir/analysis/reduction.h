#pragma once
#include <optional>

#include "ir/graph.h"

namespace landspout::ir {

/// The operation with which a For's carried value only ever accumulates, through any branches and inner loops, while
/// nothing else in the loop looks at it. Nothing if there is no such operation.
/// Sums and products of floats count only with `may_reassociate`.
std::optional<Op> find_combiner(ForLoop loop, size_t carried, bool may_reassociate);

/// The same for any value, on its way to one use.
std::optional<Op> find_combiner(const Value* start, Use end, bool may_reassociate);

}  // namespace landspout::ir
