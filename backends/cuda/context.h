// A GPU's context, and the objects that live in it.
#pragma once
#include <atomic>
#include <memory>
#include <mutex>

#include "backends/cuda/api.h"
#include "backends/device.h"
#include "backends/staging.h"

namespace landspout::backends::cuda {

/// The device's primary context, which libraries share. It takes a third of a second to create, so that waits for
/// its first use.
class Context {
 public:
  explicit Context(int device);

  /// Makes it the calling thread's context.
  const Api& enter();
  Staging& staging() { return staging_; }

 private:
  int device_;
  std::mutex mutex_;
  std::atomic<ContextHandle> handle_ = nullptr;
  Staging staging_;
};

struct Release {
  Context* context = nullptr;
  void operator()(EventHandle event) const;
  void operator()(ExecutableGraphHandle graph) const;
  void operator()(GraphHandle graph) const;
  void operator()(LinkHandle link) const;
  void operator()(ModuleHandle module) const;
  void operator()(StreamHandle stream) const;
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a function whose first parameter receives a new object.
template <typename Handle, typename Function, typename... Arguments>
Owned<Handle> create(Context& context, Function Api::* function, Arguments... arguments) {
  Handle handle = nullptr;
  (context.enter().*function)(&handle, arguments...);
  return {handle, Release{&context}};
}

class Buffer : public Memory {
 public:
  Buffer(Context& context, size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() override;

  size_t size() const override { return bytes_; }
  Address address() const { return address_; }

 private:
  Context& context_;
  Address address_ = 0;
  size_t bytes_;
};

inline Address address_of(Slice slice) {
  return slice.memory != nullptr ? static_cast<const Buffer*>(slice.memory)->address() + slice.offset : 0;
}

}  // namespace landspout::backends::cuda
