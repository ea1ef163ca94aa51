// Direct byte buffers over native memory.
#pragma once

#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

Object* new_direct_buffer(void* address, int64_t capacity);

/// For anything but a direct buffer, these give null and -1.
void* direct_buffer_address(Object* buffer);
int64_t direct_buffer_capacity(Object* buffer);

}  // namespace landspout::jvm
