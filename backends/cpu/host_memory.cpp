#include "backends/cpu/host_memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include "backends/cpu/abi.h"

namespace landspout::backends::cpu {
namespace {
constexpr size_t kHugePage = size_t{2} << 20;
}

HostMemory::HostMemory(size_t bytes) : size_(bytes) {
  const bool is_large = bytes >= 2 * kHugePage;
  void* address = nullptr;
  if (posix_memalign(&address, is_large ? kHugePage : kAlignment, std::max<size_t>(bytes, 1)) != 0) {
    throw DeviceError(DeviceError::Kind::OutOfMemory, fmt::format("cannot allocate {} bytes of host memory", bytes));
  }
  if (is_large) madvise(address, bytes, MADV_HUGEPAGE);
  owned_.reset(address);
  address_ = static_cast<std::byte*>(address);
}

}  // namespace landspout::backends::cpu
