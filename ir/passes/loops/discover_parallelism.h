#pragma once
#include "ir/analysis/update.h"
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Makes Parallel the loops that the user did not annotate but that provably are: a long
/// one in serial code, which one work-item would crawl through, and one that ends a Parallel loop and so extends its
/// nest. Only reductions that are exact in any order qualify. A long loop with other accumulations becomes
/// Accumulating.
bool discover_parallelism(Function& function, PassContext& context);

/// Whether a loop is worth a launch. One whose length is on the device is taken to be, unless another one repeats it.
bool is_long(ForLoop loop, Speculation& speculation);

/// Makes the loop Parallel if its iterations are independent but for reductions.
bool make_parallel(ForLoop loop, PassContext& context);

/// Whether discover_parallelism() has a way to run the loop, if it is long.
bool can_run_apart(ForLoop loop, const PassContext& context);

using AtomicUpdates = std::vector<std::pair<Update, AtomicForm>>;

/// The updates in which a loop's iterations meet, if atomics make them and any order gives the same: those of one kind
/// on integers, and with fast math on floats. Stores that are all of one value need none.
std::optional<AtomicUpdates> find_commuting_updates(LoopNest& nest, const PassContext& context);

}  // namespace landspout::ir
