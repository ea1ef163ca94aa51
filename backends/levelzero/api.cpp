#include "backends/levelzero/api.h"

#include <fmt/format.h>

#include "backends/device.h"

namespace landspout::backends::levelzero {
namespace {

using Kind = DeviceError::Kind;

std::pair<const char*, Kind> describe(ze_result_t status) {
#define LANDSPOUT_STATUS(name, kind)                                         \
  case ZE_RESULT_ERROR_##name: return { "ZE_RESULT_ERROR_" #name, Kind::kind \
    }
  switch (status) {
    LANDSPOUT_STATUS(OUT_OF_DEVICE_MEMORY, OutOfMemory);
    LANDSPOUT_STATUS(OUT_OF_HOST_MEMORY, OutOfMemory);
    LANDSPOUT_STATUS(UNSUPPORTED_SIZE, OutOfMemory);
    LANDSPOUT_STATUS(MODULE_BUILD_FAILURE, Compile);
    LANDSPOUT_STATUS(MODULE_LINK_FAILURE, Compile);
    LANDSPOUT_STATUS(INVALID_NATIVE_BINARY, Compile);
    LANDSPOUT_STATUS(INVALID_KERNEL_NAME, Compile);
    LANDSPOUT_STATUS(INVALID_GROUP_SIZE_DIMENSION, Launch);
    LANDSPOUT_STATUS(INVALID_KERNEL_ARGUMENT_INDEX, Launch);
    LANDSPOUT_STATUS(INVALID_KERNEL_ARGUMENT_SIZE, Launch);
    LANDSPOUT_STATUS(DEVICE_LOST, Lost);
    LANDSPOUT_STATUS(UNINITIALIZED, Other);
    LANDSPOUT_STATUS(UNSUPPORTED_FEATURE, Other);
    LANDSPOUT_STATUS(INVALID_ARGUMENT, Other);
    LANDSPOUT_STATUS(INVALID_NULL_HANDLE, Other);
    LANDSPOUT_STATUS(INVALID_NULL_POINTER, Other);
    LANDSPOUT_STATUS(INVALID_ENUMERATION, Other);
    default: return {"a Level Zero error", Kind::Other};
  }
#undef LANDSPOUT_STATUS
}

}  // namespace

void fail(const char* call, ze_result_t status) {
  const auto [name, kind] = describe(status);
  throw DeviceError(kind, fmt::format("{} failed with {} ({:#x})", call, name, static_cast<uint32_t>(status)));
}

const Api& api() {
  static const Api& functions = *new Api;
  return functions;
}

void Release::operator()(ze_module_handle_t module) const {
  release_or_warn([&] { api().zeModuleDestroy(module); });
}

void Release::operator()(ze_module_build_log_handle_t log) const {
  release_or_warn([&] { api().zeModuleBuildLogDestroy(log); });
}

void Release::operator()(ze_kernel_handle_t kernel) const {
  release_or_warn([&] { api().zeKernelDestroy(kernel); });
}

void Release::operator()(ze_command_list_handle_t list) const {
  release_or_warn([&] { api().zeCommandListDestroy(list); });
}

void Release::operator()(ze_event_pool_handle_t pool) const {
  release_or_warn([&] { api().zeEventPoolDestroy(pool); });
}

void Release::operator()(ze_event_handle_t event) const {
  release_or_warn([&] { api().zeEventDestroy(event); });
}

}  // namespace landspout::backends::levelzero
