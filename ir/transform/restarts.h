#pragma once
#include "ir/analysis/accumulation.h"

namespace landspout::ir {

/// Builds a value that takes the way of a chain from `start` to `version`: it begins as `at_start`, and becomes
/// `at_restart` wherever the chain restarts.
Value* shadow_of(const Value* version, const Chain& chain, const Value* start, Value* at_start, Value* at_restart);

/// Gives the loop one more carried value: an I32 that starts at 0 and gets its lowest bit set whenever the
/// accumulation restarts, or its contest has a new winner. Returns its position.
size_t track_restarts(ForLoop loop, const Accumulation& accumulation);

}  // namespace landspout::ir
