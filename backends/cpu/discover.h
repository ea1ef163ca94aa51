#pragma once
#include "backends/device.h"
#include "backends/llvm/codegen.h"

namespace landspout::backends::cpu {

/// A device that generates code for `machine`, whose instructions this processor must have.
std::unique_ptr<Device> create_device(const Compilation::Machine& machine);

/// Adds the one device that stands for all the cores that this process may use.
void discover(Backend& backend);

}  // namespace landspout::backends::cpu
