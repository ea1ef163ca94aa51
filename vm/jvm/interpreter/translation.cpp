#include "vm/jvm/interpreter/translation.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/jvm/interpreter/translator.h"

namespace landspout::jvm {
namespace {

Translation& translate_once(std::atomic<Translation*>& place, Method& method, const Translation* folded) {
  Translation* existing = place.load(std::memory_order_acquire);
  if (existing) return *existing;
  try {
    std::unique_ptr<Translation> created = translate(method, folded);
    return place.compare_exchange_strong(existing, created.get()) ? *created.release() : *existing;
  } catch (const classfile::FormatError& error) {
    raise("java/lang/VerifyError", fmt::format("{} in method '{}'", error.what(), describe(method)));
  }
}

}  // namespace

Step* Translation::step_at(uint32_t bci) {
  return &*std::partition_point(steps.begin(), steps.end(), [&](const Step& step) { return step.bci < bci; });
}

CallSite* Translation::call_site_at(uint32_t bci) const {
  const auto found =
      std::partition_point(call_sites.begin(), call_sites.end(), [&](const auto& site) { return site->bci < bci; });
  return found != call_sites.end() && (*found)->bci == bci ? found->get() : nullptr;
}

Translation& translation_of(Method& method) { return translate_once(method.translation, method, nullptr); }

Translation& exact_translation_of(Method& method) {
  Translation& folded = translation_of(method);
  return translate_once(folded.exact, method, &folded);
}

}  // namespace landspout::jvm
