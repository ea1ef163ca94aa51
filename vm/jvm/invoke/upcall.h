// C function pointers that call a method handle.
#pragma once

#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

/// Takes a MethodHandle of primitives and two VMStorage arrays. Returns null if there is no memory.
void* create_upcall(Object* method_handle, Object* argument_storages, Object* result_storages);

/// Returns false if the address is no upcall's.
bool destroy_upcall(void* function);

}  // namespace landspout::jvm
