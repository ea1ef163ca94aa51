// Whether neighbouring elements can be read or written with one wide access.
#pragma once
#include "ir/analysis/closeness.h"
#include "ir/passes/pass.h"

namespace landspout::ir {

/// The most elements of `buffer` that one access of the device can take.
int widest_access(const Value* buffer, const DeviceTraits& device);

/// `index` modulo `factor`, a power of two, if it is always the same.
std::optional<int> residue(const Polynomial& index, int factor, Speculation& speculation);

/// The distance between the elements of neighbouring iterations along `index`, for a Load or Store of Global memory:
/// the greatest I64 if it is not constant. For any other node, zero.
int64_t stream_stride(const Node& node, const Value* index, const Variance& variance);

/// Neighbouring iterations that one work-item should run, so that their accesses combine.
struct Run {
  int length = 1;
  int shift = 0;  ///< Runs start this far below a multiple of `length`.
};

/// The run along `index` that suits the accesses in `body`: of length 1 if those that step through memory with it
/// would not be aligned.
Run aligned_run(const Region& body, const Value* index, const Variance& variance, PassContext& context);

}  // namespace landspout::ir
