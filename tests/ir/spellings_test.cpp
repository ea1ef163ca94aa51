// One kernel, however its loops are spelled, gets one schedule.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "ir/passes/pipeline.h"
#include "ir/text.h"

namespace landspout::ir {
namespace {

constexpr int kSide = 1024;

struct Text {
  std::string_view name;
  std::string_view code;
};

// Each computes %y for the cell %i, %j, whose index is %at. %row is where its row starts.
constexpr Text kKernels[] = {
    {"copy", "%y = load %a, %at"},
    {"sum", "%u = load %a, %at\n %v = load %b, %at\n %y = add %u, %v"},
    {"bias", "%u = load %a, %at\n %v = load %b, %j\n %y = add %u, %v"},
    {"outer product", "%u = load %a, %i\n %v = load %b, %j\n %y = mul %u, %v"},
    {"transpose", "%column = mul %j, %n\n %mirror = add %column, %i\n %y = load %a, %mirror"},
    {"stencil",
     "%right = add %at, 1\n %below = add %at, %n\n %u = load %a, %right\n %v = load %a, %below\n %y = sub %u, %v"},
    {"in place", "%u = load %c, %at\n %v = load %a, %i\n %y = div %u, %v"},
    {"window",
     "%y = for 0, 5, 1, 0f (%k, %s) {\n %p = add %at, %k\n %u = load %a, %p\n %w = load %b, %k\n %t = mul %u, %w\n"
     "%next = add %s, %t\n yield %next\n }"},
    {"product",
     "%y = for 0, %n, 1, 0f (%k, %s) {\n %p = add %row, %k\n %u = load %a, %p\n %kn = mul %k, %n\n %q = add %kn, %j\n"
     "%v = load %b, %q\n %t = mul %u, %v\n %next = add %s, %t\n yield %next\n }"},
    {"product of rows",
     "%jn = mul %j, %n\n %y = for 0, %n, 1, 0f (%k, %s) {\n %p = add %row, %k\n %u = load %a, %p\n %q = add %jn, %k\n"
     "%v = load %b, %q\n %t = mul %u, %v\n %next = add %s, %t\n yield %next\n }"},
    {"shortest paths",
     "%y = for 0, %n, 1, 1e30f (%k, %s) {\n %p = add %row, %k\n %u = load %a, %p\n %kn = mul %k, %n\n %q = add %kn, "
     "%j\n"
     "%v = load %b, %q\n %t = add %u, %v\n %next = min %s, %t\n yield %next\n }"},
    {"iteration",
     "%x = load %a, %at\n %y = for 0, %n, 1, %x (%k, %s) {\n %t = mul %s, %s\n %next = add %t, %x\n yield %next\n }"},
};

// Each runs the cell, for which {0} stands, over the square.
constexpr Text kSpellings[] = {
    {"plain", "for 0, %n, 1 [loop=annotated] (%i) {{\n for 0, %n, 1 [loop=annotated] (%j) {{\n {0} }}\n }}"},
    {"rows only", "for 0, %n, 1 [loop=annotated] (%i) {{\n for 0, %n, 1 (%j) {{\n {0} }}\n }}"},
    {"tiles",
     "for 0, %n, 32 [loop=annotated] (%top) {{\n for 0, %n, 32 [loop=annotated] (%left) {{\n %bottom = add %top, 32\n"
     "for %top, %bottom, 1 (%i) {{\n %edge = add %left, 32\n %end = min %edge, %n\n for %left, %end, 1 (%j) {{\n {0} "
     "}}\n }}\n }}\n }}"},
    {"offsets",
     "%bands = div %n, 32\n for 0, %bands, 1 [loop=annotated] (%band) {{\n for 0, 32, 1 [loop=annotated] (%offset) {{\n"
     "%top = mul %band, 32\n %i = add %top, %offset\n for 0, %n, 1 (%j) {{\n {0} }}\n }}\n }}"},
    {"workers",
     "for 0, 12, 1 [loop=annotated] (%worker) {{\n %start = mul %worker, %n\n %from = div %start, 12\n %end = add "
     "%start, %n\n"
     "%to = div %end, 12\n for %from, %to, 1 (%i) {{\n for 0, %n, 1 (%j) {{\n {0} }}\n }}\n }}"},
    {"dealt out",
     "for 0, 12, 1 [loop=annotated] (%worker) {{\n for %worker, %n, 12 (%i) {{\n for 0, %n, 1 (%j) {{\n {0} }}\n }}\n "
     "}}"},
};

/// The shapes of the kernels.
std::string schedule_of(const Text& kernel, const Text& spelling, const DeviceTraits& device) {
  const std::string cell =
      fmt::format("%row = mul %i, %n\n %at = add %row, %j\n {}\n store %c, %at, %y\n", kernel.code);
  const Module sketch = parse("func f(%a: f32[], %b: f32[], %c: f32[], %n: i32) {\n" +
                              fmt::format(fmt::runtime(spelling.code), cell) + "\n}");
  const Program program = specialize(sketch, device, {{0, 0, 0, kSide}, std::vector<BufferFacts>(4)}, {});
  const std::vector<PassName> passes = pipeline_passes();
  const auto mapping = std::ranges::find(passes, "form-nests", &PassName::name);
  std::string schedule;
  for (const Remark& remark : program.remarks) {
    if (std::ranges::find(mapping, passes.end(), remark.pass, &PassName::name) != passes.end())
      schedule += remark.pass + ": " + remark.message + "\n";
  }
  return schedule;
}

TEST(Spellings, GetTheScheduleOfThePlainLoops) {
  const DeviceTraits gpu{.compute_units = 100, .has_shuffle = true};
  const DeviceTraits cpu{
      .has_work_groups = false, .compute_units = 8, .local_memory_bytes = 16 << 20, .vector_bytes = 32};
  for (const DeviceTraits& device : {gpu, cpu}) {
    for (const Text& kernel : kKernels) {
      const std::string plain = schedule_of(kernel, kSpellings[0], device);
      ASSERT_NE(plain, "") << kernel.name;
      for (const Text& spelling : std::span(kSpellings).subspan(1))
        EXPECT_EQ(schedule_of(kernel, spelling, device), plain) << kernel.name << ", " << spelling.name;
    }
  }
}

}  // namespace
}  // namespace landspout::ir
