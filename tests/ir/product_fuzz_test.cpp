// Random products, with the branches, ranges and windows that real ones have. Each must compute what its sketch does,
// without a race, whatever infinities and negative zeros its data holds.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "ir/clone.h"
#include "ir/fold.h"
#include "ir/race_checker.h"
#include "ir/text.h"
#include "tests/ir/random_text.h"
#include "tools/opt/run_line.h"

namespace landspout::ir::testing {
namespace {

constexpr int kMostWork = 150000;
constexpr int kLongFold = 530;
constexpr size_t kFirstScalar = 6;

/// Writes a function of %a, %b and %c, each followed by its length. Iteration (%h, %i, %j) of %batch x %n x %m owns an
/// element of %c, and sums about %d terms.
class Generator : RandomText {
 public:
  enum class Size : uint8_t {
    Small,
    Long,  ///< Steps for several of the CPU's slabs.
    Wide,  ///< Totals that repay a GPU's panel.
  };

  Generator(unsigned seed, Size size)
      : RandomText(seed), has_halves_(chance(3)), window_(chance(4) ? pick({2, 3}) : 1) {
    searches = window_ == 1 && chance(4) && size == Size::Small;
    if (size != Size::Small) {
      const bool is_long = size == Size::Long;
      batch_ = 1;
      n_ = is_long ? pick({16, 17, 20}) : pick({64, 61, 128});
      m_ = is_long ? pick({16, 19}) : pick({128, 125, 120});
      d_ = (is_long ? kLongFold : pick({64, 64, 92, 96})) / window_;
      return;
    }
    do {
      batch_ = pick({1, 1, 2, 3});
      n_ = pick({9, 32, 33, 33, 40, 40, 64, 70});
      m_ = pick({9, 32, 36, 36, 41, 41, 64, 130});
      d_ = window_ > 1 ? pick({7, 16}) : pick({8, 19, 32, 32, 35, 40, 64, 100});
    } while (batch_ * n_ * m_ * d_ * window_ > kMostWork || (searches && std::min({n_, m_, d_}) < 32));
  }

  std::string function() {
    const char* element = has_halves_ ? "i16" : "f32";
    text_ = fmt::format(
        "func f(%a: {0}[align=16 length=1], %as: i32, %b: {0}[align=16 length=1], %bs: i32, "
        "%c: f32[align=16 length=1], %cs: i32, %batch: i32, %n: i32, %m: i32, %d: i32) {{\n",
        element);
    text_ += "for 0, %batch, 1 [loop=parallel] (%h) {\nfor 0, %n, 1 [loop=parallel] (%i) {\n";
    text_ += "%diagonal = add %i, 1\n%plane = mul %h, %n\n%row = add %plane, %i\n";
    !searches ? store_each() : chance(3) ? reduce() : search();
    return text_ + "}\n}\n}\n";
  }

  RunLine run_line(const Function& entry) {
    const int of_a = batch_ * n_ * d_ * window_;
    const int of_b = batch_ * m_ * d_;
    RunLine run(entry, fmt::format("zeros({0}), {0}, zeros({1}), {1}, zeros({2}), {2}, {3}, {4}, {5}, {6}", of_a, of_b,
                                   batch_ * n_ * m_, batch_, n_, m_, d_));
    const bool is_odd = chance(2);
    for (size_t buffer = 0; buffer < kFirstScalar; buffer += 2) {
      for (Bits& cell : run.inputs[buffer]) {
        cell = bits_of(number(is_odd));
        if (has_halves_ && buffer < 4) cell = fold(Op::FloatToHalf, Type::I32, Type::F32, std::array{cell}).value_or(0);
      }
    }
    return run;
  }

  bool searches = false;

 private:
  float number(bool is_odd) {
    if (is_odd && chance(1500)) return chance(2) ? INFINITY : NAN;
    if (chance(is_odd ? 3 : 20)) return is_odd && chance(2) ? -0.0F : 0.0F;
    return static_cast<float>(random_()) / 0x1p31F - 1;
  }

  std::string load(const char* buffer, const std::string& plane, const std::string& line, const std::string& lines,
                   const std::string& step, const std::string& steps) {
    const std::string index =
        chance(2) ? cell(cell(plane, lines, line), steps, step) : cell(cell(plane, steps, step), lines, line);
    const std::string value = op(fmt::format("load {}, {}", buffer, index));
    return has_halves_ ? op("half_to_float " + value) : value;
  }

  std::string changed_if(const std::string& condition, const std::string& old,
                         const std::function<std::string()>& change) {
    std::string result = fresh();
    text_ += result + ": f32 = if " + condition + " {\n";
    const std::string changed = change();
    text_ += "yield " + changed + "\n} else {\nyield " + old + "\n}\n";
    return result;
  }

  std::string loop(const std::string& low, const std::string& high, const std::string& initial,
                   const std::function<std::string(const std::string&, const std::string&)>& body) {
    std::string result = fresh();
    const std::string index = fresh();
    const std::string total = fresh();
    text_ += fmt::format("{} = for {}, {}, 1, {} ({}, {}) {{\n", result, low, high, initial, index, total);
    const std::string next = body(index, total);
    text_ += "yield " + next + "\n}\n";
    return result;
  }

  std::string plain_step(const std::string& k, const std::string& total) {
    const std::string left = load("%a", "%h", "%i", "%n", k, "%d");
    const auto right = [&] { return load("%b", chance(3) ? "0" : "%h", "%j", "%m", k, "%d"); };
    const auto add = [&] {
      return op((chance(4) ? "sub " : "add ") + total + ", " + op("mul " + left + ", " + right()));
    };
    if (chance(6)) return op("add " + total + ", " + op("abs " + op("sub " + left + ", " + right())));
    return chance(6) ? changed_if(op("ne " + left + ", 0f"), total, add) : add();
  }

