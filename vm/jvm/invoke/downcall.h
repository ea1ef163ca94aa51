// Calls of C functions through java.lang.foreign.Linker.
#pragma once

#include "vm/jvm/classes/method.h"

namespace landspout::jvm {

/// The Entry of MethodHandle.linkToNative().
Slot link_to_native(Thread& thread, Slot* args, Method& linker);

}  // namespace landspout::jvm
