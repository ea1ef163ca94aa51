#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups: runs a nest whose accesses are contiguous along two different dimensions in
/// square blocks. Vectors lie along one of them, and each lane walks along the other, which the back end turns into
/// whole vectors that it transposes in registers.
bool block_transposes(Function& function, PassContext& context);

}  // namespace landspout::ir