  std::string window_step(const std::string& k, const std::string& before) {
    const std::string width = std::to_string(window_);
    return loop("0", width, before, [&](const std::string& tap, const std::string& total) {
      const std::string place = op("add " + op("add %j, " + tap) + ", -1");
      return changed_if(op("and " + op("le 0, " + place) + ", " + op("lt " + place + ", %m")), total, [&] {
        const std::string weight = load("%a", "0", "%i", "%n", cell(k, width, tap), op("mul %d, " + width));
        return op("add " + total + ", " + op("mul " + weight + ", " + load("%b", "%h", place, "%m", k, "%d")));
      });
    });
  }

  std::string sum(const std::string& initial) {
    const bool is_plain = window_ > 1 || searches;
    const std::string low = !is_plain && chance(6) ? "%j" : "0";
    const std::string high = !is_plain && chance(4) ? op("min %diagonal, %d") : "%d";
    return loop(low, high, initial, [&](const std::string& k, const std::string& total) {
      return window_ > 1 ? window_step(k, total) : plain_step(k, total);
    });
  }

  void store_each() {
    const int form = window_ > 1 ? 0 : pick({0, 0, 1, 1, 2, 2, 3, 4});
    const std::string high = form == 1 ? op("min %diagonal, %m") : "%m";
    text_ += fmt::format("for {}, {}, 1 [loop=parallel] (%j) {{\n", form == 2 ? "%diagonal" : "0", high);
    const std::string at = cell("%row", "%m", "%j");
    const std::string old = op("load %c, " + at);
    const auto total = [&] { return sum(chance(2) ? old : "0f"); };
    const std::string result =
        form < 3 ? total() : changed_if(op(form == 3 ? "le %j, %i" : "lt 0f, " + old), "7f", total);
    text_ += "store %c, " + at + ", " + result + "\n}\n";
  }

  void reduce() {
    const std::string least = loop("0", "%m", "0.5f", [&](const std::string& j, const std::string& lead) {
      text_ += "%j = add " + j + ", 0\n";
      return op("min " + lead + ", " + sum("0f"));
    });
    text_ += "store %c, %row, " + least + "\n";
  }

  void search() {
    text_ += "%best, %winner = for 0, %m, 1, 3f, -1f (%j, %lead, %leader) {\n";
    const std::string score = op("floor " + sum("0f"));
    const std::string wins = op(chance(2) ? "lt " + score + ", %lead" : "lt %lead, " + score);
    text_ += "%place: f32 = convert %j\n";
    const std::string lead = op("select " + wins + ", " + score + ", %lead");
    const std::string leader = op("select " + wins + ", %place, %leader");
    text_ += "yield " + lead + ", " + leader + "\n}\n";
    const std::string at = op("mul %row, 2");
    const std::string next = op("add " + at + ", 1");
    text_ += "store %c, " + at + ", %best\nstore %c, " + next + ", %winner\n";
  }

  bool has_halves_;
  int window_;
  int batch_ = 0;
  int n_ = 0;
  int m_ = 0;
  int d_ = 0;
};

void check(unsigned seed, std::string& remarks) {
  using enum Generator::Size;
  Generator generator(seed, seed % 14 == 6 ? Long : seed % 14 == 4 ? Wide : Small);
  const std::string text = generator.function();
  const Module sketch = parse(text);
  const RunLine run = generator.run_line(sketch.entry());
  const Observation expected = run.observe({.module = clone(sketch)});
  DeviceTraits device = device_named(std::array{"tensor", "gpu", "tensor", "basic", "tensor", "cpu", "cpu"}[seed % 7]);
  device.has_panel_products = seed % 14 == 4;
  device.compute_units = 1;
  device.cache_bytes = 1024;
  if (seed % 14 == 5) device.vector_bytes = 64;
  // Another rounding may change who wins a search.
  const bool fast_math = device.has_matrix_pipeline && seed % 7 != 0 && !generator.searches;
  const Program program = specialize(sketch, device, run.arguments, {.fast_math = fast_math});
  std::string own;
  for (const Remark& remark : program.remarks) own += describe(remark) + "\n";
  remarks += own;
  SCOPED_TRACE(fmt::format("seed {}, sizes {}\n{}{}", seed, fmt::join(run.arguments.scalars, " "), own, text));
  RaceChecker checker;
  const Observation seen = run.observe(program, static_cast<HostMachine&&>(checker));
  ASSERT_EQ(difference(sketch.entry(), expected, seen, fast_math ? 1e-5 : 0), "");
  ASSERT_TRUE(checker.races().empty()) << checker.races()[0].message;
}

/// LANDSPOUT_FUZZ_SEEDS asks for a longer run.
TEST(ProductFuzz, KernelsComputeWhatTheirSketchesDo) {
  const char* asked = std::getenv("LANDSPOUT_FUZZ_SEEDS");
  const unsigned seeds = asked != nullptr ? std::stoul(asked) : 70;
  std::string remarks;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed)
    ASSERT_NO_THROW(check(seed, remarks)) << "seed " << seed;
  for (const char* part : {"applied: folds tiles", "totals on tensor cores, ", "as three TF32", "in the background",
                           "through registers", "sum become one", "tile by tile", "get the same columns",
                           "zeros stand in", "the tensor cores read", "a slab of steps at a time"}) {
    EXPECT_NE(remarks.find(part), std::string::npos) << part;
  }
}

}  // namespace
}  // namespace landspout::ir::testing
