#pragma once
#include "backends/driver_library.h"

namespace landspout::backends::cuda {

/// Loads lib`name` of the CUDA toolkit, in the first of the major `versions` that is found: where the system looks for
/// libraries, under $CUDA_HOME or $CUDA_PATH, or in /usr/local/cuda.
DriverLibrary load_toolkit_library(const std::string& title, const std::string& name,
                                   std::initializer_list<const char*> versions);

}  // namespace landspout::backends::cuda
