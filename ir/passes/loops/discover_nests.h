#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// The early part of discover_parallelism(): the nests of the host code whose iterations are independent, or depend on
/// one pivot. The passes that reshape nests then see them as they see those with `@Parallel`.
bool discover_nests(Function& function, PassContext& context);

}  // namespace landspout::ir
