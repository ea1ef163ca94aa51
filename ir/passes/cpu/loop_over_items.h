#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups: makes one thread run a whole group, with the work-items in Lanes loops.
///
/// The code between two barriers (a *phase*) gets its own loop over the work-items. What a later phase needs is
/// computed again or kept in a Local array. Loops and branches around barriers run once for the group. A work-item that
/// has left one of them, or has returned, sits out the phases up to its end, so barriers need not be uniform.
///
/// Runs when group sizes and Private buffers are constant and shuffles are gone, and before guards are lowered.
bool loop_over_items(Function& function, PassContext& context);

}  // namespace landspout::ir
