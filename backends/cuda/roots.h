// Correctly rounded float roots without branches. The driver's own sqrt.rn and rcp.rn call a slow path for rare
// operands, and no other work moves across that call, so a loop around them waits for each result in turn.
#pragma once
#include "backends/llvm/lowering.h"

namespace landspout::backends::cuda {

/// The result of `node` if it is an exact float `sqrt(x)` or `1 / sqrt(x)`, else null.
llvm::Value* emit_root(Lowering& lowering, const ir::Node& node);

}  // namespace landspout::backends::cuda
