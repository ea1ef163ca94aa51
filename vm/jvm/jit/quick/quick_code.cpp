#include "vm/jvm/jit/quick/quick_code.h"

#include <algorithm>

#include "vm/jvm/interpreter/handlers.h"
#include "vm/jvm/jit/code_memory.h"
#include "vm/jvm/jit/quick/emitter.h"

namespace landspout::jvm::jit {
namespace {

constexpr size_t kMaxCodeBytes = size_t{1} << 20;

}  // namespace

QuickCode::QuickCode(Method& method, uint32_t period) {
  static const auto kWorkspace = std::make_unique_for_overwrite<uint8_t[]>(kMaxCodeBytes);
  Translation& translation = *method.translation;
  translation.passes_registers_on = translation.loop_heads.empty();
  for (Step* head : translation.loop_heads) rewrite(head, count_loop);
  try {
    Emitter emitter(method, period, {kWorkspace.get(), kMaxCodeBytes}, lone_steps_);
    const std::span<const uint8_t> code = emitter.run();
    memory_ = allocate_code(code.size());
    std::ranges::copy(code, memory_.get());
    for (const auto& [head, offset] : emitter.loop_entries())
      rewrite(head, reinterpret_cast<Handler>(memory_.get() + offset));
  } catch (const std::exception&) {
    memory_ = {};
  }
}

}  // namespace landspout::jvm::jit
