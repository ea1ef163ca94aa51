// The JDK's buffers over Java arrays. Their code is inlined, down to the calls that see several bytes as one number.
#pragma once
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {

/// Whether this class of java.nio may be such a buffer, or serves one.
bool serves_heap_buffers(const Class& type);

void add_byte_buffer_intrinsics(Intrinsics& table);

}  // namespace landspout::frontend
