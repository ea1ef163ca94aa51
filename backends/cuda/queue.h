#pragma once
#include "backends/cuda/courier.h"

namespace landspout::backends::cuda {

/// A stream of its own. Its recordings are CUDA graphs.
/// Without a courier, the driver does all downloads.
std::unique_ptr<Queue> make_queue(Context& context, Courier* courier);

}  // namespace landspout::backends::cuda
