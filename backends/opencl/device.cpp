#include "backends/opencl/device.h"

#include <fmt/format.h>

#include <mutex>

#include "backends/kernel_facts.h"
#include "backends/opencl/queue.h"
#include "backends/signal_guard.h"

namespace landspout::backends::opencl {
namespace {

class OpenClDevice : public Device {
 public:
  explicit OpenClDevice(Description description) : description_(std::move(description)) {}

  const DeviceInfo& info() const override { return description_.info; }
  const ir::DeviceTraits& traits() const override { return description_.traits; }

  std::unique_ptr<Memory> allocate(size_t bytes) override {
    // NVIDIA's driver allocates on first use, and until then accepts any size.
    if (bytes > info().memory_bytes) fail("clCreateBuffer", CL_INVALID_BUFFER_SIZE);
    cl_mem buffer = api().clCreateBuffer.create(context(), CL_MEM_READ_WRITE, std::max<size_t>(bytes, 1), nullptr);
    return std::make_unique<Buffer>(buffer, bytes);
  }

  Binary compile(const ir::Function& kernel) override {
    Binary binary{.listing = emit_source(kernel, description_.dialect)};
    const Owned<cl_program> program = build_source(binary.listing, generated_code_options());
    binary.code.resize(query_value<size_t>(api().clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES));
    char* destination = binary.code.data();
    api().clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr);
    return binary;
  }

  std::unique_ptr<Kernel> load(const Binary& binary, const ir::Function& kernel) override {
    const size_t size = binary.code.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.code.data());
    const Owned<cl_program> program(
        api().clCreateProgramWithBinary.create(context(), 1, &description_.id, &size, &bytes, nullptr));
    build(program.get(), generated_code_options());
    return std::make_unique<OpenClKernel>(program.get(), entry_name(kernel), kernel, /*takes_offsets=*/true);
  }

  std::unique_ptr<Kernel> load_file(const KernelFile& file, const ir::Function& signature) override {
    if (file.extension != ".cl") return Device::load_file(file, signature);
    const Owned<cl_program> program = build_source(file.contents, "");
    return std::make_unique<OpenClKernel>(program.get(), signature.name, signature, /*takes_offsets=*/false);
  }

  std::unique_ptr<Queue> create_queue() override { return make_queue(context(), description_.id, staging_); }

 private:
  /// OpenCL cannot lock the host's own memory, but drivers lock what they allocate for it. Kept for good.
  std::byte* allocate_page_locked(size_t bytes) {
    if (query_value<cl_bool>(api().clGetDeviceInfo, description_.id, CL_DEVICE_HOST_UNIFIED_MEMORY)) return nullptr;
    const Owned<cl_command_queue> queue(api().clCreateCommandQueue.create(context(), description_.id, 0));
    cl_mem buffer = api().clCreateBuffer.create(context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
    return static_cast<std::byte*>(api().clEnqueueMapBuffer.create(
        queue.get(), buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr));
  }

  cl_context context() {
    const std::lock_guard lock(mutex_);
    if (context_ == nullptr) {
      const SignalGuard guard;
      const std::array<cl_context_properties, 3> properties = {
          CL_CONTEXT_PLATFORM,
          query_value<cl_context_properties>(api().clGetDeviceInfo, description_.id, CL_DEVICE_PLATFORM), 0};
      context_ = api().clCreateContext.create(properties.data(), 1, &description_.id, nullptr, nullptr);
    }
    return context_;
  }

  const char* generated_code_options() const {
    return description_.dialect.rounds_division_correctly ? "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
                                                          : "-w -cl-std=CL1.2";
  }

  Owned<cl_program> build_source(const std::string& source, const char* options) {
    const char* text = source.c_str();
    Owned<cl_program> program(api().clCreateProgramWithSource.create(context(), 1, &text, nullptr));
    build(program.get(), options);
    return program;
  }

  void build(cl_program program, const char* options) {
    const SignalGuard guard;
    try {
      api().clBuildProgram(program, 1, &description_.id, options, nullptr, nullptr);
    } catch (const DeviceError& error) {
      const std::string log = query_text(api().clGetProgramBuildInfo, program, description_.id, CL_PROGRAM_BUILD_LOG);
      throw DeviceError(DeviceError::Kind::Compile, fmt::format("{}\n{}", error.what(), log));
    }
  }

  Description description_;
  std::mutex mutex_;
  cl_context context_ = nullptr;
  Staging staging_{[this](size_t bytes) { return allocate_page_locked(bytes); }};
};

}  // namespace

std::unique_ptr<Device> make_device(Description description) {
  return std::make_unique<OpenClDevice>(std::move(description));
}

}  // namespace landspout::backends::opencl
