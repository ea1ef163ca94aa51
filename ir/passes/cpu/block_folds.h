#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups: tiles a nest whose inner loop reads what is the same for all rows, as a matrix
/// product does.
///
/// A few rows by a few vectors of columns run side by side, with their totals in registers, so each load serves many
/// of them. What a block's columns read is first copied to a contiguous panel that stays in the cache. Each total
/// still takes its steps in order, so float results do not change.
bool block_folds(Function& function, PassContext& context);

}  // namespace landspout::ir
