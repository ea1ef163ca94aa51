#include "backends/levelzero/device.h"

#include <fmt/format.h>

#include "backends/levelzero/spirv.h"
#include "backends/signal_guard.h"

namespace landspout::backends::levelzero {
namespace {

using Module = Owned<ze_module_handle_t>;

std::string text_of(ze_module_build_log_handle_t log) {
  size_t size = 0;
  api().zeModuleBuildLogGetString(log, &size, nullptr);
  std::vector<char> text(size + 1);
  api().zeModuleBuildLogGetString(log, &size, text.data());
  return text.data();
}

class LevelZeroDevice : public Device {
 public:
  explicit LevelZeroDevice(Description description) : description_(std::move(description)) {
    const ze_context_desc_t settings{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    api().zeContextCreate(description_.driver, &settings, &context_);
    if (description_.capabilities.rounds_division_correctly) build_flags_ += " -ze-fp32-correctly-rounded-divide-sqrt";
    if (info().max_allocation_bytes > UINT32_MAX) build_flags_ += " -ze-opt-greater-than-4GB-buffer-required";
  }

  const DeviceInfo& info() const override { return description_.info; }
  const ir::DeviceTraits& traits() const override { return description_.traits; }

  std::unique_ptr<Memory> allocate(size_t bytes) override {
    return std::make_unique<Buffer>(context_, description_.engine.device, bytes);
  }

  Binary compile(const ir::Function& kernel) override {
    Binary spirv = emit_spirv(kernel, description_.capabilities);
    const Module module = build(ZE_MODULE_FORMAT_IL_SPIRV, spirv.code);
    size_t size = 0;
    api().zeModuleGetNativeBinary(module.get(), &size, nullptr);
    std::string native(size, '\0');
    api().zeModuleGetNativeBinary(module.get(), &size, reinterpret_cast<uint8_t*>(native.data()));
    return {std::move(native), std::move(spirv.listing)};
  }

  std::unique_ptr<Kernel> load(const Binary& binary, const ir::Function& kernel) override {
    return std::make_unique<LevelZeroKernel>(build(ZE_MODULE_FORMAT_NATIVE, binary.code), entry_name(kernel), kernel);
  }

  std::unique_ptr<Kernel> load_file(const KernelFile& file, const ir::Function& signature) override {
    if (file.extension != ".spv") return Device::load_file(file, signature);
    return std::make_unique<LevelZeroKernel>(build(ZE_MODULE_FORMAT_IL_SPIRV, file.contents), signature.name,
                                             signature);
  }

  std::unique_ptr<Queue> create_queue() override { return make_queue(context_, description_.engine); }

 private:
  Module build(ze_module_format_t format, const std::string& code) {
    const SignalGuard guard;
    const ze_module_desc_t settings{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                    .format = format,
                                    .inputSize = code.size(),
                                    .pInputModule = reinterpret_cast<const uint8_t*>(code.data()),
                                    .pBuildFlags = build_flags_.c_str()};
    ze_module_handle_t module = nullptr;
    ze_module_build_log_handle_t log = nullptr;
    const ze_result_t status =
        api().zeModuleCreate.attempt(context_, description_.engine.device, &settings, &module, &log);
    const Owned<ze_module_build_log_handle_t> owner(log);
    try {
      api().zeModuleCreate.check(status);
    } catch (const DeviceError& error) {
      throw DeviceError(error.kind, log != nullptr ? fmt::format("{}\n{}", error.what(), text_of(log)) : error.what());
    }
    return Module(module);
  }

  Description description_;
  ze_context_handle_t context_ = nullptr;
  std::string build_flags_;
};

}  // namespace

std::unique_ptr<Device> make_device(Description description) {
  return std::make_unique<LevelZeroDevice>(std::move(description));
}

}  // namespace landspout::backends::levelzero
