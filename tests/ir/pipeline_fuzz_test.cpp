// Random chains of stencils over images. With their intermediates inlined and deferred, they must leave what their
// sketches do.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/clone.h"
#include "ir/text.h"
#include "tests/ir/random_text.h"
#include "tools/opt/run_line.h"

namespace landspout::ir::testing {
namespace {

constexpr int kParameters = 5;
constexpr int kImages = 7;

/// Image 0 is the input, 1 to 4 are further parameters, and the rest are allocated. Each has room for two elements a
/// pixel. Stages spell the width as %w, as %w2, or as a constant.
class Generator : RandomText {
 public:
  explicit Generator(unsigned seed) : RandomText(seed), height_(pick({1, 5, 9, 14})), width_(pick({3, 8, 33, 40})) {
    if (chance(12)) height_ = 70, width_ = 68;  // Enough for blocks.
  }

  std::string run_line() {
    std::string line;
    for (int i = 0; i < kParameters; ++i)
      line += fmt::format("{}random({}), ", chance(5) ? "" : "deferrable ", 2 * height_ * width_);
    return line + fmt::format("deferrable random({}), zeros(1), {}, {}, {}", height_, height_, width_, width_);
  }

  std::string function() {
    text_ =
        "func f(%m0: i32[], %m1: i32[], %m2: i8[], %m3: i32[], %m4: i32[], %rows: i32[], %total: i32[], %h: i32, %w: "
        "i32, %w2: i32) "
        "{\n";
    const std::string length = op("mul " + op("mul %h, %w") + ", 2");
    for (int image = kParameters; image < kImages; ++image) {
      text_ +=
          fmt::format("%m{0}: i32[] = alloc {1}\nfor 0, {1}, 1 (%z{0}) {{\nstore %m{0}, %z{0}, 0\n}}\n", image, length);
    }
    std::vector<int> order{1, 2, 3, 4, 5, 6};
    std::ranges::shuffle(order, random_);
    order.resize(pick({2, 3, 4, 5}));
    for (const int image : order) stage(chance(10) ? any_written() : image);
    if (chance(3)) fold_rows();
    chance(3) ? sum() : stage(pick({0, 1, 4, 4}));
    return text_ + "}\n";
  }

 private:
  int any_written() { return chance(3) ? written_[random_() % written_.size()] : written_.back(); }

  void stage(int target) {
    width_name_ =
        std::array<std::string, 4>{"%w", "%w", "%w2", chance(4) ? std::to_string(width_) : "%w"}[random_() % 4];
    y_ = fresh(), x_ = fresh();
    is_flat_ = chance(3);
    border_ = is_flat_ ? 0 : pick({0, 1, 1, 2});
    if (is_flat_) {
      text_ += fmt::format("for 0, {}, 1 [loop=annotated] ({}) {{\n", op("mul %h, " + width_name_), x_);
    } else {
      for (const auto& [index, end] : {std::pair(y_, std::string("%h")), std::pair(x_, width_name_)})
        text_ += fmt::format("for {}, {}, 1 [loop=annotated] ({}) {{\n", border_,
                             op(fmt::format("sub {}, {}", end, border_)), index);
    }
    const bool is_paired = chance(6);
    const std::string own = is_flat_ ? x_ : chance(10) ? cell(x_, "%h", y_) : cell(y_, width_name_, x_);
    for (int part = 0; part < (is_paired ? 2 : 1); ++part)
      store(target, is_paired ? cell(own, "2", std::to_string(part)) : own);
    text_ += is_flat_ ? "}\n" : "}\n}\n";
    written_.push_back(target);
    if (is_paired) paired_.insert(target);
  }

  void store(int target, const std::string& index) {
    const auto put = [&] {
      std::string result = value();
      if (chance(12)) result = op("add " + result + ", " + op(fmt::format("load %m{}, {}", target, index)));
      text_ += fmt::format("store %m{}, {}, {}\n", target, index, result);
    };
    if (!chance(4)) return put();
    const std::string test = chance(2) ? op("lt " + x_ + ", " + std::to_string(pick({2, 6, 30})))
                                       : op("eq " + op("and " + value() + ", 1") + ", 0");
    text_ += "if " + test + " {\n";
    put();
    if (chance(2)) text_ += "} else {\n", put();
    text_ += "}\n";
  }

