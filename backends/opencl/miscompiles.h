#pragma once
#include "backends/opencl/writer.h"

namespace landspout::backends::opencl {

/// The value of a pure node, whose usual spelling is `plain`, in a form that NVIDIA's compilers do not get wrong.
/// backends/nvidia.h lists their faults. Each form goes through assembly, which the optimizer cannot look into.
std::string safe_on_nvidia(Writer& writer, const ir::Node& node, const std::string& plain);

}  // namespace landspout::backends::opencl
