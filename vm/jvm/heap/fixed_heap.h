// The VM's half of keeping arrays on a device; system/fixed_heap.h has the terms.
#pragma once
#include "system/fixed_heap.h"
#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

system::FixedHeap& fixed_heap();

/// Of an array of primitives. Anything else has none.
std::span<std::byte> bytes_in(Object* object);

/// For SIGSEGV's handler. Returns whether the access should be tried again.
bool resolve_fault(const void* address, bool is_write);

/// Only between marking and sweeping.
void unguard_dead_arrays();

}  // namespace landspout::jvm
