#include "backends/opencl/discover.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "backends/nvidia.h"
#include "backends/opencl/device.h"

namespace landspout::backends::opencl {
namespace {

constexpr cl_ulong kMaxLocalMemory = 256 << 10;  // CPU devices report the size of a cache.
constexpr int kNvidiaLocalReserve = 64;          // Its compiler adds a few bytes of its own to each kernel.

template <typename Answer>
Answer ask(cl_device_id device, cl_device_info question) {
  return query_value<Answer>(api().clGetDeviceInfo, device, question);
}

std::string ask_text(cl_device_id device, cl_device_info question) {
  return query_text(api().clGetDeviceInfo, device, question);
}

Dialect dialect_of(cl_device_id device) {
  const std::string extensions = ask_text(device, CL_DEVICE_EXTENSIONS);
  const auto has = [&](const char* extension) { return extensions.find(extension) != std::string::npos; };
  const auto floats = ask<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  Dialect dialect{{.has_doubles = has("cl_khr_fp64"),
                   .has_long_atomics = has("cl_khr_int64_base_atomics"),
                   .has_subnormal_floats = (floats & CL_FP_DENORM) != 0,
                   .rounds_division_correctly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0}};
  dialect.rounds_division_correctly |= ask<cl_device_type>(device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU &&
                                       ask<cl_uint>(device, CL_DEVICE_VENDOR_ID) == kIntelVendor &&
                                       dialect.has_subnormal_floats;  // Mesa's driver for them has none.
  if (has("cl_nv_compiler_options")) {
    dialect.nvidia_architecture = static_cast<int>(10 * ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                                   ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    dialect.compilers = kNvidiaOpenCl | nvidia_assembler(dialect.nvidia_architecture);
  } else if (ask<cl_uint>(device, CL_DEVICE_VENDOR_ID) == kIntelVendor) {
    dialect.compilers = (ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0 ? kIntelCpu : kIntelGpu;
  }
  return dialect;
}

ir::DeviceTraits traits_of(cl_device_id device, const Dialect& dialect) {
  ir::DeviceTraits traits;
  traits.compute_units = static_cast<int>(ask<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  traits.max_group_size = static_cast<int>(std::min<size_t>(ask<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024));
  const auto extents = ask<std::array<size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (int i = 0; i < 3; ++i) traits.max_group_extent[i] = std::min<size_t>(extents[i], traits.max_group_size);
  traits.local_memory_bytes = std::min(ask<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE), kMaxLocalMemory);
  if (dialect.nvidia_architecture != 0) traits.local_memory_bytes -= kNvidiaLocalReserve;
  dialect.describe(traits);
  traits.emulates_groups = (ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  traits.has_watchdog = dialect.nvidia_architecture != 0 && ask<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0;
  traits.has_shuffle = traits.has_device_fence = traits.has_early_return = dialect.nvidia_architecture != 0;
  traits.matrix_formats = matrix_formats(dialect.nvidia_architecture, /*ptx_version=*/70);  // OpenCL does not say.
  traits.gpu_kind = gpu_kind(dialect.nvidia_architecture);
  // A CPU device keeps the private memory of a whole group on one thread's stack.
  if ((ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0) traits.private_memory_bytes = 4 << 10;
  return traits;
}

Description describe(cl_device_id device, const std::string& platform) {
  const std::string name = ask_text(device, CL_DEVICE_NAME);
  const std::string language = ask_text(device, CL_DEVICE_OPENCL_C_VERSION);
  const auto refuse = [&](const char* why) { throw DeviceError(DeviceError::Kind::Other, name + " " + why); };
  if (!ask<cl_bool>(device, CL_DEVICE_AVAILABLE)) refuse("is not available");
  if (!ask<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE)) refuse("has no compiler");
  if (!ask<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE)) refuse("is big-endian");
  if (language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1")) refuse("lacks OpenCL C 1.2");

  const Dialect dialect = dialect_of(device);
  return {device,
          {.backend = BackendKind::OpenCl,
           .name = name,
           .platform = platform,
           .version = language,
           .is_gpu = (ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0,
           .memory_bytes = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
           .max_allocation_bytes = ask<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
           .compiler_identity = fmt::format("{}|{}|{}|{}", platform, name, ask_text(device, CL_DEVICE_VERSION),
                                            ask_text(device, CL_DRIVER_VERSION))},
          traits_of(device, dialect),
          dialect};
}

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  const cl_int status = api().clGetPlatformIDs.attempt(0, nullptr, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR) api().clGetPlatformIDs.check(status);
  if (count == 0) throw DeviceError(DeviceError::Kind::Other, "the ICD loader found no OpenCL driver that loads");
  std::vector<cl_platform_id> found(count);
  api().clGetPlatformIDs(count, found.data(), nullptr);
  return found;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = api().clGetDeviceIDs.attempt(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status != CL_DEVICE_NOT_FOUND) api().clGetDeviceIDs.check(status);
  if (count == 0) throw DeviceError(DeviceError::Kind::Other, "it has no devices");
  std::vector<cl_device_id> found(count);
  api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr);
  return found;
}

}  // namespace

void discover(Backend& backend) {
  setenv("POCL_SIGFPE_HANDLER", "0", /*overwrite=*/0);  // Or PoCL makes Java's 7 / 0 equal 7.
  // PoCL 7.1 computes some values again after a barrier, in place of keeping them, and gets them wrong.
  setenv("POCL_PREGION_VALUE_REMAT", "0", /*overwrite=*/0);
  // It also puts barriers of its own into loops, after which one that can fail may run an iteration too many.
  setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "0", /*overwrite=*/0);
  std::vector<Description> found;
  for (cl_platform_id platform : platforms()) {
    std::string name = "an OpenCL platform";
    note_failure(backend, name, [&] {
      name = query_text(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
      for (cl_device_id device : devices_of(platform))
        note_failure(backend, name, [&] { found.push_back(describe(device, name)); });
    });
  }
  for (const bool gpus : {true, false}) {
    for (Description& device : found) {
      if (device.info.is_gpu != gpus) continue;
      device.info.index = static_cast<int>(backend.devices.size());
      backend.devices.push_back(make_device(device));
    }
  }
}

}  // namespace landspout::backends::opencl
