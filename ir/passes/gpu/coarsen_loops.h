#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// The side of a stencil's block, unless its iterations together cost more than kMostJammedNodes.
constexpr int kBlockSide = 4;
constexpr int kMostJammedNodes = 8000;

/// Gives each work-item of a large nest a small block of iterations. Neighbouring elements then come in one wide
/// access, more loads are in flight, and what the iterations share, such as the overlap of a stencil's windows, is
/// loaded once. Blocks in the interior run without the tests for the borders.
bool coarsen_loops(Function& function, PassContext& context);

}  // namespace landspout::ir
