// The functions of the OpenCL ICD loader that we use.
#pragma once
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>

#include "backends/driver_library.h"

namespace landspout::backends::opencl {

[[noreturn]] void fail(const char* call, cl_int status);

struct Api {
  DriverLibrary library{"the OpenCL ICD loader", {"libOpenCL.so.1"}};
#define LANDSPOUT_BIND(name) \
  DriverFunction<decltype(::name), fail> name { library, #name }
  LANDSPOUT_BIND(clGetPlatformIDs);
  LANDSPOUT_BIND(clGetPlatformInfo);
  LANDSPOUT_BIND(clGetDeviceIDs);
  LANDSPOUT_BIND(clGetDeviceInfo);
  LANDSPOUT_BIND(clCreateContext);
  LANDSPOUT_BIND(clCreateCommandQueue);
  LANDSPOUT_BIND(clReleaseCommandQueue);
  LANDSPOUT_BIND(clCreateBuffer);
  LANDSPOUT_BIND(clReleaseMemObject);
  LANDSPOUT_BIND(clCreateProgramWithSource);
  LANDSPOUT_BIND(clCreateProgramWithBinary);
  LANDSPOUT_BIND(clBuildProgram);
  LANDSPOUT_BIND(clGetProgramInfo);
  LANDSPOUT_BIND(clGetProgramBuildInfo);
  LANDSPOUT_BIND(clReleaseProgram);
  LANDSPOUT_BIND(clCreateKernel);
  LANDSPOUT_BIND(clSetKernelArg);
  LANDSPOUT_BIND(clReleaseKernel);
  LANDSPOUT_BIND(clEnqueueWriteBuffer);
  LANDSPOUT_BIND(clEnqueueReadBuffer);
  LANDSPOUT_BIND(clEnqueueCopyBuffer);
  LANDSPOUT_BIND(clEnqueueFillBuffer);
  LANDSPOUT_BIND(clEnqueueMapBuffer);
  LANDSPOUT_BIND(clEnqueueNDRangeKernel);
  LANDSPOUT_BIND(clEnqueueMarkerWithWaitList);
  LANDSPOUT_BIND(clEnqueueBarrierWithWaitList);
  LANDSPOUT_BIND(clGetEventProfilingInfo);
  LANDSPOUT_BIND(clWaitForEvents);
  LANDSPOUT_BIND(clReleaseEvent);
  LANDSPOUT_BIND(clFlush);
  LANDSPOUT_BIND(clFinish);
#undef LANDSPOUT_BIND
};

/// Throws DeviceError if there is no loader.
const Api& api();

struct Release {
  void operator()(cl_command_queue queue) const;
  void operator()(cl_mem memory) const;
  void operator()(cl_program program) const;
  void operator()(cl_kernel kernel) const;
  void operator()(cl_event event) const;
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// The answer of one of the clGet...Info functions, which take `subject` first.
template <typename Query, typename... Subject>
std::string query_text(const Query& query, Subject... subject) {
  size_t size = 0;
  query(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

template <typename Answer, typename Query, typename... Subject>
Answer query_value(const Query& query, Subject... subject) {
  Answer answer{};
  query(subject..., sizeof answer, &answer, nullptr);
  return answer;
}

}  // namespace landspout::backends::opencl
