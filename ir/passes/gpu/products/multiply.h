// Folds a slab from local memory into a work-item's totals.
#pragma once
#include "ir/passes/gpu/products/stage.h"

namespace landspout::ir::products {

using Stages = std::array<Stage, 2>;

/// `jam` has a copy for each total, and the values from before the fold.
Values fold_in_order(const Group& group, const Stages& stages, const Jam& jam, Slab slab, const Values& totals);

/// Does a part of the work for later slabs: that of one side.
using Meanwhile = std::function<void(size_t side)>;

/// Calls `meanwhile` while the tensor cores have work.
Values multiply_on_tensor_cores(const Group& group, const Stages& stages, Slab slab, Values totals,
                                const Meanwhile& meanwhile);

/// A copy of `jam` at one step of the fold.
Jam enter_step(Jam jam, ForLoop fold, Value* index, const Values& totals);

}  // namespace landspout::ir::products
