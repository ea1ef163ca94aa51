// Shares the host's work out among as many threads as the process has processors.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>

namespace landspout::backends {

int thread_count();

/// Calls `work(begin, end)` on parts of the range from 0 to `count`, on all threads, and waits for them.
/// A thread that has finished takes work from the others.
void share_out(int64_t count, int64_t least_part, const std::function<void(int64_t, int64_t)>& work);

/// As above, but each thread starts on a share that is the same in every call, and so finds its data in its own cache.
void share_out_by_place(int64_t count, const std::function<void(int64_t, int64_t)>& work);

/// One core copies at a fraction of the bus's speed. The ranges do not overlap.
void copy_on_all_cores(std::byte* to, const std::byte* from, size_t bytes);

}  // namespace landspout::backends
