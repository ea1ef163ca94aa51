#include "backends/cuda/batches.h"

namespace landspout::backends::cuda {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr size_t kFewestLaunches = 2;
/// The device waits while a batch is collected.
constexpr size_t kMostLaunches = 256;
constexpr size_t kMostKnownLaunches = 8192;
/// Making a graph costs about as much as launching its kernels a few times.
constexpr int kSightingsForAGraph = 4;

}  // namespace

Owned<ExecutableGraphHandle> capture(Context& context, StreamHandle stream, const std::function<void()>& commands) {
  const auto end_capture = [&] {
    GraphHandle graph = nullptr;
    context.enter().cuStreamEndCapture(stream, &graph);
    return Owned<GraphHandle>(graph, Release{&context});
  };
  context.enter().cuStreamBeginCapture_v2(stream, kRelaxedCapture);
  try {
    commands();
  } catch (...) {
    release_or_warn([&] { end_capture(); });
    throw;
  }
  return create<ExecutableGraphHandle>(context, &Api::cuGraphInstantiateWithFlags, end_capture().get(), 0);
}

void Batches::add(const CudaKernel& kernel, std::array<int32_t, 3> group_counts, std::span<const uint64_t> arguments) {
  kernels_.push_back(&kernel);
  words_.push_back(kernel.id());
  words_.insert(words_.end(), group_counts.begin(), group_counts.end());
  words_.push_back(arguments.size());
  words_.insert(words_.end(), arguments.begin(), arguments.end());
}

bool Batches::is_full() const { return kernels_.size() >= kMostLaunches; }

void Batches::discard() {
  kernels_.clear();
  words_.clear();
}

void Batches::enqueue() const {
  context_.enter();
  std::span<const uint64_t> rest = words_;
  for (const CudaKernel* kernel : kernels_) {
    const auto count = [&](size_t axis) { return static_cast<int32_t>(rest[1 + axis]); };
    const std::span<const uint64_t> arguments = rest.subspan(kHeaderWords, rest[kHeaderWords - 1]);
    kernel->enqueue(stream_, {count(0), count(1), count(2)}, arguments);
    rest = rest.subspan(kHeaderWords + arguments.size());
  }
}

ExecutableGraphHandle Batches::find_graph() {
  if (kernels_.size() < kFewestLaunches) return nullptr;
  if (known_launches_ > kMostKnownLaunches) {
    known_.clear();
    known_launches_ = 0;
  }
  Known& known = known_[words_];
  if (known.sightings == 0) known_launches_ += kernels_.size();
  if (!known.graph && ++known.sightings >= kSightingsForAGraph)
    known.graph = capture(context_, stream_, [&] { enqueue(); });
  return known.graph.get();
}

void Batches::submit() {
  try {
    if (ExecutableGraphHandle graph = find_graph()) {
      context_.enter().cuGraphLaunch(graph, stream_);
    } else if (!kernels_.empty()) {
      enqueue();
    }
  } catch (...) {
    discard();
    throw;
  }
  discard();
}

void Batches::submit_one_by_one() {
  enqueue();
  discard();
}

}  // namespace landspout::backends::cuda