  std::string value() {
    std::string result = load();
    if (!is_flat_ && chance(4)) result = op("add " + result + ", " + op("load %rows, " + y_));
    for (int terms = pick({0, 1, 3}); terms > 0; --terms) result = cell(result, "31", load());
    return result;
  }

  std::string near(const std::string& index, const std::string& end) {
    if (chance(12)) return op("sub " + op("sub " + end + ", 1") + ", " + index);
    if (chance(12)) return op("div " + index + ", 2");
    const int offset = pick({-1, 0, 1, 2});
    std::string moved = op(fmt::format("add {}, {}", index, offset));
    if (std::abs(offset) <= border_) return moved;
    if (chance(3)) return op("rem " + op("add " + moved + ", " + end) + ", " + end);
    return op("min " + op("max " + moved + ", 0") + ", " + op("sub " + end + ", 1"));
  }

  std::string load() {
    const int image = any_written();
    std::string index = is_flat_ ? x_ : cell(near(y_, "%h"), width_name_, near(x_, width_name_));
    if (paired_.contains(image) && !chance(8)) {
      index = cell(index, "2", chance(2) ? "1" : "0");
    } else if (chance(12)) {
      index = op(fmt::format("add {}, {}", index, pick({1, 2})));  // Perhaps into the next row.
    }
    return op(fmt::format("load %m{}, {}", image, index));
  }

  void fold_rows() {
    y_ = fresh(), x_ = fresh();
    is_flat_ = false;
    border_ = 0;
    text_ += fmt::format("for 0, %h, 1 [loop=annotated] ({}) {{\n%fold = for 0, %w, 1, 0 ({}, %before) {{\n", y_, x_);
    text_ += "yield " + cell("%before", "31", value()) + "\n}\nstore %rows, " + y_ + ", %fold\n}\n";
  }

  void sum() {
    x_ = fresh();
    is_flat_ = true;
    const std::string count = op("mul %h, %w");
    text_ += fmt::format("%sum = for 0, {}, 1, 0 [loop=parallel reduce=add] ({}, %part) {{\n", count, x_);
    text_ += "yield " + op("add %part, " + value()) + "\n}\nstore %total, 0, %sum\n";
  }

  int height_;
  int width_;
  std::vector<int> written_{0};
  std::set<int> paired_;
  // Of the present stage.
  std::string width_name_, y_, x_;
  bool is_flat_ = false;
  int border_ = 0;
};

/// What two runs leave, of which the second has another input, and the remainder after them.
Observation run_twice(RunLine run, Program program) {
  std::shared_ptr<const Module> remainder = std::exchange(program.remainder, nullptr);
  run.inputs = run.observe(program).buffers;
  std::ranges::reverse(run.inputs[0]);
  program.remainder = std::move(remainder);
  return run.observe(program);
}

void check(unsigned seed, std::multiset<std::string>& remarks) {
  Generator generator(seed);
  const std::string text = generator.function();
  const std::string line = generator.run_line();
  SCOPED_TRACE(fmt::format("seed {}\n; run: {}\n{}", seed, line, text));
  const Module sketch = parse(text);
  const RunLine run(sketch.entry(), line);
  DeviceTraits device = device_named(seed % 3 == 0 ? "cpu" : "gpu");
  device.compute_units = 1;
  Program program = specialize(sketch, device, run.arguments, {});
  for (const Remark& remark : program.remarks) remarks.insert(remark.message);
  if (program.remainder) {
    Arguments arguments = run.arguments;
    for (BufferFacts& facts : arguments.buffers) facts.is_deferrable = false;
    program.remainder = std::make_shared<Module>(specialize(*program.remainder, device, arguments, {}).module);
  }
  const Observation expected = run_twice(run, {.module = clone(sketch)});
  ASSERT_EQ(difference(sketch.entry(), expected, run_twice(run, std::move(program)), 0), "");
}

TEST(PipelineFuzz, ProgramsAndTheirRemaindersLeaveWhatSketchesDo) {
  const unsigned seeds = seed_count(200);
  std::multiset<std::string> remarks;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed)
    ASSERT_NO_THROW(check(seed, remarks)) << "seed " << seed;
  EXPECT_GT(remarks.count("its results are computed where they are read"), seeds / 5);
  EXPECT_GT(remarks.count("its intermediate results are stored only if the program asks for them"), seeds / 5);
}

}  // namespace
}  // namespace landspout::ir::testing
