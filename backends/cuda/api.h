// The functions of the CUDA Driver API that we use. All are in the drivers of CUDA 11.8 and later.
#pragma once
#include "backends/cuda/driver_types.h"
#include "backends/driver_library.h"

namespace landspout::backends::cuda {

[[noreturn]] void fail(const char* call, Status status);

// clang-format off
#define LANDSPOUT_CUDA_FUNCTIONS(X)                                                                           \
  X(cuGetErrorName, Status, const char**)                                                                     \
  X(cuGetErrorString, Status, const char**)                                                                   \
  X(cuInit, unsigned)                                                                                         \
  X(cuDriverGetVersion, int*)                                                                                 \
  X(cuDeviceGetCount, int*)                                                                                   \
  X(cuDeviceGet, int*, int)                                                                                   \
  X(cuDeviceGetName, char*, int, int)                                                                         \
  X(cuDeviceGetAttribute, int*, Attribute, int)                                                               \
  X(cuDeviceTotalMem_v2, size_t*, int)                                                                        \
  X(cuDevicePrimaryCtxRetain, ContextHandle*, int)                                                            \
  X(cuCtxSetCurrent, ContextHandle)                                                                           \
  X(cuMemAlloc_v2, Address*, size_t)                                                                          \
  X(cuMemFree_v2, Address)                                                                                    \
  X(cuMemHostAlloc, void**, size_t, unsigned)                                                                 \
  X(cuMemHostGetDevicePointer_v2, Address*, void*, unsigned)                                                  \
  X(cuMemHostRegister_v2, void*, size_t, unsigned)                                                            \
  X(cuMemHostUnregister, void*)                                                                               \
  X(cuMemcpyHtoDAsync_v2, Address, const void*, size_t, StreamHandle)                                         \
  X(cuMemcpyDtoHAsync_v2, void*, Address, size_t, StreamHandle)                                               \
  X(cuMemcpyDtoDAsync_v2, Address, Address, size_t, StreamHandle)                                             \
  X(cuMemsetD8Async, Address, unsigned char, size_t, StreamHandle)                                            \
  X(cuLinkCreate_v2, unsigned, JitOption*, void**, LinkHandle*)                                               \
  X(cuLinkAddData_v2, LinkHandle, int, void*, size_t, const char*, unsigned, JitOption*, void**)              \
  X(cuLinkComplete, LinkHandle, void**, size_t*)                                                              \
  X(cuLinkDestroy, LinkHandle)                                                                                \
  X(cuModuleLoadData, ModuleHandle*, const void*)                                                             \
  X(cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)                                          \
  X(cuModuleUnload, ModuleHandle)                                                                             \
  X(cuFuncSetAttribute, FunctionHandle, int, int)                                                             \
  X(cuLaunchKernelEx, const LaunchConfig*, FunctionHandle, void**, void**)                                    \
  X(cuStreamCreate, StreamHandle*, unsigned)                                                                  \
  X(cuStreamSynchronize, StreamHandle)                                                                        \
  X(cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                                                   \
  X(cuStreamBeginCapture_v2, StreamHandle, int)                                                               \
  X(cuStreamEndCapture, StreamHandle, GraphHandle*)                                                           \
  X(cuStreamDestroy_v2, StreamHandle)                                                                         \
  X(cuEventCreate, EventHandle*, unsigned)                                                                    \
  X(cuEventRecord, EventHandle, StreamHandle)                                                                 \
  X(cuEventSynchronize, EventHandle)                                                                          \
  X(cuEventElapsedTime, float*, EventHandle, EventHandle)                                                     \
  X(cuEventDestroy_v2, EventHandle)                                                                           \
  X(cuGraphInstantiateWithFlags, ExecutableGraphHandle*, GraphHandle, unsigned long long)                     \
  X(cuGraphLaunch, ExecutableGraphHandle, StreamHandle)                                                       \
  X(cuGraphExecDestroy, ExecutableGraphHandle)                                                                \
  X(cuGraphDestroy, GraphHandle)
// clang-format on

struct Api {
  DriverLibrary library{"the NVIDIA driver", {"libcuda.so.1"}};
#define X(name, ...) DriverFunction<Status(__VA_ARGS__), fail> name{library, #name};
  LANDSPOUT_CUDA_FUNCTIONS(X)
#undef X
};

/// Throws DeviceError if there is no driver.
const Api& api();

}  // namespace landspout::backends::cuda
