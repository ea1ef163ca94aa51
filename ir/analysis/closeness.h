#pragma once
#include "ir/analysis/variance.h"

namespace landspout::ir {

/// Up to this distance between the elements of neighbouring iterations, they use the same cache lines.
constexpr int64_t kMostStreamStride = 4;

/// Whether most neighbours in `index` give the same or neighbouring values, as for `i / n * stride + i % n`.
bool stays_close(Value* value, const Value* index, const Variance& variance, int depth = 3);

}  // namespace landspout::ir
