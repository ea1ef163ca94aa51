#include "tools/tornado-test/jvm_run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "launcher/process.h"

namespace landspout::tools {
namespace {

using Clock = std::chrono::steady_clock;
using launcher::Process;

constexpr int kEventDescriptor = 3;
constexpr int kWatchIntervalMs = 200;

// An event is five fields, each ended by a zero byte.
std::optional<Event> take_event(std::string& buffer) {
  Event event;
  size_t start = 0;
  for (std::string* field : {&event.kind, &event.name, &event.exception, &event.message, &event.trace}) {
    const size_t end = buffer.find('\0', start);
    if (end == std::string::npos) return std::nullopt;
    *field = buffer.substr(start, end - start);
    start = end + 1;
  }
  buffer.erase(0, start);
  return event;
}

uint64_t resident_bytes(pid_t process) {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

std::string describe_exit(int status) {
  constexpr int kSignalBase = 128;
  if (status <= kSignalBase) return fmt::format("the JVM exited with status {}", status);
  return fmt::format("the JVM crashed: {}", strsignal(status - kSignalBase));
}

}  // namespace

std::optional<std::string> run_jvm(const launcher::Words& command, const Limits& limits,
                                   const std::function<void(const Event&)>& on_event) {
  Process jvm(command, kEventDescriptor);
  std::string buffer;
  auto last_event = Clock::now();
  uint64_t heap_bytes = 0;
  bool reached_end = false;
  while (jvm.read(buffer, kWatchIntervalMs) != Process::Read::kEnd) {
    while (const auto event = take_event(buffer)) {
      last_event = Clock::now();
      if (event->kind == "heap") heap_bytes = std::stoull(event->name);
      reached_end |= event->kind == "end";
      on_event(*event);
    }
    if (Clock::now() - last_event > limits.time_per_test) {
      return fmt::format("timed out after {} s", limits.time_per_test.count());
    }
    if (limits.watch_memory && heap_bytes != 0 && resident_bytes(jvm.id()) / 2 > heap_bytes) {
      return fmt::format("the resident size passed twice the heap limit of {} MiB", heap_bytes >> 20);
    }
  }
  const int status = jvm.wait();
  if (reached_end && status == 0) return std::nullopt;
  return describe_exit(status);
}

}  // namespace landspout::tools
