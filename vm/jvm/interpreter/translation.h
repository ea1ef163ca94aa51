// A method as steps.
#pragma once

#include <memory>
#include <vector>

#include "vm/jvm/classes/call_site.h"
#include "vm/jvm/interpreter/step.h"

namespace landspout::jvm {

struct SwitchTargets {
  std::vector<int32_t> keys;
  std::vector<Step*> targets;
  Step* otherwise = nullptr;
};

struct Translation {
  std::vector<Step> steps;  // By rising bci.
  uint32_t frame_bytes = 0;
  uint32_t local_count = 0;
  std::vector<std::unique_ptr<SwitchTargets>> switches;
  std::vector<std::unique_ptr<CallSite>> call_sites;  // By rising bci. The exact translation uses these too.

  /// The method again, with every operand on the stack at every instruction, so that it can be entered anywhere.
  std::atomic<Translation*> exact = nullptr;

  /// Where the instruction starts. Unless the translation is exact, it must be the target of a jump or a handler.
  Step* step_at(uint32_t bci);
  CallSite* call_site_at(uint32_t bci) const;
};

/// These translate on first use, and raise VerifyError for code that would leave its frame.
Translation& translation_of(Method& method);
Translation& exact_translation_of(Method& method);

}  // namespace landspout::jvm
