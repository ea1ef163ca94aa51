// Under `--offload-calls`, the host gets a copy of a call's result. These refuse one for which a copy cannot stand.
#pragma once
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {

void add_offloaded_call_intrinsics(Intrinsics& table);

}  // namespace landspout::frontend
