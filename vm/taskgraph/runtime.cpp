#include "vm/taskgraph/runtime.h"

namespace landspout::taskgraph {
namespace {

constexpr size_t kMostTextsRemembered = 1 << 16;

}  // namespace

Runtime::Runtime(Heap& java_heap, std::filesystem::path kernel_folder)
    : heap(java_heap),
      devices(properties()),
      code(std::move(kernel_folder)),
      trace(properties()),
      host_memory(java_heap) {}

Properties Runtime::properties() const {
  return [&source = heap](std::string_view key) { return source.property(key); };
}

DeviceMemory& Runtime::memory_of(Device& device) {
  const std::lock_guard lock(mutex_);
  return memories_.try_emplace(&device, heap, device).first->second;
}

void Runtime::print_once(const std::string& text) {
  {
    const std::lock_guard lock(mutex_);
    if (printed_.size() == kMostTextsRemembered) printed_.clear();
    if (!printed_.insert(std::hash<std::string>()(text)).second) return;
  }
  heap.print(Stream::Error, text);
}

}  // namespace landspout::taskgraph
