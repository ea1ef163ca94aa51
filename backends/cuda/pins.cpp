#include "backends/cuda/pins.h"

#include <map>
#include <shared_mutex>

namespace landspout::backends::cuda {
namespace {

struct Range {
  uintptr_t start;
  int users;
};

struct Registry {
  std::shared_mutex mutex;
  std::map<uintptr_t, Range> by_end;
};

Registry& registry() {
  static Registry& ranges = *new Registry;
  return ranges;
}

class CudaPin : public Pin {
 public:
  CudaPin(Context& context, uintptr_t end) : context_(context), end_(end) {}
  CudaPin(const CudaPin&) = delete;
  CudaPin& operator=(const CudaPin&) = delete;

  ~CudaPin() override {
    const std::lock_guard lock(registry().mutex);
    const auto range = registry().by_end.find(end_);
    if (--range->second.users > 0) return;
    release_or_warn([&] { context_.enter().cuMemHostUnregister(reinterpret_cast<void*>(range->second.start)); });
    registry().by_end.erase(range);
  }

 private:
  Context& context_;
  uintptr_t end_;
};

}  // namespace

std::unique_ptr<Pin> pin_range(Context& context, void* host, size_t bytes) {
  if (bytes == 0) return nullptr;
  const auto start = reinterpret_cast<uintptr_t>(host);
  const uintptr_t end = start + bytes;
  const std::lock_guard lock(registry().mutex);
  const auto next = registry().by_end.upper_bound(start);
  if (next != registry().by_end.end() && next->second.start < end) {
    if (start < next->second.start || end > next->first) return nullptr;
    ++next->second.users;
    return std::make_unique<CudaPin>(context, next->first);
  }
  // Memory that is read-only, mapped from a file or plentiful is refused with one of several codes.
  if (context.enter().cuMemHostRegister_v2.attempt(host, bytes, kPortableHostMemory) != Status::Success) return nullptr;
  registry().by_end.emplace(end, Range{start, 1});
  return std::make_unique<CudaPin>(context, end);
}

Stretch first_stretch(const void* host, size_t bytes) {
  const auto start = reinterpret_cast<uintptr_t>(host);
  const std::shared_lock lock(registry().mutex);
  const auto next = registry().by_end.upper_bound(start);
  if (next == registry().by_end.end()) return {bytes, false};
  const bool is_pinned = next->second.start <= start;
  return {std::min(bytes, (is_pinned ? next->first : next->second.start) - start), is_pinned};
}

}  // namespace landspout::backends::cuda
