#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// With `--fast-math`, marks every float operation `relaxed`, but for those of StrictMath.
bool relax_floats(Function& function, PassContext& context);

}  // namespace landspout::ir
