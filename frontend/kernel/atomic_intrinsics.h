#pragma once
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {

/// Returns the old value. `combiner` is an Atomic's, or CompareAndSwap with the expected value and the new one.
ir::Value* update_element(Context& context, const Slot& array, ir::Value* index, ir::Op combiner,
                          const ir::Values& operands);

}  // namespace landspout::frontend
