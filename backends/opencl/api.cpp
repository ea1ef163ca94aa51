#include "backends/opencl/api.h"

#include <fmt/format.h>

#include "backends/device.h"

namespace landspout::backends::opencl {
namespace {

using Kind = DeviceError::Kind;

std::pair<const char*, Kind> describe(cl_int status) {
#define LANDSPOUT_STATUS(name, kind)    \
  case name: return { #name, Kind::kind \
    }
  switch (status) {
    LANDSPOUT_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, OutOfMemory);
    LANDSPOUT_STATUS(CL_OUT_OF_HOST_MEMORY, OutOfMemory);
    LANDSPOUT_STATUS(CL_INVALID_BUFFER_SIZE, OutOfMemory);
    LANDSPOUT_STATUS(CL_COMPILER_NOT_AVAILABLE, Compile);
    LANDSPOUT_STATUS(CL_BUILD_PROGRAM_FAILURE, Compile);
    LANDSPOUT_STATUS(CL_INVALID_BINARY, Compile);
    LANDSPOUT_STATUS(CL_INVALID_BUILD_OPTIONS, Compile);
    LANDSPOUT_STATUS(CL_INVALID_KERNEL_NAME, Compile);
    LANDSPOUT_STATUS(CL_INVALID_PROGRAM_EXECUTABLE, Compile);
    LANDSPOUT_STATUS(CL_OUT_OF_RESOURCES, Launch);
    LANDSPOUT_STATUS(CL_INVALID_ARG_INDEX, Launch);
    LANDSPOUT_STATUS(CL_INVALID_ARG_VALUE, Launch);
    LANDSPOUT_STATUS(CL_INVALID_ARG_SIZE, Launch);
    LANDSPOUT_STATUS(CL_INVALID_KERNEL_ARGS, Launch);
    LANDSPOUT_STATUS(CL_INVALID_WORK_GROUP_SIZE, Launch);
    LANDSPOUT_STATUS(CL_INVALID_WORK_ITEM_SIZE, Launch);
    LANDSPOUT_STATUS(CL_INVALID_GLOBAL_WORK_SIZE, Launch);
    LANDSPOUT_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, Launch);
    LANDSPOUT_STATUS(CL_DEVICE_NOT_AVAILABLE, Lost);
    LANDSPOUT_STATUS(CL_INVALID_COMMAND_QUEUE, Lost);  // What NVIDIA's driver says after a fault in a kernel.
    LANDSPOUT_STATUS(CL_DEVICE_NOT_FOUND, Other);
    LANDSPOUT_STATUS(CL_INVALID_VALUE, Other);
    LANDSPOUT_STATUS(CL_INVALID_PLATFORM, Other);
    LANDSPOUT_STATUS(CL_INVALID_DEVICE, Other);
    LANDSPOUT_STATUS(CL_INVALID_MEM_OBJECT, Other);
    LANDSPOUT_STATUS(CL_INVALID_OPERATION, Other);
    default: return {"an OpenCL error", Kind::Other};
  }
#undef LANDSPOUT_STATUS
}

}  // namespace

void fail(const char* call, cl_int status) {
  const auto [name, kind] = describe(status);
  throw DeviceError(kind, fmt::format("{} failed with {} ({})", call, name, status));
}

const Api& api() {
  static const Api& functions = *new Api;
  return functions;
}

void Release::operator()(cl_command_queue queue) const {
  release_or_warn([&] { api().clReleaseCommandQueue(queue); });
}

void Release::operator()(cl_mem memory) const {
  release_or_warn([&] { api().clReleaseMemObject(memory); });
}

void Release::operator()(cl_program program) const {
  release_or_warn([&] { api().clReleaseProgram(program); });
}

void Release::operator()(cl_kernel kernel) const {
  release_or_warn([&] { api().clReleaseKernel(kernel); });
}

void Release::operator()(cl_event event) const {
  release_or_warn([&] { api().clReleaseEvent(event); });
}

}  // namespace landspout::backends::opencl
