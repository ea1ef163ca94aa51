#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Computes the elements of an intermediate array where they are read, if that costs less than their way through
/// memory. An array that the task allocates is then gone, and the stores to a deferrable one go to the remainder.
bool inline_producers(Function& function, PassContext& context);

}  // namespace landspout::ir
