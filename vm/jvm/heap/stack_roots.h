// Finds the parts of the threads' stacks that can hold references. Every word there counts as one if it looks like one,
// so the rest is left out: what finished calls have left in it would keep, say, the head of a lazy list alive.
#pragma once
#include <cstdint>

#include "vm/jvm/threads/thread.h"

namespace landspout::jvm {

/// Calls `visit(from, to)` for each part. The other threads are stopped, and the caller's own stack ends at `own_end`.
void visit_stack_roots(uintptr_t own_end, void (*visit)(uintptr_t from, uintptr_t to));

/// Clears the stack below the caller, so that the frames which come to lie there start out with no stale references.
void wipe_dead_stack();

/// A word that compiled frames cover but seldom write can stay stale for good. So a thread that allocates sets this bit
/// of its stack_limit now and then. Its next call fails the check of the stack, wipes it, and starts again.
constexpr uintptr_t kWantsWipe = uintptr_t{1} << 63;

inline bool is_beyond_limit(const Thread& thread, const void* address) {
  return reinterpret_cast<uintptr_t>(address) < (thread.stack_limit & ~kWantsWipe);
}

}  // namespace landspout::jvm
