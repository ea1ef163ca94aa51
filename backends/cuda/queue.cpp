#include "backends/cuda/queue.h"

#include <cstdio>
#include <utility>

#include "backends/cuda/batches.h"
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
  bool signals = false;
};

class CudaQueue : public Queue {
 public:
  CudaQueue(Context& context, Courier* courier)
      : context_(context),
        courier_(courier),
        stream_(create<StreamHandle>(context, &Api::cuStreamCreate, kNonBlockingStream)) {}
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;

  ~CudaQueue() override {
    if (mailbox_) release_or_warn([&] { context_.enter().cuStreamSynchronize(stream_.get()); });
  }

  void upload(Slice to, const void* from, size_t bytes) override {
    const auto* host = static_cast<const std::byte*>(from);
    transfer(host, address_of(to), bytes, &Staging::upload, [&](const std::byte* source, Address target, size_t count) {
      api().cuMemcpyHtoDAsync_v2(target, source, count, stream());
    });
  }

  void download(void* to, Slice from, size_t bytes) override {
    if (send_courier(to, address_of(from), bytes)) return;
    auto* host = static_cast<std::byte*>(to);
    transfer(host, address_of(from), bytes, &Staging::download, [&](std::byte* target, Address source, size_t count) {
      api().cuMemcpyDtoHAsync_v2(target, source, count, stream());
    });
  }

  void copy(Slice to, Slice from, size_t bytes) override {
    if (bytes > 0) context_.enter().cuMemcpyDtoDAsync_v2(address_of(to), address_of(from), bytes, stream());
  }

  void zero(Slice to, size_t bytes) override {
    if (bytes > 0) context_.enter().cuMemsetD8Async(address_of(to), 0, bytes, stream());
  }

  void launch(const Kernel& kernel, std::array<int32_t, 3> group_counts,
              std::span<const KernelArgument> arguments) override {
    const auto& ours = static_cast<const CudaKernel&>(kernel);
    if (batches_.is_full()) stream();
    batches_.add(ours, group_counts, ours.pack(arguments));
    has_printed_ |= ours.prints();
  }

  void call(const LibraryCall& call) override {
    stream();
    libraries_.call(call);
  }

  void finish() override {
    try {
      if (ask_for_signal()) {
        mailbox_->reset_signal();
        batches_.submit();
        will_signal_ = true;
      }
      // Only the driver's own wait brings out what kernels have printed.
      const bool is_done =
          will_signal_ && batches_.last_kernel() == nullptr && !has_printed_ && mailbox_->await_signal();
      if (!is_done) context_.enter().cuStreamSynchronize(stream());
    } catch (...) {
      if (mailbox_) mailbox_->discard();
      throw;
    }
    will_signal_ = has_signal_pending_ = false;
    if (mailbox_) mailbox_->deliver();
    if (std::exchange(has_printed_, false)) std::fflush(stdout);
  }

  std::unique_ptr<Event> mark() override { return std::make_unique<CudaEvent>(recorded_event(0)); }

  void wait_for(const Event& event) override {
    context_.enter().cuStreamWaitEvent(stream(), static_cast<const CudaEvent&>(event).handle.get(), 0);
  }

  std::unique_ptr<Recording> record(const std::function<void()>& commands) override {
    stream();
    if (courier_ != nullptr) prepare_courier();
    auto graph = std::make_unique<Graph>();
    is_recording_ = true;
    try {
      graph->handle = capture(context_, stream_.get(), [&] {
        commands();
        add_empty_courier();
        graph->signals = ask_for_signal();
        stream();
      });
    } catch (...) {
      is_recording_ = false;
      batches_.discard();
      throw;
    }
    is_recording_ = false;
    graph->prints = has_printed_;
    return graph;
  }

  void replay(const Recording& recording) override {
    const auto& graph = static_cast<const Graph&>(recording);
    StreamHandle ready = stream();
    const bool is_only_signal = graph.signals && !std::exchange(has_signal_pending_, true);
    if (is_only_signal) mailbox_->reset_signal();
    context_.enter().cuGraphLaunch(graph.handle.get(), ready);
    will_signal_ = is_only_signal;
    has_printed_ |= graph.prints;
  }

 private:
  /// For any command but a launch: all before it have been handed to the driver.
  StreamHandle stream() {
    will_signal_ = false;
    if (is_recording_) {
      batches_.submit_one_by_one();
    } else {
      batches_.submit();
    }
    return stream_.get();
  }

  void prepare_courier() {
    courier_kernel_ = &courier_->kernel();
    if (!mailbox_) mailbox_.emplace(context_);
  }

  /// Returns false if the driver has to do this download.
  bool send_courier(void* to, Address from, size_t bytes) {
    const bool is_in_words = (reinterpret_cast<uintptr_t>(to) | from | bytes) % Courier::kWordBytes == 0;
    if (courier_ == nullptr || bytes == 0 || bytes > Courier::kMostBytes || !is_in_words) return false;
    if (!is_recording_ && !courier_->is_due()) return false;
    prepare_courier();
    const Stretch stretch = first_stretch(to, bytes);
    if (!mailbox_->is_reachable() || stretch.bytes < bytes || (is_recording_ && !stretch.is_pinned)) return false;
    const std::optional<Address> target =
        stretch.is_pinned ? address_for_kernels(context_, to) : mailbox_->reserve(to, bytes);
    if (target) batches_.add(*courier_kernel_, {1, 1, 1}, std::array<uint64_t, 4>{*target, from, bytes, 0});
    return target.has_value();
  }

  /// After another kernel, the signal alone is worth a launch.
  void add_empty_courier() {
    const CudaKernel* last = batches_.last_kernel();
    if (last != nullptr && last != courier_kernel_ && mailbox_ && mailbox_->is_reachable())
      batches_.add(*courier_kernel_, {1, 1, 1}, std::array<uint64_t, 4>{});
  }

  /// Returns whether the last command is the courier's, and will now set the signal.
  bool ask_for_signal() {
    const bool ends_with_courier = courier_kernel_ != nullptr && batches_.last_kernel() == courier_kernel_;
    if (!ends_with_courier || (has_signal_pending_ && !is_recording_)) return false;
    batches_.last_argument() = mailbox_->signal_address();
    return true;
  }

  /// `start(host, device, bytes)` is the driver's copy in the direction of `staged`.
  template <typename Byte, typename Staged, typename Start>
  void transfer(Byte* host, Address device, size_t bytes, Staged staged, const Start& start) {
    if (mailbox_ && mailbox_->has_parcels()) finish();  // They may be bound for this memory.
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
    api().cuEventRecord(event.get(), stream());
    return event;
  }

  Context& context_;
  Courier* courier_;
  const CudaKernel* courier_kernel_ = nullptr;
  std::optional<Mailbox> mailbox_;
  Owned<StreamHandle> stream_;
  Batches batches_{context_, stream_.get()};
  Libraries libraries_{context_, stream_.get()};
  bool is_recording_ = false;
  bool has_printed_ = false;
  bool has_signal_pending_ = false;  // A replay since the last finish() sets the signal.
  bool will_signal_ = false;         // The signal will say that all which the driver has been given is done.
};

}  // namespace

std::unique_ptr<Queue> make_queue(Context& context, Courier* courier) {
  return std::make_unique<CudaQueue>(context, courier);
}

}  // namespace landspout::backends::cuda
