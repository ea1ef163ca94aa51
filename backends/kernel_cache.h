// From kernels in IR to kernels loaded on a device, compiling each only once.
#pragma once
#include <future>
#include <list>
#include <mutex>
#include <unordered_map>

#include "backends/disk_cache.h"

namespace landspout::backends {

/// Whoever drops the last reference has finished the queues that launched it.
struct LoadedKernel {
  std::unique_ptr<Kernel> kernel;
  std::string listing;  ///< Bears the name under which the kernel was first compiled.
};

/// A kernel, and what it cost the one who asked for it.
struct CachedKernel {
  enum class Origin : uint8_t { Compiler, Disk, Memory };
  std::shared_ptr<const LoadedKernel> loaded;
  Origin origin = Origin::Memory;
  std::chrono::nanoseconds compile_time{};
  std::chrono::nanoseconds load_time{};
};

/// Thread-safe; one serves all devices. Kernels that differ only in their names and source positions are one kernel.
class KernelCache {
 public:
  static constexpr size_t kKernelsKept = 1024;  ///< The most recently asked for. Users' references keep others alive.

  /// An empty path keeps nothing on disk.
  explicit KernelCache(std::filesystem::path directory = DiskCache::default_directory())
      : disk_(std::move(directory)) {}

  /// One result for each of `kernels`. Those not in memory are built in parallel, on large stacks.
  /// Throws what the device's compile() or load() throws, and does not remember failures.
  std::vector<CachedKernel> get(Device& device, std::span<const ir::Function* const> kernels);

 private:
  using Pending = std::shared_future<std::shared_ptr<const LoadedKernel>>;
  struct Entry {
    std::string key;
    Pending kernel;
  };
  struct Job;

  /// Returns the kernel's entry, after adding one that `job` has to fulfil if there was none.
  Pending find_or_claim(Job& job);
  void forget(const std::string& key);
  CachedKernel build(Device& device, const ir::Function& kernel, const std::string& text);

  DiskCache disk_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // Most recent first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
};

}  // namespace landspout::backends
