// Whole tasks, vectorized for every vector width and compared with what the evaluator makes of their sketches.
#include <fmt/format.h>

#include <cstdlib>

#include "ir/clone.h"
#include "ir/text.h"
#include "ir/verifier.h"
#include "tests/backends/fenced_machine.h"
#include "tests/backends/on_each_device.h"
#include "tests/backends/random_kernels.h"
#include "tests/backends/samples.h"

namespace landspout::backends::testing {
namespace {

void expect_sketchs_result(const ir::Module& sketch, const std::string& line, Device& device) {
  SCOPED_TRACE(line + ", with " + std::to_string(device.traits().vector_bytes) + "-byte vectors");
  const ir::testing::RunLine run(sketch.entry(), line);
  expect_same(sketch, run, run.observe({.module = ir::clone(sketch)}),
              run.observe(ir::specialize(sketch, device.traits(), run.arguments, {}), FencedMachine(device)));
}

/// LANDSPOUT_FUZZ_SEEDS asks for a longer run.
unsigned seed_count() {
  const char* asked = std::getenv("LANDSPOUT_FUZZ_SEEDS");
  return asked != nullptr ? std::stoul(asked) : 12;
}

class RandomTask : public ::testing::TestWithParam<unsigned> {
 protected:
  static void check(RandomKernel::Shape shape) {
    const RandomKernel kernel(shape, GetParam());
    ir::verify(kernel.sketch);
    expect_sketchs_result(kernel.sketch, kernel.run_line, *cpu_variants()[GetParam() / 3 % cpu_variants().size()]);
  }
};

TEST_P(RandomTask, LoopKeepsItsMeaning) { check(RandomKernel::Shape::ParallelLoop); }
TEST_P(RandomTask, GroupsKeepTheirMeaning) { check(RandomKernel::Shape::WorkGroups); }
INSTANTIATE_TEST_SUITE_P(Cpu, RandomTask, ::testing::Range(0U, seed_count()));

TEST(CpuFiles, KeepTheirMeaning) {
  for (const std::filesystem::path& path : ir_files("../ir/files/cpu")) {
    SCOPED_TRACE(path);
    const std::string text = read_file(path);
    for (const std::string& line : ir::testing::directives(text, "run")) {
      for (Device* device : cpu_variants()) expect_sketchs_result(ir::parse(text), line, *device);
    }
  }
}

TEST(CpuCompiler, IsRightWhenItSavesEffortOnAHugeKernel) {
  std::string text = "func f(%a: i32[], %n: i32) {\nfor 0, %n, 1 [loop=parallel] (%i) {\n";
  for (int k = 0; k < 1600; ++k) {
    text += fmt::format("%x{0} = load %a, %i\n%c{0} = eq %x{0}, {0}\nif %c{0} {{\nstore %a, %i, {1}\n}}\n", k, k + 7);
  }
  expect_sketchs_result(ir::parse(text + "}\n}\n"), "iota(20), 20", *cpu_variants().front());
}

// The evaluator runs work-items in turn, so it is no oracle for these races.
TEST(CpuGroups, KeepLocalAccessesInStepAsAWarpDoes) {
  const ir::Module sketch = ir::parse(R"(func sum(%a: i32[]) {
    grid 1, 1, 1, 32, 1, 1 (%group, %gy, %gz, %item, %y, %z) {
      %tile: i32[local] = alloc 32
      %x = load %a, %item
      store %tile, %item, %x
      loop ^halving 16 (%step) {
        %done = eq %step, 0
        if %done {
          break ^halving
        }
        %is_low = lt %item, %step
        if %is_low {
          %other = add %item, %step
          %own = load %tile, %item
          %more = load %tile, %other
          %both = add %own, %more
          store %tile, %item, %both
        }
        %next = shr %step, 1
        yield %next
      }
      barrier
      %total = load %tile, 0
      %share = add %total, %item
      store %tile, %item, %share
      barrier
      %mirror = sub 31, %item
      %seen = load %tile, %mirror
      %result = add %seen, %item
      store %a, %item, %result
    }
  })");
  const ir::testing::RunLine run(sketch.entry(), "iota(32)");
  for (Device* device : cpu_variants()) {
    const ir::Program program = ir::specialize(sketch, device->traits(), run.arguments, {});
    EXPECT_EQ(run.observe(program, DeviceMachine(*device)).buffers[0], std::vector<ir::Bits>(32, 496 + 31));
  }
}

}  // namespace
}  // namespace landspout::backends::testing
