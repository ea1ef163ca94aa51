// The CPU device dressed as a GPU: its memory is out of the host's reach, its queues run only when they are waited for,
// it pins and records, and it fails on request.
#pragma once
#include <atomic>

#include "vm/taskgraph/device_registry.h"

namespace landspout::taskgraph {

class FakeGpu final : public Device {
 public:
  using Kind = backends::DeviceError::Kind;

  std::optional<Kind> fault;
  size_t largest_allocation = SIZE_MAX;
  std::atomic<int> allocations = 0;
  std::atomic<int> recordings = 0;
  std::atomic<int> replays = 0;
  std::atomic<int> pins = 0;
  std::atomic<size_t> launching_queues = 0;

  const backends::DeviceInfo& info() const override { return info_; }
  const ir::DeviceTraits& traits() const override { return cpu_device().traits(); }
  std::unique_ptr<backends::Memory> allocate(size_t bytes) override;
  std::unique_ptr<backends::Pin> pin(void* host, size_t bytes) override;
  backends::Binary compile(const ir::Function& kernel) override;
  std::unique_ptr<backends::Kernel> load(const backends::Binary& binary, const ir::Function& kernel) override;
  std::unique_ptr<backends::Queue> create_queue() override;

  void fail_if(Kind kind) const;

 private:
  backends::DeviceInfo info_{.backend = BackendKind::Cuda,
                             .name = "Fake GPU",
                             .is_gpu = true,
                             .memory_bytes = 1 << 30,
                             .max_allocation_bytes = 1 << 30};
};

}  // namespace landspout::taskgraph
