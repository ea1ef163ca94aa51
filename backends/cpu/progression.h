#pragma once
#include "backends/cpu/lanes.h"

namespace landspout::backends::cpu {

/// How the result of a pure operation grows from lane to lane, which decides whether an access needs a gather.
///
/// Sums and multiples of progressions are progressions. Clamped and wrapped indices, and the rows and columns of a
/// flat index, are progressions away from the edges: for those the result carries a test.
std::optional<Progression> derive_progression(const Lanes& lanes, const Operation& operation,
                                              llvm::ArrayRef<Varying> operands);

}  // namespace landspout::backends::cpu
