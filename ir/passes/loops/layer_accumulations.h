#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Splits a long loop of the host code whose accumulations take their terms from others, as the worst fall from a
/// running peak does. A first loop keeps what those others are at each iteration in a table, and a second reads it.
bool layer_accumulations(Function& function, PassContext& context);

}  // namespace landspout::ir
