#pragma once
#include "ir/graph.h"

namespace landspout::ir {

/// Roughly the instructions that the contents of `node` become on a GPU, each loop's body counted once.
int cost_of(const Node& node);
/// The same for the node itself.
int own_cost(const Node& node);

}  // namespace landspout::ir
