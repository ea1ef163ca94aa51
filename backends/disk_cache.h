// Compiled kernels that outlive the process. Trouble with the directory or a file only ever costs a recompilation.
#pragma once
#include <atomic>
#include <filesystem>
#include <optional>

#include "backends/device.h"

namespace landspout::backends {

/// Thread-safe, and several processes may share the directory.
class DiskCache {
 public:
  static constexpr uint64_t kDefaultCapacity = uint64_t{256} << 20;

  /// Creates the directory. Keeps nothing if the path is empty, or if another user could write there: entries are code
  /// that we run. Past `capacity` bytes, the entries that have gone unused longest are deleted.
  explicit DiskCache(std::filesystem::path directory, uint64_t capacity = kDefaultCapacity);

  /// `landspout/kernels` under $XDG_CACHE_HOME or ~/.cache; empty if neither is known.
  static std::filesystem::path default_directory();

  /// `key` is all that decides the binary, apart from the build of Landspout, which is added here.
  std::optional<Binary> find(const std::string& key) const;
  void store(const std::string& key, const Binary& binary);

 private:
  void evict() const;

  std::filesystem::path directory_;
  uint64_t capacity_;
  std::atomic<uint64_t> stored_since_eviction_;
};

}  // namespace landspout::backends
