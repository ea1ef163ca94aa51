#pragma once
#include "ir/graph.h"

namespace landspout::ir {

/// Throws InternalError, naming the node and the rule, unless every value is visible where it is used, every region
/// ends in a terminator and every node has the operands and results that op.h gives it.
void verify(const Module& module);

}  // namespace landspout::ir
