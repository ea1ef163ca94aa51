// A launch costs the host about 3 microseconds, and one in a CUDA graph next to nothing. So the launches between two
// waits are collected, and a batch that keeps coming back, as the rounds of a solver do, becomes a graph.
#pragma once
#include <functional>
#include <map>

#include "backends/cuda/kernel.h"

namespace landspout::backends::cuda {

/// Runs nothing: what `commands` gives the stream goes into the graph.
Owned<ExecutableGraphHandle> capture(Context& context, StreamHandle stream, const std::function<void()>& commands);

/// The launches of one stream that have not been handed to the driver yet. Their kernels must outlive them.
class Batches {
 public:
  Batches(Context& context, StreamHandle stream) : context_(context), stream_(stream) {}

  void add(const CudaKernel& kernel, std::array<int32_t, 3> group_counts, std::span<const uint64_t> arguments);
  bool is_full() const;
  /// Null if there is no launch.
  const CudaKernel* last_kernel() const { return kernels_.empty() ? nullptr : kernels_.back(); }
  uint64_t& last_argument() { return words_.back(); }

  void submit();
  /// For a stream that is being captured.
  void submit_one_by_one();
  void discard();

 private:
  struct Known {
    int sightings = 0;
    Owned<ExecutableGraphHandle> graph;
  };

  void enqueue() const;
  ExecutableGraphHandle find_graph();

  Context& context_;
  StreamHandle stream_;
  std::vector<const CudaKernel*> kernels_;
  /// For each launch: its kernel's id, three group counts, the number of arguments, and those.
  std::vector<uint64_t> words_;
  std::map<std::vector<uint64_t>, Known> known_;
  size_t known_launches_ = 0;
};

}  // namespace landspout::backends::cuda
