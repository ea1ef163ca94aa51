#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Computes the elements of tiles where they are used, so that a task written in whole tiles becomes the loop nest that
/// it stands for. A tile stays in memory where its elements would be computed many times over, or from data that has
/// changed by then. If one would stay, so do all that are read more than once.
/// Every element keeps its operations and their order. Runs after remove_checks().
bool dissolve_tiles(Function& function, PassContext& context);

}  // namespace landspout::ir
