#pragma once
#include "backends/cuda/context.h"

namespace landspout::backends::cuda {

/// A stream of its own. Its recordings are CUDA graphs.
std::unique_ptr<Queue> make_queue(Context& context);

}  // namespace landspout::backends::cuda
