#include "vm/jvm/jit/quick/quick_code.h"

#include <sys/mman.h>

#include <algorithm>
#include <memory_resource>

#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/jit/quick/emitter.h"

namespace landspout::jvm::jit {
namespace {

constexpr size_t kMaxCodeBytes = size_t{1} << 20;
constexpr size_t kCodeAlignment = 16;

class ExecutablePages : public std::pmr::memory_resource {
  void* do_allocate(size_t bytes, size_t) override {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return pages;
  }
  void do_deallocate(void* pages, size_t bytes, size_t) override { munmap(pages, bytes); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

/// The pool never gives back what it takes, but reuses the code of unloaded classes.
std::pmr::memory_resource& code_memory() {
  static ExecutablePages pages;
  static std::pmr::monotonic_buffer_resource region(kMaxCodeBytes, &pages);
  static std::pmr::unsynchronized_pool_resource pool(
      {.max_blocks_per_chunk = 16, .largest_required_pool_block = kMaxCodeBytes}, &region);
  return pool;
}

}  // namespace

QuickCode::QuickCode(Method& method, uint32_t period) {
  static const auto kWorkspace = std::make_unique_for_overwrite<uint8_t[]>(kMaxCodeBytes);
  Translation& translation = *method.translation;
  translation.passes_registers_on = translation.loop_heads.empty();
  for (Step* head : translation.loop_heads) rewrite(head, count_loop);
  try {
    Emitter emitter(method, period, {kWorkspace.get(), kMaxCodeBytes}, lone_steps_);
    const std::span<const uint8_t> code = emitter.run();
    memory_ = {static_cast<uint8_t*>(code_memory().allocate(code.size(), kCodeAlignment)), code.size()};
    std::ranges::copy(code, memory_.begin());
    for (const auto& [head, offset] : emitter.loop_entries())
      rewrite(head, reinterpret_cast<Handler>(&memory_[offset]));
  } catch (const std::exception&) {
    memory_ = {};
  }
}

QuickCode::~QuickCode() {
  if (!memory_.empty()) code_memory().deallocate(memory_.data(), memory_.size(), kCodeAlignment);
}

}  // namespace landspout::jvm::jit
