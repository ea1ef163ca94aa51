// A method as steps.
#pragma once

#include <memory>
#include <vector>

#include "vm/jvm/classes/call_site.h"
#include "vm/jvm/interpreter/step.h"

namespace landspout::jvm {

/// A frame has these beyond its locals and operands: for an appendix, or for parking an operand during a shuffle.
constexpr uint32_t kSpareSlots = 2;

struct SwitchTargets {
  std::vector<int32_t> keys;
  std::vector<Step*> targets;
  Step* otherwise = nullptr;
};

struct Translation {
  std::vector<Step> steps;  // By rising bci.
  uint32_t frame_bytes = 0;
  uint32_t local_count = 0;
  std::atomic<int64_t> quick_exits_left = 0;      // Until the quick code is written again.
  std::atomic<bool> passes_registers_on = false;  // Its callees may have to save its caller's registers.
  std::vector<Step*> loop_heads;
  std::vector<std::unique_ptr<SwitchTargets>> switches;
  std::vector<std::unique_ptr<CallSite>> call_sites;  // By rising bci. The exact translation uses these too.

  /// The method again, with every operand on the stack at every instruction, so that it can be entered anywhere.
  /// At the head of a loop it goes over to this translation.
  std::atomic<Translation*> exact = nullptr;

  /// Where the instruction starts. Unless the translation is exact, it must be the target of a jump or a handler.
  Step* step_at(uint32_t bci);
  CallSite* call_site_at(uint32_t bci) const;
};

/// These translate on first use, and raise VerifyError for code that would leave its frame.
Translation& translation_of(Method& method);
Translation& exact_translation_of(Method& method);

}  // namespace landspout::jvm
