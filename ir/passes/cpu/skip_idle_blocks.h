#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups: gives the role OftenIdle to the long sequential loops whose iterations can be idle
/// (see idle_blocks.h) and that are not in vectors yet. Runs after lower_guards().
bool skip_idle_blocks(Function& function, PassContext& context);

}  // namespace landspout::ir
