#pragma once
#include "backends/device.h"

namespace landspout::backends::levelzero {

/// Adds the devices that take SPIR-V. A driver or a device that fails becomes one of the problems.
void discover(Backend& backend);

}  // namespace landspout::backends::levelzero
