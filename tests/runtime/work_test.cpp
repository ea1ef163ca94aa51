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

// The last levels of a merge sort have a few long iterations, which the middle one does not show.
TEST(Work, CountsEachLevelOfADoublingLoop) {
  const ir::Module module = ir::parse(R"(
func f(%a: i32[], %n: i32) {
  loop ^levels 1 (%width) {
    %is_over = lt %n, %width
    if %is_over { break ^levels }
    %runs = div %n, %width
    for 0, %runs, 1 [loop=parallel] (%run) {
      for 0, %width, 1 (%i) {
        store %a, %i, %run
      }
    }
    %next = mul %width, 2
    yield %next
  }
}
)");
  const std::array<ir::Bits, 2> scalars{0, 1 << 20};
  EXPECT_GE(work_of(module, scalars, Rates{.operation = 1, .width = 1e6}, {}).span, 2e6);
}

}  // namespace
}  // namespace landspout::taskgraph
