// Loads the compiler from the engine's library, which lies in the folder above that of libjvm.so.
#pragma once

#include "vm/jvm/jit/runtime.h"

namespace landspout::jvm::jit {

/// Warns and returns null if the installation lacks it.
Compile load_compiler();

}  // namespace landspout::jvm::jit
