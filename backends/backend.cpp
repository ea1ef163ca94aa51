#include <array>
#include <mutex>

#include "backends/cpu/discover.h"
#include "backends/cuda/discover.h"
#include "backends/device.h"
#include "backends/levelzero/discover.h"
#include "backends/opencl/discover.h"
#include "backends/signal_guard.h"

namespace landspout::backends {
namespace {

constexpr size_t kBackendCount = static_cast<size_t>(BackendKind::Cpu) + 1;

void discover(Backend& found) {
  const SignalGuard guard;
  switch (found.kind) {
    case BackendKind::Cuda: return cuda::discover(found);
    case BackendKind::OpenCl: return opencl::discover(found);
    case BackendKind::LevelZero: return levelzero::discover(found);
    case BackendKind::Cpu: return cpu::discover(found);
  }
}

}  // namespace

const Backend& backend(BackendKind kind) {
  struct Slot {
    std::once_flag once;
    Backend backend;
  };
  // Never destroyed: at exit a driver may be gone already, or another thread may still be using it.
  static auto& slots = *new std::array<Slot, kBackendCount>;
  Slot& slot = slots[static_cast<size_t>(kind)];
  std::call_once(slot.once, [&] {
    slot.backend.kind = kind;
    try {
      discover(slot.backend);
    } catch (const std::exception& error) {
      slot.backend.problems.emplace_back(error.what());
    }
  });
  return slot.backend;
}

}  // namespace landspout::backends
