#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Where a loop compares a newcomer with the same expression of a carried position, as `if (x[i] > x[at]) at = i` does,
/// it carries that expression's value too, which makes it a contest. Runs before remove_checks(), since the checks are
/// what makes it safe to compute the first value before the loop.
bool carry_keys(Function& function, PassContext& context);

}  // namespace landspout::ir
