// Random eliminations, of which some need more than the pivot's row and column. Whether or not their steps are taken
// in blocks, they must leave what their sketches do.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "ir/clone.h"
#include "ir/passes/pipeline.h"
#include "ir/text.h"
#include "tests/ir/random_text.h"
#include "tools/opt/run_line.h"

namespace landspout::ir::testing {
namespace {

/// Over the %n x %n matrices %a and %b.
class Generator : RandomText {
 public:
  explicit Generator(unsigned seed) : RandomText(seed), side_(pick({33, 40, 40, 67})) {}

  std::string run_line() const { return fmt::format("random({0}), random({0}), {1}", side_ * side_, side_); }

  std::string function() {
    text_ = "func f(%a: i32[], %b: i32[], %n: i32) {\n";
    text_ += fmt::format("for {}, %n, 1 (%k) {{\n%next = add %k, 1\n", pick({0, 0, 1}));
    if (chance(2)) scale("%k", "%k");
    if (chance(2)) scale_line();
    text_ += fmt::format("for {}, %n, 1 (%i) {{\n", start());
    row_value_ = chance(3) ? scale("%i", "%k") : "";
    const std::string end = chance(4) ? op("add %i, 1") : "%n";
    text_ += fmt::format("for {}, {}, 1 (%j) {{\n", end == "%n" && chance(6) ? "%i" : start(), end);
    update();
    text_ += "}\n}\n";
    if (chance(5)) scale_line();
    return text_ + "}\n}\n";
  }

 private:
  std::string start() { return chance(3) ? "0" : chance(4) ? "%k" : "%next"; }
  std::string matrix() { return chance(8) ? "%b" : "%a"; }
  /// Now and then it strays from the pivot.
  std::string pivot() { return !chance(14) ? "%k" : chance(2) ? "0" : op("min %next, " + op("sub %n, 1")); }
  std::string load(const std::string& from, const std::string& row, const std::string& column) {
    return op("load " + from + ", " + cell(row, "%n", column));
  }

  std::string scale(const std::string& row, const std::string& column) {
    const std::string target = matrix();
    std::string value = cell(load(target, row, column), "3", load("%a", "%k", pivot()));
    text_ += fmt::format("store {}, {}, {}\n", target, cell(row, "%n", column), value);
    return value;
  }

  void scale_line() {
    const std::string index = fresh();
    const std::string fixed = pivot();
    text_ += fmt::format("for {}, %n, 1 ({}) {{\n", start(), index);
    chance(2) ? scale(index, fixed) : scale(fixed, index);
    text_ += "}\n";
  }

  void update() {
    const std::string own = cell("%i", "%n", "%j");
    const std::string left = !row_value_.empty() ? row_value_ : load(matrix(), "%i", pivot());
    const std::string right = chance(3) ? load(matrix(), "%j", pivot()) : load(matrix(), pivot(), "%j");
    const std::string old = op("load %a, " + own);
    const std::string value = op("xor " + op("mul " + old + ", 3") + ", " + cell(left, right, "%k"));
    const bool is_conditional = chance(3);
    const bool has_second = chance(4);
    const std::string second = has_second ? op("add " + op("load %b, " + own) + ", " + left) : "";
    if (is_conditional) text_ += "if " + op("lt " + value + ", " + old) + " {\n";
    text_ += "store %a, " + own + ", " + value + "\n";
    if (has_second) text_ += "store %b, " + own + ", " + second + "\n";
    if (is_conditional) text_ += "}\n";
  }

  int side_;
  std::string row_value_;
};

/// Returns whether it was blocked.
bool check(unsigned seed) {
  Generator generator(seed);
  const std::string text = generator.function();
  SCOPED_TRACE(fmt::format("seed {}\n; run: {}\n{}", seed, generator.run_line(), text));
  const Module sketch = parse(text);
  const RunLine run(sketch.entry(), generator.run_line());
  DeviceTraits device = device_named("cpu");
  device.compute_units = 0;  // And so no cache.
  const Program program = run_through("block-steps", sketch, device, run.arguments, {});
  const bool is_blocked = std::ranges::any_of(program.remarks, [](const Remark& remark) {
    return remark.pass == "block-steps" && remark.kind == Remark::Kind::Applied;
  });
  if (is_blocked)
    EXPECT_EQ(difference(sketch.entry(), run.observe({.module = clone(sketch)}), run.observe(program), 0), "");
  return is_blocked;
}

TEST(EliminationFuzz, BlocksLeaveWhatSingleStepsDo) {
  const unsigned seeds = seed_count(24);
  unsigned blocked = 0;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed)
    ASSERT_NO_THROW(blocked += check(seed)) << "seed " << seed;
  EXPECT_GT(blocked, seeds / 4);
  EXPECT_LT(blocked, seeds);
}

}  // namespace
}  // namespace landspout::ir::testing
