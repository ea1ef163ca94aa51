#pragma once
#include "backends/cpu/lanes.h"

namespace landspout::backends::cpu {

/// The cells of `buffer` at any indices, in the active lanes.
///
/// A gather instruction takes several cycles for each lane. So where indices that follow from the loop's own lie close
/// together, as in resampling or in packed formats, two whole vectors are loaded and permuted instead.
llvm::Value* emit_gather(Lanes& lanes, const ir::Value* buffer, const Varying& index);

}  // namespace landspout::backends::cpu
