#pragma once
#include "backends/device.h"

namespace landspout::backends::cuda {

/// Adds NVIDIA's GPUs in the driver's order, the fastest first.
void discover(Backend& backend);

}  // namespace landspout::backends::cuda
