// A Level Zero driver for tests. It checks each module with SPIR-V's validator, and runs it on the first OpenCL device
// that takes SPIR-V. Its command lists run out of order, as the specification allows, so that a missing barrier shows.
#pragma once
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace landspout::levelzero_driver {

inline cl_device_id device = nullptr;
inline cl_context context = nullptr;

inline ze_result_t result_of(cl_int status) {
  return status == CL_SUCCESS ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNKNOWN;
}

/// For functions that give first a size, then the contents.
template <typename Byte>
ze_result_t copy_out(const std::string& contents, size_t* size, Byte* destination) {
  if (destination != nullptr) std::copy_n(contents.begin(), std::min(*size, contents.size()), destination);
  *size = contents.size();
  return ZE_RESULT_SUCCESS;
}

}  // namespace landspout::levelzero_driver

struct _ze_kernel_handle_t {
  cl_kernel kernel;
  std::vector<bool> is_pointer;
  std::array<size_t, 3> group_size;
};
