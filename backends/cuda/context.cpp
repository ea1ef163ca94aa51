#include "backends/cuda/context.h"

namespace landspout::backends::cuda {

Context::Context(int device)
    : device_(device), staging_([this](size_t bytes) {
        void* memory = nullptr;
        const Status status = enter().cuMemHostAlloc.attempt(&memory, bytes, 0);
        if (status != Status::OutOfMemory) api().cuMemHostAlloc.check(status);
        return static_cast<std::byte*>(memory);
      }) {}

const Api& Context::enter() {
  const Api& driver = api();
  if (handle_ == nullptr) {
    const std::lock_guard lock(mutex_);
    ContextHandle handle = handle_;
    if (handle == nullptr) driver.cuDevicePrimaryCtxRetain(&handle, device_);
    handle_ = handle;
  }
  driver.cuCtxSetCurrent(handle_);
  return driver;
}

void Release::operator()(EventHandle event) const {
  release_or_warn([&] { context->enter().cuEventDestroy_v2(event); });
}

void Release::operator()(ExecutableGraphHandle graph) const {
  release_or_warn([&] { context->enter().cuGraphExecDestroy(graph); });
}

void Release::operator()(GraphHandle graph) const {
  release_or_warn([&] { context->enter().cuGraphDestroy(graph); });
}

void Release::operator()(LinkHandle link) const {
  release_or_warn([&] { context->enter().cuLinkDestroy(link); });
}

void Release::operator()(ModuleHandle module) const {
  release_or_warn([&] { context->enter().cuModuleUnload(module); });
}

void Release::operator()(StreamHandle stream) const {
  release_or_warn([&] { context->enter().cuStreamDestroy_v2(stream); });
}

Buffer::Buffer(Context& context, size_t bytes) : context_(context), bytes_(bytes) {
  context.enter().cuMemAlloc_v2(&address_, std::max<size_t>(bytes, 1));
}

Buffer::~Buffer() {
  release_or_warn([&] { context_.enter().cuMemFree_v2(address_); });
}

}  // namespace landspout::backends::cuda
