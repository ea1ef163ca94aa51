#include "tests/backends/on_each_device.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cpu/discover.h"
#include "ir/text.h"
#include "ir/verifier.h"

namespace landspout::backends::testing {
namespace {

constexpr size_t kMargin = 64;

std::shared_ptr<const LoadedKernel> loaded(Device& device, const ir::Function& kernel) {
  static KernelCache& cache = *new KernelCache("");
  return cache.get(device, std::array{&kernel}).front().loaded;
}

std::vector<Device*> find_cpu_variants() {
  std::vector<Device*> all = {backend(BackendKind::Cpu).devices.at(0).get()};
  const auto add = [&](const char* processor, const char* features) {
    all.push_back(cpu::create_device({Compilation::Machine::host().triple, processor, features}).release());
  };
  if (all.front()->traits().vector_bytes > 32) add("x86-64-v3", "+avx2,+fma");
  if (all.front()->traits().vector_bytes > 16) add("x86-64", "");
  return all;
}

}  // namespace

const std::vector<Device*>& cpu_variants() {
  static const std::vector<Device*>& variants = *new std::vector(find_cpu_variants());
  return variants;
}

void DeviceTest::SetUp() {
  const Backend& found = backend(GetParam());
  if (found.devices.empty()) GTEST_SKIP() << fmt::format("{}", fmt::join(found.problems, "; "));
}

std::shared_ptr<const LoadedKernel> DeviceTest::load(std::string_view text) const {
  const ir::Module module = ir::parse(text);
  ir::verify(module);
  return loaded(device(), module.entry());
}

std::string backend_name(const ::testing::TestParamInfo<BackendKind>& test) {
  return std::array{"Cuda", "OpenCl", "LevelZero", "Cpu"}[static_cast<int>(test.param)];
}

bool DeviceMachine::launch(const ir::Node& /*launch*/, const ir::Function& kernel, std::array<int32_t, 3> group_counts,
                           std::span<const ir::Bits> arguments) {
  if (std::ranges::min(group_counts) <= 0) return true;
  const std::unique_ptr<Queue> queue = device_.create_queue();
  std::map<ir::Bits, std::unique_ptr<Memory>> copies;
  std::vector<KernelArgument> passed;
  for (size_t i = 0; i < arguments.size(); ++i) {
    passed.push_back({.scalar = arguments[i]});
    if (kernel.parameters()[i]->type != ir::Type::Buffer) continue;
    std::unique_ptr<Memory>& copy = copies[arguments[i]];
    if (!copy) {
      const std::span<std::byte> host = contents(arguments[i]);
      copy = device_.allocate(host.size() + 2 * kMargin);
      queue->zero({copy.get(), 0}, copy->size());
      queue->upload({copy.get(), kMargin}, host.data(), host.size());
    }
    passed.back().buffer = {copy.get(), kMargin};
  }
  queue->launch(*loaded(device_, kernel)->kernel, group_counts, passed);
  for (const auto& [handle, copy] : copies) {
    const std::span<std::byte> host = contents(handle);
    std::array<char, 2 * kMargin> margins{};
    queue->download(host.data(), {copy.get(), kMargin}, host.size());
    queue->download(margins.data(), {copy.get(), 0}, kMargin);
    queue->download(&margins[kMargin], {copy.get(), kMargin + host.size()}, kMargin);
    queue->finish();
    EXPECT_EQ(margins, decltype(margins){}) << "a write left its buffer";
  }
  queue->finish();
  return true;
}

}  // namespace landspout::backends::testing
