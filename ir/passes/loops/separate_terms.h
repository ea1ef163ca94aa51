#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Takes the costly work that needs no order, such as the terms of a float sum, out of a loop of the host code that
/// does. A parallel loop does that work first, and leaves in tables what the rest needs of it.
bool separate_terms(Function& function, PassContext& context);

}  // namespace landspout::ir
