// Estimates that decide how a Lanes loop is best run. They look at its innermost loops, where the time goes.
#pragma once
#include "backends/cpu/divergence.h"

namespace landspout::backends::cpu {

/// Whether the loop does little but move values at scattered addresses, which scalar code does faster than gathers.
bool is_bound_by_gathers(ir::ForLoop loop);

/// How many vectors should run side by side: a power of two.
int vectors_at_a_time(ir::ForLoop loop, const Divergence& divergence);

}  // namespace landspout::backends::cpu
