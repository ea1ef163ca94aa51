#include "vm/taskgraph/compile/work.h"

#include <gtest/gtest.h>

#include <array>

#include "ir/text.h"

namespace landspout::taskgraph {
namespace {

// Taken for its middle phase, such a loop would seem too short for a GPU.
TEST(Work, CountsEachPhaseAroundAPivot) {
  const ir::Module module = ir::parse(R"(
func f(%a: i32[], %n: i32) {
  for 0, 3, 1 (%phase) {
    %is_pivot = eq %phase, 1
    %count = select %is_pivot, 1, %n
    for 0, %count, 1 [loop=parallel] (%i) {
      store %a, %i, %phase
    }
  }
}
)");
  const std::array<ir::Bits, 2> scalars{0, 1'000'000};
  EXPECT_GE(work_of(module, scalars, Rates{.operation = 1}, {}).parallel, 2e6);
}

}  // namespace
}  // namespace landspout::taskgraph
