// TornadoNativeArray's constructor and raw accesses. One that a task makes keeps an ordinary array in `segment`.
#pragma once
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {

/// Checks the index, and runs `action` on the array that holds the elements of a Java array or TornadoNativeArray.
void with_elements(Context& context, const Slot& array, ir::Value* index,
                   const std::function<void(const Slot&)>& action);

void add_native_array_intrinsics(Intrinsics& table);

}  // namespace landspout::frontend
