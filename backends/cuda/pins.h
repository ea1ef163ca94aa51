// Page-locked host memory. The driver locks a range once for the whole process, and refuses a transfer that crosses the
// edge of one, so the ranges are counted and transfers are cut at their edges.
#pragma once
#include "backends/cuda/context.h"

namespace landspout::backends::cuda {

/// Null if the driver cannot lock the range, or part of it is locked already.
std::unique_ptr<Pin> pin_range(Context& context, void* host, size_t bytes);

struct Stretch {
  size_t bytes;
  bool is_pinned;
};

/// The start of a range, up to the first edge.
Stretch first_stretch(const void* host, size_t bytes);

}  // namespace landspout::backends::cuda
