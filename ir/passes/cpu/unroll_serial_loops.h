#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Asks the back end to unroll the tiny loops of serial code, as Java's own compiler would. Their counting and
/// branching would otherwise cost more than their work. Their bounds are checked once, before they start.
bool unroll_serial_loops(Function& function, PassContext& context);

}  // namespace landspout::ir
