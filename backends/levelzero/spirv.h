// Kernels as SPIR-V 1.2 for the OpenCL execution model. This needs no driver.
#pragma once
#include "backends/capabilities.h"
#include "backends/device.h"

namespace landspout::backends::levelzero {

/// The listing is the LLVM IR that the SPIR-V was made from.
/// Throws ir::Unsupported if the capabilities cannot give Java's result.
Binary emit_spirv(const ir::Function& kernel, const Capabilities& capabilities);

}  // namespace landspout::backends::levelzero
