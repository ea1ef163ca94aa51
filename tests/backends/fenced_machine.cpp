#include "tests/backends/fenced_machine.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "ir/error.h"

namespace landspout::backends::testing {
namespace {

class FencedCopy {
 public:
  FencedCopy(Device& device, std::span<std::byte> original, bool ends_at_fence) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = (original.size() / page + 1) * page;
    void* start = mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapping_ = {static_cast<std::byte*>(start), usable + 2 * page};
    ir::require(start != MAP_FAILED && mprotect(&mapping_[page], usable, PROT_READ | PROT_WRITE) == 0, "no memory");
    copy = mapping_.subspan(page + (ends_at_fence ? usable - original.size() : 0), original.size());
    std::ranges::copy(original, copy.begin());
    memory = device.adopt(copy.data(), copy.size());
  }
  FencedCopy(const FencedCopy&) = delete;
  FencedCopy& operator=(const FencedCopy&) = delete;
  ~FencedCopy() { munmap(mapping_.data(), mapping_.size()); }

  std::span<std::byte> copy;
  std::unique_ptr<Memory> memory;

 private:
  std::span<std::byte> mapping_;
};

}  // namespace

bool FencedMachine::launch(const ir::Node& /*launch*/, const ir::Function& kernel, std::array<int32_t, 3> group_counts,
                           std::span<const ir::Bits> arguments) {
  const std::unique_ptr<Kernel> loaded = device_.load(device_.compile(kernel), kernel);
  std::map<ir::Bits, FencedCopy> copies;
  for (const bool ends_at_fence : {false, true}) {
    copies.clear();
    std::vector<KernelArgument> passed;
    for (const ir::Value* parameter : kernel.parameters()) {
      const ir::Bits argument = arguments[parameter->index];
      passed.push_back({.scalar = argument});
      if (parameter->type != ir::Type::Buffer) continue;
      passed.back().buffer = {
          copies.try_emplace(argument, device_, contents(argument), ends_at_fence).first->second.memory.get()};
    }
    device_.create_queue()->launch(*loaded, group_counts, passed);
  }
  for (const auto& [handle, fenced] : copies) std::ranges::copy(fenced.copy, contents(handle).begin());
  return true;
}

}  // namespace landspout::backends::testing
