#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups, and a Grid that does little but make atomic updates that no private table can
/// take: every thread runs all iterations and makes only the updates of the elements that it owns, without locking.
/// Other writes are dealt out among the threads. Where iterations cannot run twice, one thread owns everything, if that
/// still beats the locks.
bool own_elements(Function& function, PassContext& context);

}  // namespace landspout::ir
