#include "vm/jvm/runtime/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <fstream>
#include <string>
#include <vector>

namespace landspout::jvm {
namespace {

/// The numbers that a file of control groups v2 starts with. It starts with `max` if there is no limit.
std::vector<size_t> read_limits(const char* path) {
  std::ifstream file(path);
  std::vector<size_t> numbers;
  size_t number = 0;
  for (std::string word;
       file >> word && std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc();) {
    numbers.push_back(number);
  }
  return numbers;
}

size_t count_processors() {
  cpu_set_t allowed;
  const size_t count =
      sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  const std::vector<size_t> quota_and_period = read_limits("/sys/fs/cgroup/cpu.max");
  if (quota_and_period.size() != 2) return count;
  return std::min(count, (quota_and_period[0] + quota_and_period[1] - 1) / quota_and_period[1]);
}

}  // namespace

int32_t processor_count() noexcept {
  static const size_t count = count_processors();
  return static_cast<int32_t>(count);
}

size_t memory_limit() {
  const size_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const std::vector<size_t> limit = read_limits("/sys/fs/cgroup/memory.max");
  return limit.empty() ? physical : std::min(physical, limit[0]);
}

int64_t epoch_millis() noexcept {
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace landspout::jvm
