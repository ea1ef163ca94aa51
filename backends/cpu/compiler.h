#pragma once
#include "backends/device.h"
#include "backends/llvm/codegen.h"

namespace landspout::backends::cpu {

/// The size of the widest vector register.
int vector_bytes_of(const Compilation::Machine& machine);

/// An object file with the symbols of abi.h.
Binary compile(const ir::Function& source, const Compilation::Machine& machine);

}  // namespace landspout::backends::cpu
