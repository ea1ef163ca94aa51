// The incubating Vector API. It has no intrinsics here, so its Java fallback runs.
#include <fmt/core.h>

#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/runtime/strings.h"

namespace landspout::jvm {
namespace {

constexpr int32_t kVectorBytes = 32;

int32_t warn_of_fallback() {
  fmt::print(stderr,
             "warning: the Vector API is many times slower on Landspout's VM than on HotSpot; run with --hotspot\n");
  return 0;
}

}  // namespace

void add_vector_builtins() {
  Builtins("jdk/internal/vm/vector/VectorSupport")
      .add("registerNatives", warn_of_fallback)
      .add("getMaxLaneCount", [](Class& element) { return kVectorBytes / size_of(element.type); })
      .add("getCPUFeatures", [] { return new_string(""); });
}

}  // namespace landspout::jvm
