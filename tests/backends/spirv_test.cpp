#include "backends/levelzero/spirv.h"

#include <gtest/gtest.h>

#include "ir/text.h"

namespace landspout::backends {
namespace {

/// A kernel with more blocks, and more ids, the more loops it has.
std::string code_with(int loops) {
  std::string text = "kernel \"k\"(%a: i32[], %n: i32) group(1, 1, 1) {\n";
  for (int loop = 0; loop < loops; ++loop) {
    const std::string index = "%i" + std::to_string(loop);
    text += "  for 0, %n, 1 (" + index + ") {\n    store %a, " + index + ", %n\n  }\n";
  }
  return levelzero::emit_spirv(ir::parse(text + "  return\n}\n").entry(), {}).code;
}

TEST(Spirv, DoesNotDependOnEarlierKernels) {
  const std::string first = code_with(2);
  for (int round = 0; round < 100; ++round) {
    code_with(3 + round % 7);
    ASSERT_TRUE(code_with(2) == first) << "in round " << round;
  }
}

}  // namespace
}  // namespace landspout::backends
