#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Runs the rounds of a sequential loop in one kernel, in order, while their parallel loops are too short to be shared
/// among threads. A launch, or a value that the host reads between two, would take longer than such a round.
///
/// If the lengths change from round to round, as in a sieve or a search by frontiers, each round begins with a test.
bool join_short_rounds(Function& function, PassContext& context);

}  // namespace landspout::ir
