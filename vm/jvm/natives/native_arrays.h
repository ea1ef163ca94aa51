// The raw loads and stores of the API's native arrays, whose bytecode takes dozens of calls to reach memory.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// Does nothing unless the class is the API's TornadoNativeArray.
void bind_native_array_intrinsics(Class& klass);

}  // namespace landspout::jvm
