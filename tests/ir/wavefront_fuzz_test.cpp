// Random tables whose cells need their neighbours. As a wavefront, they must leave what their sketches do.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "ir/clone.h"
#include "ir/text.h"
#include "tests/ir/random_text.h"
#include "tools/opt/run_line.h"

namespace landspout::ir::testing {
namespace {

/// Over the tables %a and %b and the series %s, with a border of two cells.
class Generator : RandomText {
 public:
  explicit Generator(unsigned seed) : RandomText(seed) {}

  std::string run_line() {
    const int height = pick({260, 261, 267});
    const int width = pick({260, 263, 266});
    return fmt::format("random({0}), {0}, random({0}), {0}, random(300), 300, {1}, {2}", height * width, height, width);
  }

  std::string function() {
    text_ =
        "func f(%a: i32[length=1], %la: i32, %b: i16[length=1], %lb: i32, %s: i32[length=1], %ls: i32, %h: i32, %w: "
        "i32) {\n";
    text_ +=
        "%bottom = sub %h, 2\n%right = sub %w, 2\nfor 2, %bottom, 1 [loop=annotated] (%i) {\nfor 2, %right, 1 (%j) {\n";
    const std::string chained = op("add " + load("%a", -1, 0) + ", " + load("%a", 0, -1));
    store("%a", chained);
    if (chance(2)) store("%b", chained);
    return text_ + "}\n}\n}\n";
  }

 private:
  std::string near(int down, int across) {
    return cell(op(fmt::format("add %i, {}", down)), "%w", op(fmt::format("add %j, {}", across)));
  }
  std::string load(const std::string& table, int down, int across) {
    return op("load " + table + ", " + near(down, across));
  }

  std::string term() {
    if (chance(3))
      return op("load %s, " + (chance(3) ? op("and " + load("%a", -1, 0) + ", 255") : chance(2) ? "%i" : "%j"));
    const int sign = pick({-1, -1, 1});
    return load(chance(3) ? "%b" : "%a", sign * pick({0, 1, 2}), (chance(20) ? -sign : sign) * pick({0, 1, 2}));
  }

  void store(const std::string& table, const std::string& start) {
    const auto put = [&] {
      const std::string value = cell(start, "3", term());
      text_ += fmt::format("store {}, {}, {}\n", table, near(0, 0), value);
    };
    if (chance(2)) return put();
    text_ += "if " + op("eq " + op("and " + term() + ", 1") + ", 0") + " {\n";
    put();
    if (!chance(4)) text_ += "} else {\n", put();
    text_ += "}\n";
  }
};

TEST(WavefrontFuzz, TilesLeaveWhatRowsDo) {
  for (unsigned seed = 0; seed < seed_count(10) && !HasFailure(); ++seed) {
    Generator generator(seed);
    const std::string text = generator.function();
    const std::string line = generator.run_line();
    SCOPED_TRACE(fmt::format("seed {}\n; run: {}\n{}", seed, line, text));
    const Module sketch = parse(text);
    const RunLine run(sketch.entry(), line);
    const Program program = specialize(sketch, device_named("h100"), run.arguments, {});
    EXPECT_TRUE(std::ranges::any_of(
        program.remarks, [](const Remark& remark) { return remark.message.find("diagonal") != std::string::npos; }));
    EXPECT_EQ(difference(sketch.entry(), run.observe({.module = clone(sketch)}), run.observe(program), 0), "");
  }
}

}  // namespace
}  // namespace landspout::ir::testing
