#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Undoes blocking and the splitting of work by hand: a loop over blocks or workers and the loop within a block become
/// one loop again. What suited another machine is no schedule for this one.
///
/// The blocks must lie end to end, which is decided for the arguments however their bounds are spelled, or be dealt out
/// in turn, or be addressed as `block * size + offset`. The loop over blocks first sinks through any loops in between,
/// where that keeps the order that matters. Runs after parallelize(): the joined loop is Parallel if the outer one was
/// and the inner one proves to be.
bool unblock_loops(Function& function, PassContext& context);

/// The one loop whose bounds are all that the index of `blocks` is used for, or null.
Node* block_of(ForLoop blocks);

}  // namespace landspout::ir
