#include "backends/cpu/cpu_kernel.h"

#include <utility>

#include "backends/cores.h"
#include "backends/cpu/host_memory.h"

namespace landspout::backends::cpu {
namespace {
using Clock = std::chrono::steady_clock;

/// About what it costs to wake a thread and wait for it.
constexpr std::chrono::microseconds kShortLaunch(20);

std::byte* thread_scratch(size_t bytes) {
  if (bytes == 0) return nullptr;
  thread_local std::unique_ptr<HostMemory> scratch;
  if (scratch == nullptr || scratch->size() < bytes) scratch = std::make_unique<HostMemory>(bytes);
  return scratch->host_address();
}

}  // namespace

struct CpuKernel::Launch {
  const LoadedCode& code;
  std::array<int32_t, 3> counts;
  const int64_t* arguments;
  std::atomic<Clock::rep> busy = 0;

  int64_t group_count() const { return int64_t{counts[0]} * counts[1] * counts[2]; }
  bool is_short() const { return Clock::duration(busy) < kShortLaunch; }

  void run(int64_t begin, int64_t end) {
    const Clock::time_point start = Clock::now();
    std::byte* scratch = thread_scratch(code.scratch_bytes());
    auto x = static_cast<int32_t>(begin % counts[0]);
    auto y = static_cast<int32_t>(begin / counts[0] % counts[1]);
    auto z = static_cast<int32_t>(begin / counts[0] / counts[1]);
    for (int64_t group = begin; group < end; ++group) {
      code.entry()(arguments, scratch, x, y, z);
      if (++x < counts[0]) continue;
      x = 0;
      if (++y < counts[1]) continue;
      y = 0;
      ++z;
    }
    busy += (Clock::now() - start).count();
  }

  /// Runs groups on this thread for as long as the launch still looks short, and says how many.
  int64_t run_while_short() {
    int64_t done = 0;
    while (done < group_count() && is_short()) {
      const int64_t end = std::min(group_count(), 4 * done + 1);
      run(std::exchange(done, end), end);
    }
    return done;
  }
};

CpuKernel::CpuKernel(const Binary& binary, const ir::Function& kernel) : code_(binary.code) {
  for (const ir::Value* parameter : kernel.parameters()) is_buffer_.push_back(parameter->type == ir::Type::Buffer);
}

void CpuKernel::run(std::array<int32_t, 3> group_counts, std::span<const KernelArgument> arguments,
                    std::vector<int64_t>& words) const {
  words.resize(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    words[i] = is_buffer_[i] ? reinterpret_cast<int64_t>(address_of(arguments[i].buffer)) : arguments[i].scalar;
  }
  Launch launch{code_, group_counts, words.data()};
  const int64_t done = was_short_.load(std::memory_order_relaxed) ? launch.run_while_short() : 0;
  if (done < launch.group_count()) {
    share_out_by_place(launch.group_count() - done,
                       [&launch, done](int64_t begin, int64_t end) { launch.run(done + begin, done + end); });
  }
  was_short_.store(launch.is_short(), std::memory_order_relaxed);
}

}  // namespace landspout::backends::cpu
