// Sketches and the programs specialized from them, shared by all tasks, plans and threads.
#pragma once
#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>

#include "backends/kernel_cache.h"
#include "frontend/sketch.h"
#include "ir/error.h"
#include "ir/program.h"
#include "vm/taskgraph/bind/effects.h"

namespace landspout::taskgraph {

/// A sketch specialized for one device and some arguments.
struct Variant {
  backends::Device* device = nullptr;
  ir::Options options;
  std::vector<ir::BufferFacts> facts;
  ir::Program program;
  bool can_throw = false;
  bool can_stop_midway = false;  ///< At a limit of ours, after it may have written something.
  /// Filled once, by CodeCache::load_kernels.
  std::unordered_map<const ir::Function*, std::shared_ptr<const backends::LoadedKernel>> kernels;
  std::atomic<bool> is_loaded = false;
  std::atomic<bool> has_run = false;  ///< For a plain call.
  /// What making it took, whoever asked first.
  std::chrono::nanoseconds specialize_time{}, compile_time{}, load_time{};
  std::atomic_flag is_printed;
  /// For compile/task_times.h.
  ir::Module loops;
  std::once_flag has_loops;
};

/// A task's sketch, or a sequence of them, with its variants. Thread-safe.
class Code {
 public:
  explicit Code(frontend::Sketch sketch) : sketch_(std::move(sketch)), effects_(effects_of(sketch_)) {}

  const frontend::Sketch& sketch() const { return sketch_; }
  const std::vector<Effect>& effects() const { return effects_; }
  /// Null if no variant serves these arguments yet.
  std::shared_ptr<Variant> find(backends::Device& device, const ir::Options& options, const ir::Arguments& arguments);
  /// Finds or makes one. Needs a large stack. Throws ir::Unsupported.
  std::shared_ptr<Variant> specialize(backends::Device& device, const ir::Options& options,
                                      const ir::Arguments& arguments);

 private:
  frontend::Sketch sketch_;
  std::vector<Effect> effects_;
  std::mutex specializing_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Variant>> variants_;
};

/// Thread-safe.
class CodeCache {
 public:
  /// An empty path keeps no kernels on disk.
  explicit CodeCache(std::filesystem::path folder) : kernels_(std::move(folder)) {}

  std::vector<std::shared_ptr<Code>> sketches_of(const frontend::Class& task);
  std::shared_ptr<Code> add_sketch(const frontend::Class& task, frontend::Sketch sketch);
  /// Only the module of the result's sketch is set.
  std::shared_ptr<Code> sequence(const std::vector<std::shared_ptr<Code>>& parts);
  /// Likewise. It has one more parameter for each group of parameters, which gets all that is stored to those.
  std::shared_ptr<Code> with_mirrors(const std::shared_ptr<Code>& code, const std::vector<std::vector<int>>& groups);
  /// For variants of one device, all at once. Throws what the device's compiler throws.
  void load_kernels(std::span<Variant* const> variants);

 private:
  backends::KernelCache kernels_;
  std::mutex mutex_;
  std::unordered_map<const frontend::Class*, std::vector<std::shared_ptr<Code>>> sketches_;
  std::map<std::vector<std::shared_ptr<Code>>, std::shared_ptr<Code>> sequences_;
  std::map<std::pair<std::shared_ptr<Code>, std::vector<std::vector<int>>>, std::shared_ptr<Code>> mirrored_;
};

}  // namespace landspout::taskgraph
