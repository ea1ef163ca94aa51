#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Moves each pure node out of every loop that its operands do not come from.
///
/// Loads and guards follow if the first iteration would run them before anything else can be seen, and nothing in the
/// loop writes what they read. They stay in an outermost parallel loop, where they cost no launch of their own.
bool hoist_invariants(Function& function, PassContext& context);

/// Moves the invariant operations, loads and checks that one loop starts with before it, if it surely runs.
bool hoist_from(Node* loop, Speculation& speculation);

}  // namespace landspout::ir
