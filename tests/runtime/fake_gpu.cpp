#include "tests/runtime/fake_gpu.h"

#include <utility>

namespace landspout::taskgraph {
namespace {

using namespace backends;
using Commands = std::vector<std::function<void()>>;

struct HiddenMemory final : Memory {
  std::unique_ptr<Memory> real;
  size_t size() const override { return real->size(); }
};

struct FakeRecording final : Recording {
  Commands commands;
};

Slice real(Slice slice) {
  return {slice.memory != nullptr ? static_cast<HiddenMemory*>(slice.memory)->real.get() : nullptr, slice.offset};
}

class LazyQueue final : public Queue {
 public:
  explicit LazyQueue(FakeGpu& gpu) : gpu_(gpu), real_(cpu_device().create_queue()) {}

  void upload(Slice to, const void* from, size_t bytes) override {
    pending_.emplace_back([=, this] { real_->upload(real(to), from, bytes); });
  }
  void download(void* to, Slice from, size_t bytes) override {
    pending_.emplace_back([=, this] { real_->download(to, real(from), bytes); });
  }
  void copy(Slice to, Slice from, size_t bytes) override {
    pending_.emplace_back([=, this] { real_->copy(real(to), real(from), bytes); });
  }
  void zero(Slice to, size_t bytes) override {
    pending_.emplace_back([=, this] { real_->zero(real(to), bytes); });
  }
  void launch(const Kernel& kernel, std::array<int32_t, 3> counts, std::span<const KernelArgument> arguments) override {
    gpu_.fail_if(DeviceError::Kind::Launch);
    if (!std::exchange(has_launched_, true)) ++gpu_.launching_queues;
    std::vector<KernelArgument> unwrapped(arguments.begin(), arguments.end());
    for (KernelArgument& argument : unwrapped) argument.buffer = real(argument.buffer);
    pending_.emplace_back([=, this, &kernel] { real_->launch(kernel, counts, unwrapped); });
  }
  void finish() override {
    const Commands commands = std::exchange(pending_, {});
    const Commands* replayed = std::exchange(replayed_, nullptr);
    gpu_.fail_if(DeviceError::Kind::Lost);
    for (const auto& command : commands) command();
    for (size_t i = 0; replayed != nullptr && i < replayed->size(); ++i) (*replayed)[i]();
  }
  std::unique_ptr<Event> mark() override { return real_->mark(); }
  void wait_for(const Event& event) override { real_->wait_for(event); }

  std::unique_ptr<Recording> record(const std::function<void()>& commands) override {
    ++gpu_.recordings;
    auto recording = std::make_unique<FakeRecording>();
    commands();
    recording->commands = std::exchange(pending_, {});
    return recording;
  }
  void replay(const Recording& recording) override {
    ++gpu_.replays;
    replayed_ = &static_cast<const FakeRecording&>(recording).commands;
  }

 private:
  FakeGpu& gpu_;
  std::unique_ptr<Queue> real_;
  Commands pending_;
  const Commands* replayed_ = nullptr;
  bool has_launched_ = false;
};

}  // namespace

void FakeGpu::fail_if(Kind kind) const {
  if (fault == kind) throw DeviceError(kind, "the driver says no");
}

std::unique_ptr<Memory> FakeGpu::allocate(size_t bytes) {
  fail_if(Kind::OutOfMemory);
  if (bytes > largest_allocation) throw DeviceError(Kind::OutOfMemory, "the device is full");
  ++allocations;
  auto memory = std::make_unique<HiddenMemory>();
  memory->real = cpu_device().allocate(bytes);
  return memory;
}

std::unique_ptr<Pin> FakeGpu::pin(void* /*host*/, size_t /*bytes*/) {
  ++pins;
  return std::make_unique<Pin>();
}

Binary FakeGpu::compile(const ir::Function& kernel) {
  fail_if(Kind::Compile);
  return cpu_device().compile(kernel);
}

std::unique_ptr<Kernel> FakeGpu::load(const Binary& binary, const ir::Function& kernel) {
  return cpu_device().load(binary, kernel);
}

std::unique_ptr<Queue> FakeGpu::create_queue() { return std::make_unique<LazyQueue>(*this); }

}  // namespace landspout::taskgraph
