#include "backends/cores.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "system/machine.h"

namespace landspout::backends {
namespace {

constexpr int kPartsOfAShare = 16;

/// On a cache line of its own.
struct alignas(64) Share {
  std::atomic<int64_t> next;
  int64_t end;
};

/// oneTBB counts the processors, but knows nothing of quotas.
int limit_threads() {
  const int most = tbb::this_task_arena::max_concurrency();
  if (system::processor_count() >= most) return most;
  // Never destroyed: other threads may be running kernels while the process exits.
  [[maybe_unused]] static const auto* limit =
      new tbb::global_control(tbb::global_control::max_allowed_parallelism, system::processor_count());
  return system::processor_count();
}

}  // namespace

int thread_count() {
  static const int count = limit_threads();
  return count;
}

void share_out(int64_t count, int64_t least_part, const std::function<void(int64_t, int64_t)>& work) {
  if (count <= least_part || thread_count() == 1) return work(0, count);
  tbb::parallel_for(tbb::blocked_range<int64_t>(0, count, least_part),
                    [&](const auto& part) { work(part.begin(), part.end()); });
}

void share_out_by_place(int64_t count, const std::function<void(int64_t, int64_t)>& work) {
  const int threads = thread_count();
  if (count == 1 || threads == 1) return work(0, count);
  std::vector<Share> shares(threads);
  for (int i = 0; i < threads; ++i) {
    shares[i].next.store(count / threads * i + count % threads * i / threads, std::memory_order_relaxed);
    shares[i].end = count / threads * (i + 1) + count % threads * (i + 1) / threads;
  }
  const int64_t part = std::max<int64_t>(count / threads / kPartsOfAShare, 1);
  const auto take_parts = [&](int /*task*/) {
    const int own = tbb::this_task_arena::current_thread_index();
    for (int i = 0; i < threads; ++i) {
      Share& share = shares[(own + i) % threads];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const int64_t begin = share.next.fetch_add(part, std::memory_order_relaxed);
        if (begin < share.end) work(begin, std::min(begin + part, share.end));
      }
    }
  };
  tbb::parallel_for(0, static_cast<int>(std::min<int64_t>(threads, count)), take_parts, tbb::static_partitioner());
}

void copy_on_all_cores(std::byte* to, const std::byte* from, size_t bytes) {
  constexpr size_t kLeastPart = 128 << 10;
  constexpr size_t kMostParts = 64;
  share_out(static_cast<int64_t>(bytes), static_cast<int64_t>(std::max(kLeastPart, bytes / kMostParts)),
            [=](int64_t begin, int64_t end) { std::memcpy(to + begin, from + begin, end - begin); });
}

}  // namespace landspout::backends
