#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "backends/cores.h"
#include "backends/cpu/compiler.h"
#include "backends/cpu/cpu_kernel.h"
#include "backends/cpu/discover.h"
#include "backends/cpu/host_memory.h"
#include "system/machine.h"

namespace landspout::backends::cpu {
namespace {

constexpr int64_t kBytesPerThread = int64_t{1} << 20;

struct CpuEvent : Event {
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();

  std::chrono::nanoseconds since(const Event& earlier) const override {
    return time - static_cast<const CpuEvent&>(earlier).time;
  }
};

void copy_bytes(void* to, const void* from, size_t bytes) {
  auto* target = static_cast<std::byte*>(to);
  const auto* source = static_cast<const std::byte*>(from);
  if (target == source || bytes == 0) return;
  if (std::less()(target, source + bytes) && std::less()(source, target + bytes)) {
    std::memmove(target, source, bytes);
    return;
  }
  share_out(static_cast<int64_t>(bytes), kBytesPerThread,
            [=](int64_t begin, int64_t end) { std::memcpy(target + begin, source + begin, end - begin); });
}

/// Each command has finished when its call returns.
class CpuQueue : public Queue {
 public:
  void upload(Slice to, const void* from, size_t bytes) override { copy_bytes(address_of(to), from, bytes); }
  void download(void* to, Slice from, size_t bytes) override { copy_bytes(to, address_of(from), bytes); }
  void copy(Slice to, Slice from, size_t bytes) override { copy_bytes(address_of(to), address_of(from), bytes); }
  void zero(Slice to, size_t bytes) override {
    std::byte* target = address_of(to);
    share_out(static_cast<int64_t>(bytes), kBytesPerThread,
              [=](int64_t begin, int64_t end) { std::fill(target + begin, target + end, std::byte{}); });
  }
  void launch(const Kernel& kernel, std::array<int32_t, 3> group_counts,
              std::span<const KernelArgument> arguments) override {
    static_cast<const CpuKernel&>(kernel).run(group_counts, arguments, words_);
  }
  void finish() override {}
  std::unique_ptr<Event> mark() override { return std::make_unique<CpuEvent>(); }
  void wait_for(const Event& /*event*/) override {}

 private:
  std::vector<int64_t> words_;
};

std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return Compilation::Machine::host().processor;
}

/// The C library knows it on some processors only, and says 0 on the others.
int core_cache_bytes() {
  const auto bytes = static_cast<int>(sysconf(_SC_LEVEL2_CACHE_SIZE));
  return bytes > 0 ? bytes : ir::DeviceTraits().cache_bytes;
}

DeviceInfo describe(const Compilation::Machine& machine) {
  const uint64_t memory = system::memory_limit();
  return {.backend = BackendKind::Cpu,
          .name = processor_name(),
          .platform = "Landspout CPU",
          .version = "LLVM " LLVM_VERSION_STRING,
          .memory_bytes = memory,
          .max_allocation_bytes = memory,
          .compiler_identity = fmt::format("LLVM {} {} {} {}", LLVM_VERSION_STRING, machine.triple, machine.processor,
                                           machine.features)};
}

class CpuDevice : public Device {
 public:
  explicit CpuDevice(Compilation::Machine machine)
      : machine_(std::move(machine)),
        info_(describe(machine_)),
        traits_{.has_work_groups = false,
                .compute_units = thread_count(),
                .max_group_extent = {1024, 1024, 1024},
                .max_group_count = {INT32_MAX, INT32_MAX, 65535},
                .local_memory_bytes = 16 << 20,
                .private_memory_bytes = 1 << 20,
                .vector_bytes = vector_bytes_of(machine_),
                .cache_bytes = core_cache_bytes(),
                .has_device_fence = true,
                .has_early_return = true} {}

  const DeviceInfo& info() const override { return info_; }
  const ir::DeviceTraits& traits() const override { return traits_; }
  std::unique_ptr<Memory> allocate(size_t bytes) override { return std::make_unique<HostMemory>(bytes); }
  std::unique_ptr<Memory> adopt(void* host, size_t bytes) override { return std::make_unique<HostMemory>(host, bytes); }
  Binary compile(const ir::Function& kernel) override { return cpu::compile(kernel, machine_); }
  std::unique_ptr<Kernel> load(const Binary& binary, const ir::Function& kernel) override {
    return std::make_unique<CpuKernel>(binary, kernel);
  }
  std::unique_ptr<Queue> create_queue() override { return std::make_unique<CpuQueue>(); }

 private:
  Compilation::Machine machine_;
  DeviceInfo info_;
  ir::DeviceTraits traits_;
};

}  // namespace

std::unique_ptr<Device> create_device(const Compilation::Machine& machine) {
  return std::make_unique<CpuDevice>(machine);
}

void discover(Backend& backend) { backend.devices.push_back(create_device(Compilation::Machine::host())); }

}  // namespace landspout::backends::cpu
