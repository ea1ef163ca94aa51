#include "backends/opencl/queue.h"

#include <cstdio>
#include <utility>

namespace landspout::backends::opencl {
namespace {

cl_mem handle_of(Slice slice) { return slice.memory ? static_cast<Buffer*>(slice.memory)->handle() : nullptr; }

struct OpenClEvent : Event {
  explicit OpenClEvent(cl_event event) : handle(event) {}

  int64_t time() const {
    return query_value<int64_t>(api().clGetEventProfilingInfo, handle.get(), CL_PROFILING_COMMAND_END);
  }
  std::chrono::nanoseconds since(const Event& earlier) const override {
    return std::chrono::nanoseconds(time() - static_cast<const OpenClEvent&>(earlier).time());
  }

  Owned<cl_event> handle;
};

class OpenClQueue : public Queue {
 public:
  OpenClQueue(cl_context context, cl_device_id device, Staging& staging)
      : queue_(api().clCreateCommandQueue.create(context, device, CL_QUEUE_PROFILING_ENABLE)), staging_(staging) {}

  void upload(Slice to, const void* from, size_t bytes) override {
    transfer(from, to, bytes, &Staging::upload, api().clEnqueueWriteBuffer);
  }

  void download(void* to, Slice from, size_t bytes) override {
    transfer(to, from, bytes, &Staging::download, api().clEnqueueReadBuffer);
  }

  void copy(Slice to, Slice from, size_t bytes) override {
    if (bytes == 0) return;
    api().clEnqueueCopyBuffer(queue_.get(), handle_of(from), handle_of(to), from.offset, to.offset, bytes, 0, nullptr,
                              nullptr);
  }

  void zero(Slice to, size_t bytes) override {
    if (bytes == 0) return;
    constexpr cl_int kZero = 0;
    const size_t pattern_bytes = (to.offset | bytes) % sizeof kZero == 0 ? sizeof kZero : 1;
    api().clEnqueueFillBuffer(queue_.get(), handle_of(to), &kZero, pattern_bytes, to.offset, bytes, 0, nullptr,
                              nullptr);
  }

  void launch(const Kernel& kernel, std::array<int32_t, 3> group_counts,
              std::span<const KernelArgument> arguments) override {
    const auto& ours = static_cast<const OpenClKernel&>(kernel);
    ours.enqueue(queue_.get(), group_counts, arguments);
    has_printed_ |= ours.prints();
  }

  void finish() override {
    api().clFinish(queue_.get());
    if (std::exchange(has_printed_, false)) std::fflush(stdout);
  }

  std::unique_ptr<Event> mark() override {
    cl_event handle = nullptr;
    api().clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &handle);
    auto event = std::make_unique<OpenClEvent>(handle);
    api().clFlush(queue_.get());  // Another queue may wait only for what has been submitted.
    return event;
  }

  void wait_for(const Event& event) override {
    cl_event handle = static_cast<const OpenClEvent&>(event).handle.get();
    api().clEnqueueBarrierWithWaitList(queue_.get(), 1, &handle, nullptr);
  }

 private:
  template <typename Host, typename Staged, typename Enqueue>
  void transfer(Host* host, Slice device, size_t bytes, Staged staged, const Enqueue& enqueue) {
    const auto start_piece = [&](std::byte* slot, size_t offset, size_t count) -> Staging::Wait {
      cl_event handle = nullptr;
      enqueue(queue_.get(), handle_of(device), CL_FALSE, device.offset + offset, count, slot, 0, nullptr, &handle);
      const auto event = std::make_shared<OpenClEvent>(handle);
      api().clFlush(queue_.get());
      return [event, handle] { api().clWaitForEvents(1, &handle); };
    };
    if (bytes == 0 || (staging_.*staged)(host, bytes, start_piece)) return;
    enqueue(queue_.get(), handle_of(device), CL_FALSE, device.offset, bytes, host, 0, nullptr, nullptr);
  }

  Owned<cl_command_queue> queue_;
  Staging& staging_;
  bool has_printed_ = false;
};

}  // namespace

OpenClKernel::OpenClKernel(cl_program program, const std::string& entry, const ir::Function& signature,
                           bool takes_offsets)
    : handle_(api().clCreateKernel.create(program, entry.c_str())),
      signature_(signature_of(signature)),
      takes_offsets_(takes_offsets) {}

void OpenClKernel::set_arguments(std::span<const KernelArgument> arguments) const {
  cl_uint index = 0;
  const auto pass = [&](size_t bytes, const void* value) {
    api().clSetKernelArg(handle_.get(), index++, bytes, value);
  };
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = signature_.parameters[i];
    if (parameter.kind == Parameter::Kind::Scalar) {
      pass(parameter.bytes, &arguments[i].scalar);
    } else if (parameter.kind == Parameter::Kind::LocalBuffer) {
      pass(parameter.bytes, nullptr);
    } else {
      cl_mem buffer = handle_of(arguments[i].buffer);
      pass(sizeof(cl_mem), &buffer);
      if (takes_offsets_) pass(sizeof(cl_ulong), &arguments[i].buffer.offset);
    }
  }
}

void OpenClKernel::enqueue(cl_command_queue queue, std::array<int32_t, 3> group_counts,
                           std::span<const KernelArgument> arguments) const {
  std::array<size_t, 3> local{};
  std::array<size_t, 3> global{};
  for (size_t i = 0; i < 3; ++i) {
    local[i] = signature_.group_size[i];
    global[i] = local[i] * group_counts[i];
  }
  const std::lock_guard lock(mutex_);
  set_arguments(arguments);
  api().clEnqueueNDRangeKernel(queue, handle_.get(), 3, nullptr, global.data(), local.data(), 0, nullptr, nullptr);
}

std::unique_ptr<Queue> make_queue(cl_context context, cl_device_id device, Staging& staging) {
  return std::make_unique<OpenClQueue>(context, device, staging);
}

}  // namespace landspout::backends::opencl
