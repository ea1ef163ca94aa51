// Kernels as OpenCL C 1.2, with Java's arithmetic.
#pragma once
#include <string>

#include "backends/capabilities.h"

namespace landspout::backends::opencl {

/// What a device's compiler offers beyond the minimum.
struct Dialect : Capabilities {
  int nvidia_architecture = 0;  ///< 90 for sm_90, which allows inline PTX; 0 for another vendor.
};

/// Each buffer parameter becomes a pointer and an offset in bytes.
/// Throws ir::Unsupported if the dialect cannot give Java's result.
std::string emit_source(const ir::Function& kernel, const Dialect& dialect);

}  // namespace landspout::backends::opencl
