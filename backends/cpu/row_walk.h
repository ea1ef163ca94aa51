// Lanes that each walk along their own row, as in `sum += matrix[i * n + j]` with one `i` to a lane.
//
// Instead of a gather in every step, each lane moves a whole vector of its row at once, and the square that the lanes
// make together is transposed in registers. Every lane still sees its elements in order.
#pragma once
#include "backends/cpu/lanes.h"

namespace landspout::backends::cpu {

/// Whether a Load or Store moves on by one element in each step of the For that directly holds it, and nothing in
/// that loop would notice if it ran several steps early or late.
bool walks_row(const ir::Node& access);

/// The loop's bounds must be the same in all lanes.
void emit_row_walk(Lanes& lanes, const ir::Node& access);

}  // namespace landspout::backends::cpu
