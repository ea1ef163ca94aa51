// The functions of the Level Zero loader that we use. All are in version 1.0 of the specification.
#pragma once
#include <level_zero/ze_api.h>

#include <memory>

#include "backends/driver_library.h"

namespace landspout::backends::levelzero {

[[noreturn]] void fail(const char* call, ze_result_t status);

struct Api {
  DriverLibrary library{"the Level Zero loader", {"libze_loader.so.1"}};
#define LANDSPOUT_BIND(name) \
  DriverFunction<decltype(::name), fail> name { library, #name }
  LANDSPOUT_BIND(zeInit);
  LANDSPOUT_BIND(zeDriverGet);
  LANDSPOUT_BIND(zeDriverGetProperties);
  LANDSPOUT_BIND(zeDeviceGet);
  LANDSPOUT_BIND(zeDeviceGetProperties);
  LANDSPOUT_BIND(zeDeviceGetComputeProperties);
  LANDSPOUT_BIND(zeDeviceGetModuleProperties);
  LANDSPOUT_BIND(zeDeviceGetMemoryProperties);
  LANDSPOUT_BIND(zeDeviceGetCommandQueueGroupProperties);
  LANDSPOUT_BIND(zeContextCreate);
  LANDSPOUT_BIND(zeMemAllocDevice);
  LANDSPOUT_BIND(zeMemFree);
  LANDSPOUT_BIND(zeModuleCreate);
  LANDSPOUT_BIND(zeModuleGetNativeBinary);
  LANDSPOUT_BIND(zeModuleDestroy);
  LANDSPOUT_BIND(zeModuleBuildLogGetString);
  LANDSPOUT_BIND(zeModuleBuildLogDestroy);
  LANDSPOUT_BIND(zeKernelCreate);
  LANDSPOUT_BIND(zeKernelSetGroupSize);
  LANDSPOUT_BIND(zeKernelSetArgumentValue);
  LANDSPOUT_BIND(zeKernelDestroy);
  LANDSPOUT_BIND(zeCommandListCreateImmediate);
  LANDSPOUT_BIND(zeCommandListAppendMemoryCopy);
  LANDSPOUT_BIND(zeCommandListAppendMemoryFill);
  LANDSPOUT_BIND(zeCommandListAppendLaunchKernel);
  LANDSPOUT_BIND(zeCommandListAppendBarrier);
  LANDSPOUT_BIND(zeCommandListDestroy);
  LANDSPOUT_BIND(zeEventPoolCreate);
  LANDSPOUT_BIND(zeEventPoolDestroy);
  LANDSPOUT_BIND(zeEventCreate);
  LANDSPOUT_BIND(zeEventHostSynchronize);
  LANDSPOUT_BIND(zeEventHostReset);
  LANDSPOUT_BIND(zeEventQueryKernelTimestamp);
  LANDSPOUT_BIND(zeEventDestroy);
#undef LANDSPOUT_BIND
};

/// Throws DeviceError if there is no loader.
const Api& api();

struct Release {
  void operator()(ze_module_handle_t module) const;
  void operator()(ze_module_build_log_handle_t log) const;
  void operator()(ze_kernel_handle_t kernel) const;
  void operator()(ze_command_list_handle_t list) const;
  void operator()(ze_event_pool_handle_t pool) const;
  void operator()(ze_event_handle_t event) const;
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a function whose last parameter receives a new object.
template <typename Handle, typename Function, typename... Arguments>
Owned<Handle> create(const Function& function, Arguments... arguments) {
  Handle handle = nullptr;
  function(arguments..., &handle);
  return Owned<Handle>(handle);
}

}  // namespace landspout::backends::levelzero
