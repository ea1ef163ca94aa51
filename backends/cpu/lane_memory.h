#pragma once
#include "backends/cpu/lanes.h"

namespace landspout::backends::cpu {

/// Emits a Load, Store, Atomic or CompareAndSwap for all active lanes, as if they ran one after the other.
/// `is_per_lane` says that the buffer has a copy for each lane, and that the copies are interleaved.
void emit_lane_access(Lanes& lanes, const ir::Node& access, bool is_per_lane);

}  // namespace landspout::backends::cpu
