// A loop whose iterations depend on just one of them, as on the pivot row in an elimination, runs in three parallel
// phases: those before it, itself, and those after it.
#pragma once
#include "ir/analysis/loop_nest.h"

namespace landspout::ir {

/// The index of the iteration in which one access, that steps with the loop, reaches the other, that does not. It is
/// built before the loop. Null if there is no such iteration.
Value* find_pivot(LoopNest& nest, const Node* a, const Node* b);

/// `pivot` comes from find_pivot().
void run_in_phases(ForLoop loop, Value* pivot, Speculation& speculation);

}  // namespace landspout::ir
