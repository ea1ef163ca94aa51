#include "backends/cuda/discover.h"

#include <fmt/format.h>

#include "backends/cuda/kernel.h"
#include "backends/cuda/kernel_file.h"
#include "backends/cuda/pins.h"
#include "backends/cuda/ptx.h"
#include "backends/cuda/queue.h"
#include "backends/cuda/toolkit.h"
#include "backends/nvidia.h"

namespace landspout::backends::cuda {
namespace {

class CudaDevice : public Device {
 public:
  CudaDevice(int device, int index) : context_(device) {
    const auto attribute = [device](Attribute which, int dimension = 0) {
      int value = 0;
      api().cuDeviceGetAttribute(&value, static_cast<Attribute>(static_cast<int>(which) + dimension), device);
      return value;
    };
    target_.architecture = 10 * attribute(Attribute::CapabilityMajor) + attribute(Attribute::CapabilityMinor);
    api().cuDriverGetVersion(&target_.driver_version);
    describe(device, index);
    allow_toolkits_for(target_);

    traits_.compute_units = attribute(Attribute::Multiprocessors);
    traits_.max_group_size = attribute(Attribute::MaxThreadsPerBlock);
    for (int i = 0; i < 3; ++i) {
      traits_.max_group_extent[i] = attribute(Attribute::MaxBlockX, i);
      traits_.max_group_count[i] = attribute(Attribute::MaxGridX, i);
    }
    traits_.local_memory_bytes = attribute(Attribute::MaxSharedMemoryPerBlock);
    traits_.has_watchdog = attribute(Attribute::KernelTimeout) != 0;
    traits_.has_shuffle = traits_.has_device_fence = traits_.has_early_return = true;
    traits_.matrix_formats = matrix_formats(target_.architecture, target_.language_version());
    traits_.has_matrix_pipeline = traits_.matrix_formats > 0;
    traits_.has_panel_products = target_.has_panel_products();
    traits_.gpu_kind = gpu_kind(target_.architecture);
  }

  const DeviceInfo& info() const override { return info_; }
  const ir::DeviceTraits& traits() const override { return traits_; }

  std::unique_ptr<Memory> allocate(size_t bytes) override { return std::make_unique<Buffer>(context_, bytes); }
  std::unique_ptr<Pin> pin(void* host, size_t bytes) override { return pin_range(context_, host, bytes); }
  std::unique_ptr<Queue> create_queue() override {
    return make_queue(context_, target_.starts_early() ? &courier_ : nullptr);
  }

  Binary compile(const ir::Function& kernel) override {
    std::string ptx = emit_ptx(kernel, target_);
    return {assemble(context_, ptx), std::move(ptx)};
  }

  std::unique_ptr<Kernel> load(const Binary& binary, const ir::Function& kernel) override {
    return std::make_unique<CudaKernel>(context_, binary.code, entry_name(kernel), kernel,
                                        CudaKernel::Needs{dynamic_local_bytes(kernel), target_.starts_early()});
  }

  std::unique_ptr<Kernel> load_file(const KernelFile& file, const ir::Function& signature) override {
    if (file.extension != ".ptx" && file.extension != ".cu") return Device::load_file(file, signature);
    const PtxProgram program = ptx_from_file(file, signature.name, target_);
    const std::string cubin = program.cubin.empty() ? assemble(context_, program.text) : program.cubin;
    return std::make_unique<CudaKernel>(context_, cubin, program.entry, signature, CudaKernel::Needs{});
  }

 private:
  void describe(int device, int index) {
    std::array<char, 256> name{};
    api().cuDeviceGetName(name.data(), name.size() - 1, device);
    if (target_.architecture < PtxTarget::kOldestArchitecture) {
      throw DeviceError(DeviceError::Kind::Other, fmt::format("{} is older than compute capability 5.0", name.data()));
    }
    size_t memory = 0;
    api().cuDeviceTotalMem_v2(&memory, device);
    const std::string version = fmt::format("CUDA {}.{}, sm_{}", target_.driver_version / 1000,
                                            target_.driver_version % 1000 / 10, target_.architecture);
    info_ = {.backend = BackendKind::Cuda,
             .index = index,
             .name = name.data(),
             .platform = "NVIDIA CUDA",
             .version = version,
             .is_gpu = true,
             .memory_bytes = memory,
             .max_allocation_bytes = memory,
             .compiler_identity = version};
  }

  Context context_;
  Courier courier_{context_};
  PtxTarget target_;
  DeviceInfo info_;
  ir::DeviceTraits traits_;
};

}  // namespace

void discover(Backend& backend) {
  api().cuInit(0);
  int count = 0;
  api().cuDeviceGetCount(&count);
  if (count == 0) backend.problems.emplace_back("the NVIDIA driver found no GPU");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    note_failure(backend, fmt::format("GPU {}", ordinal), [&] {
      int device = 0;
      api().cuDeviceGet(&device, ordinal);
      backend.devices.push_back(std::make_unique<CudaDevice>(device, backend.devices.size()));
    });
  }
}

}  // namespace landspout::backends::cuda
