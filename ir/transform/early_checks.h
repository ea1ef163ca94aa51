#pragma once
#include "ir/analysis/speculation.h"

namespace landspout::ir {

/// If all the guards of a loop are bounds checks of `base + index`, tests before it whether all its steps will pass
/// them, and then runs a copy without them. Otherwise the loop runs as it was, so the same step fails.
/// Returns that copy, or null if there is none.
Node* copy_without_checks(ForLoop loop, Speculation& speculation);

}  // namespace landspout::ir
