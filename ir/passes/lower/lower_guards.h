#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Turns the guards within Grids into writes to the failure record, which read_failure() decodes.
///
/// A work-item that fails stops, and of several the one with the lowest rank is reported. Later Grids do nothing, and
/// host code returns before it would read their results. Where the device or the code needs every work-item at a
/// barrier, the group leaves together.
bool lower_guards(Function& function, PassContext& context);

/// Tells a guard how many iterations Java runs before this one, as an I32. The default is the work-item's number.
void set_rank(Node& guard, Value* rank);
/// Null if the node has none.
Value* rank_of(const Node& node);

}  // namespace landspout::ir
