#pragma once
#include "backends/device.h"

namespace landspout::backends::opencl {

/// Adds the devices of every platform, GPUs first. A platform or a device that fails becomes one of the problems.
void discover(Backend& backend);

}  // namespace landspout::backends::opencl
