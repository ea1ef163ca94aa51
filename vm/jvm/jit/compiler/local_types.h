// The interpreter's slots have no types, so code that takes over at a loop finds them from the bytecode.
#pragma once

#include "frontend/bytecode/method_plan.h"

namespace landspout::jvm::jit {

/// The type of each local at the plan's entry: that of a load which it can reach. Void if there is none.
std::vector<classfile::BasicType> local_types(const frontend::MethodPlan& plan, size_t local_count);

}  // namespace landspout::jvm::jit
