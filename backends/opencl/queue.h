// An OpenCL queue, and the objects that its commands name.
#pragma once
#include <mutex>

#include "backends/device.h"
#include "backends/kernel_facts.h"
#include "backends/opencl/api.h"
#include "backends/staging.h"

namespace landspout::backends::opencl {

class Buffer : public Memory {
 public:
  Buffer(cl_mem handle, size_t bytes) : handle_(handle), bytes_(bytes) {}
  size_t size() const override { return bytes_; }
  cl_mem handle() const { return handle_.get(); }

 private:
  Owned<cl_mem> handle_;
  size_t bytes_;
};

class OpenClKernel : public Kernel {
 public:
  /// With `takes_offsets`, each buffer parameter is followed by its offset: a cl_mem cannot point into a buffer.
  OpenClKernel(cl_program program, const std::string& entry, const ir::Function& signature, bool takes_offsets);

  void enqueue(cl_command_queue queue, std::array<int32_t, 3> group_counts,
               std::span<const KernelArgument> arguments) const;
  bool prints() const { return signature_.prints; }

 private:
  void set_arguments(std::span<const KernelArgument> arguments) const;

  Owned<cl_kernel> handle_;
  Signature signature_;
  bool takes_offsets_;
  mutable std::mutex mutex_;  // The arguments are state of the cl_kernel.
};

std::unique_ptr<Queue> make_queue(cl_context context, cl_device_id device, Staging& staging);

}  // namespace landspout::backends::opencl
