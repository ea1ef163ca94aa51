// The raw loads and stores of the API's native arrays, whose bytecode takes dozens of calls to reach memory.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

constexpr std::string_view kNativeArrayClass = "uk/ac/manchester/tornado/api/types/arrays/TornadoNativeArray";

/// Does nothing unless the class is the API's TornadoNativeArray.
void bind_native_array_intrinsics(Class& klass);

}  // namespace landspout::jvm
