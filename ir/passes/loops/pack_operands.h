#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// If every row of a nest reads the same column of a matrix, as in the update of a factorization: copies that column to
/// consecutive elements first, so that its cache lines are gathered once and not for each row.
bool pack_operands(Function& function, PassContext& context);

}  // namespace landspout::ir
