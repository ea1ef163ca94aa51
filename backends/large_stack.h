#pragma once
#include <cstddef>
#include <functional>

namespace landspout::backends {

/// Calls `job(0)` to `job(count - 1)`, several at once, on new threads whose stacks suit a compiler: a Java thread's
/// does not. Rethrows the exception of the first job that has one, after all have ended.
void run_on_large_stacks(size_t count, const std::function<void(size_t)>& job);

}  // namespace landspout::backends
