#include "backends/cuda/queue.h"

#include <cstdio>
#include <utility>

#include "backends/cuda/kernel.h"
#include "backends/cuda/libraries/library.h"
#include "backends/cuda/pins.h"

namespace landspout::backends::cuda {
namespace {

struct CudaEvent : Event {
  explicit CudaEvent(Owned<EventHandle> event) : handle(std::move(event)) {}

  std::chrono::nanoseconds since(const Event& earlier) const override {
    float milliseconds = 0;
    handle.get_deleter().context->enter().cuEventElapsedTime(
        &milliseconds, static_cast<const CudaEvent&>(earlier).handle.get(), handle.get());
    return std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double, std::milli>(milliseconds));
  }

  Owned<EventHandle> handle;
};

struct Graph : Recording {
  Owned<ExecutableGraphHandle> handle;
  bool prints = false;
};

class CudaQueue : public Queue {
 public:
  explicit CudaQueue(Context& context)
      : context_(context), stream_(create<StreamHandle>(context, &Api::cuStreamCreate, kNonBlockingStream)) {}

  void upload(Slice to, const void* from, size_t bytes) override {
    const auto* host = static_cast<const std::byte*>(from);
    transfer(host, address_of(to), bytes, &Staging::upload, [&](const std::byte* source, Address target, size_t count) {
      api().cuMemcpyHtoDAsync_v2(target, source, count, stream_.get());
    });
  }

  void download(void* to, Slice from, size_t bytes) override {
    auto* host = static_cast<std::byte*>(to);
    transfer(host, address_of(from), bytes, &Staging::download, [&](std::byte* target, Address source, size_t count) {
      api().cuMemcpyDtoHAsync_v2(target, source, count, stream_.get());
    });
  }

  void copy(Slice to, Slice from, size_t bytes) override {
    if (bytes > 0) context_.enter().cuMemcpyDtoDAsync_v2(address_of(to), address_of(from), bytes, stream_.get());
  }

  void zero(Slice to, size_t bytes) override {
    if (bytes > 0) context_.enter().cuMemsetD8Async(address_of(to), 0, bytes, stream_.get());
  }

  void launch(const Kernel& kernel, std::array<int32_t, 3> group_counts,
              std::span<const KernelArgument> arguments) override {
    const auto& ours = static_cast<const CudaKernel&>(kernel);
    context_.enter();
    ours.enqueue(stream_.get(), group_counts, arguments);
    has_printed_ |= ours.prints();
  }

  void call(const LibraryCall& call) override { libraries_.call(call); }

  void finish() override {
    context_.enter().cuStreamSynchronize(stream_.get());
    if (std::exchange(has_printed_, false)) std::fflush(stdout);
  }

  std::unique_ptr<Event> mark() override { return std::make_unique<CudaEvent>(recorded_event(0)); }

  void wait_for(const Event& event) override {
    context_.enter().cuStreamWaitEvent(stream_.get(), static_cast<const CudaEvent&>(event).handle.get(), 0);
  }

  std::unique_ptr<Recording> record(const std::function<void()>& commands) override {
    context_.enter().cuStreamBeginCapture_v2(stream_.get(), kRelaxedCapture);
    try {
      commands();
    } catch (...) {
      release_or_warn([&] { end_capture(); });
      throw;
    }
    auto graph = std::make_unique<Graph>();
    graph->handle = create<ExecutableGraphHandle>(context_, &Api::cuGraphInstantiateWithFlags, end_capture().get(), 0);
    graph->prints = has_printed_;
    return graph;
  }

  void replay(const Recording& recording) override {
    const auto& graph = static_cast<const Graph&>(recording);
    context_.enter().cuGraphLaunch(graph.handle.get(), stream_.get());
    has_printed_ |= graph.prints;
  }

 private:
  /// `start(host, device, bytes)` is the driver's copy in the direction of `staged`.
  template <typename Byte, typename Staged, typename Start>
  void transfer(Byte* host, Address device, size_t bytes, Staged staged, const Start& start) {
    context_.enter();
    const Staging::Start start_piece = [&](std::byte* slot, size_t offset, size_t count) -> Staging::Wait {
      start(slot, device + offset, count);
      return [event = std::shared_ptr<OpaqueEvent>(recorded_event(kUntimedEvent))] {
        api().cuEventSynchronize(event.get());
      };
    };
    while (bytes > 0) {
      const Stretch stretch = first_stretch(host, bytes);
      if (stretch.is_pinned || !(context_.staging().*staged)(host, stretch.bytes, start_piece)) {
        start(host, device, stretch.bytes);
      }
      host += stretch.bytes;
      device += stretch.bytes;
      bytes -= stretch.bytes;
    }
  }

  Owned<EventHandle> recorded_event(unsigned flags) {
    Owned<EventHandle> event = create<EventHandle>(context_, &Api::cuEventCreate, flags);
    api().cuEventRecord(event.get(), stream_.get());
    return event;
  }

  Owned<GraphHandle> end_capture() {
    GraphHandle graph = nullptr;
    context_.enter().cuStreamEndCapture(stream_.get(), &graph);
    return {graph, Release{&context_}};
  }

  Context& context_;
  Owned<StreamHandle> stream_;
  Libraries libraries_{context_, stream_.get()};
  bool has_printed_ = false;
};

}  // namespace

std::unique_ptr<Queue> make_queue(Context& context) { return std::make_unique<CudaQueue>(context); }

}  // namespace landspout::backends::cuda
