// An OpenCL driver whose platform fails when it is asked for its devices.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstring>
#include <string_view>

struct _cl_platform_id {
  cl_icd_dispatch* functions;
};

namespace {

cl_int describe(cl_platform_id /*platform*/, cl_platform_info question, size_t room, void* answer, size_t* size) {
  const char* text = question == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "Broken";
  if (size != nullptr) *size = std::strlen(text) + 1;
  if (answer != nullptr) std::strncpy(static_cast<char*>(answer), text, room);
  return CL_SUCCESS;
}

cl_icd_dispatch functions = {.clGetPlatformInfo = describe,
                             .clGetDeviceIDs = [](auto...) -> cl_int { return CL_OUT_OF_HOST_MEMORY; }};
_cl_platform_id platform = {&functions};

cl_int list_platforms(cl_uint /*room*/, cl_platform_id* platforms, cl_uint* count) {
  if (platforms != nullptr) *platforms = &platform;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(list_platforms);
  return std::string_view(name) == "clGetPlatformInfo" ? reinterpret_cast<void*>(describe) : nullptr;
}
