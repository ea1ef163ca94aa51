// Random nests in the shapes that the mapping passes look for. Each must compute what its sketch does, without a race.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "ir/clone.h"
#include "ir/race_checker.h"
#include "ir/text.h"
#include "tests/ir/random_text.h"
#include "tools/opt/run_line.h"

namespace landspout::ir::testing {
namespace {

constexpr int kMostWork = 24000;

/// Writes a function of %a, %b and %starts, which it reads, and %out, %rows and %bins, which it writes. Iteration
/// (%i, %j) of %n x %m owns one element of %out and a row of %rows. Inner loops have about %d steps.
class Generator : RandomText {
 public:
  explicit Generator(unsigned seed) : RandomText(seed), is_ragged_(seed % 7 == 3) {
    const bool is_flat = chance(3);  // No inner loops, and enough iterations for blocks.
    do {
      n_ = pick({1, 2, 7, 16, 33, 64, 130, 1500, 9000});
      m_ = pick({1, 1, 1, 3, 16, 20, 37, 64, 132, 260});
      d_ = is_flat ? 1 : pick({1, 3, 17, 32, 41, 132, 300});
    } while (n_ * m_ * d_ > kMostWork || (is_flat && n_ * m_ < kMostWork / 6));
    length_ = (n_ + 2) * (m_ + 2) + (n_ * m_ + n_ + m_ + 4) * (d_ + 2) + 128;
  }

  std::string run_line() {
    const int limit = chance(8) ? 99 : 100;
    return fmt::format(
        "random({0}), random({0}), random({0}, {3}), random({0}), random({0}), random(100), {1}, {2}, {3}, {4}",
        length_, n_, m_, d_, limit);
  }

  std::string function() {
    text_ =
        "func f(%a: i32[align=16], %b: i32[align=16], %starts: i32[], %out: i32[align=16], %rows: i32[align=16], "
        "%bins: i32[], %n: i32, %m: i32, %d: i32, %limit: i32) {\n";
    const int ending = pick({0, 0, 0, 0, 1, 2});
    if (ending == 1) return reducing_nest();
    text_ += fmt::format("for {}, %n, 1 [loop=parallel] (%i) {{\n", pick({0, 0, 1}));
    text_ +=
        fmt::format("for {}, %m, 1 {} (%j) {{\n", m_ > 1 ? pick({0, 0, 1}) : 0, chance(4) ? "" : "[loop=parallel]");
    const std::string result = body();
    if (ending == 2) {
      op("atomic %bins, " + checked(op("and " + result + ", 63")) + ", " + result);
    } else {
      text_ += "store %out, " + (chance(4) ? cell("%j", "%n", "%i") : cell("%i", "%m", "%j")) + ", " + result + "\n";
    }
    return text_ + "}\n}\n}\n";
  }

 private:
  std::string mix(const std::string& a, const std::string& b) {
    return op("add " + op("mul " + a + ", 31") + ", " + b);
  }

  std::string checked(const std::string& index) {
    text_ += "guard " + op("ult " + index + ", %limit") + ", " + index + " [symbol=Outside]\n";
    return index;
  }

  std::string neighbour(const std::string& index, const std::string& count) {
    const std::string moved = op(fmt::format("add {}, {}", index, pick({-1, 0, 1})));
    if (chance(3)) return op("rem " + op("add " + moved + ", " + count) + ", " + count);
    return op("min " + op("max " + moved + ", 0") + ", " + op("add " + count + ", -1"));
  }

  std::string load(const std::string& index) {
    const std::string value = op((chance(2) ? "load %a, " : "load %b, ") + index);
    return chance(8) ? op("load %b, " + checked(value)) : value;
  }

  std::string element() {
    switch (pick({0, 0, 1, 2, 2, 3})) {
      case 0: return load(op(fmt::format("add {}, {}", cell("%i", "%m", "%j"), pick({0, 0, 1, 2}))));
      case 1: return load(cell("%j", "%n", "%i"));
      case 2: return load(cell(neighbour("%i", "%n"), "%m", neighbour("%j", "%m")));
      default: return load(chance(2) ? "%i" : "%j");
    }
  }

  std::string own_row(const std::string& k) { return cell(cell("%i", "%m", "%j"), "%d", k); }

  std::string term(const std::string& k) {
    if (chance(2)) {
      const std::string left = load(chance(3) ? cell(k, "%n", "%i") : cell("%i", "%d", k));
      return op("mul " + left + ", " + load(chance(3) ? cell("%j", "%d", k) : cell(k, "%m", "%j")));
    }
    switch (pick({0, 0, 1, 2, 3})) {
      case 0: return load(own_row(k));
      case 1: return op("load %rows, " + own_row(k));
      case 2: return load(cell(k, "%n", "%i"));
      default: return op("xor " + load(k) + ", " + load(op("add " + cell("%i", "%m", "%j") + ", " + k)));
    }
  }

  std::string fold(const std::string& initial) {
    const std::string low = chance(5) ? op("load %starts, %i") : std::to_string(pick({0, 0, 0, 1}));
    const std::string high = is_ragged_ && chance(2) ? op("load %starts, " + op("add %i, %j")) : "%d";
    std::string result = fresh();
    const std::string k = fresh();
    const std::string carried = fresh();
    text_ += fmt::format("{} = for {}, {}, 1, {} ({}, {}) {{\n", result, low, high, initial, k, carried);
    std::string value = term(k);
    if (chance(3)) value = op("sub " + value + ", " + initial);
    if (chance(4)) text_ += "store %rows, " + own_row(k) + ", " + (chance(5) ? carried : value) + "\n";
    const std::string next =
        chance(3) ? op((chance(2) ? "max " : "add ") + carried + ", " + value) : mix(carried, value);
    text_ += "yield " + next + "\n}\n";
    return result;
  }

  std::string branch(const std::string& otherwise) {
    const std::string condition = op(chance(2) ? "lt 0, %j" : "lt " + element() + ", 50");
    std::string result = fresh();
    text_ += result + ": i32 = if " + condition + " {\n";
    const std::string value = is_ragged_ && d_ > 1 ? fold(otherwise) : mix(otherwise, element());
    text_ += "yield " + value + "\n} else {\nyield " + otherwise + "\n}\n";
    return result;
  }

  std::string body() {
    std::string value = chance(2) ? "7" : element();
    for (int statement = pick({1, 1, 2, 3, 4}); statement > 0; --statement) {
      if (d_ > 1 && !chance(4)) {
        value = fold(value);
      } else {
        value = chance(4) ? branch(value) : mix(value, element());
      }
      if (chance(8)) text_ += "store %rows, " + own_row("0") + ", " + value + "\n";
    }
    return value;
  }

  std::string reducing_nest() {
    text_ += "%start = load %out, 0\n%total = for 0, %n, 1, %start [loop=parallel reduce=add] (%i, %outer) {\n";
    text_ += "%part = for 0, %m, 1, %outer [loop=parallel reduce=add] (%j, %inner) {\n";
    const std::string next = op("add %inner, " + body());
    return text_ + "yield " + next + "\n}\nyield %part\n}\nstore %out, 0, %total\n}\n";
  }

  bool is_ragged_;  // Inner loops may end where the data says, and lie in branches.
  int n_ = 0;
  int m_ = 0;
  int d_ = 0;
  int length_ = 0;
};

void check(unsigned seed, std::set<std::string>& applied) {
  Generator generator(seed);
  const std::string text = generator.function();
  const std::string line = generator.run_line();
  SCOPED_TRACE(fmt::format("seed {}\n; run: {}\n{}", seed, line, text));
  const Module sketch = parse(text);
  const RunLine run(sketch.entry(), line);
  const Observation expected = run.observe({.module = clone(sketch)});
  DeviceTraits device = device_named(std::array{"gpu", "basic", "gpu", "basic", "cpu"}[seed % 5]);
  device.compute_units = 1;
  const Program program = specialize(sketch, device, run.arguments, {});
  for (const Remark& remark : program.remarks) {
    if (remark.kind == Remark::Kind::Applied) applied.insert(remark.pass);
  }
  RaceChecker checker;
  const Observation seen = run.observe(program, static_cast<HostMachine&&>(checker));
  ASSERT_EQ(seen.exception, expected.exception);
  if (!expected.exception.empty()) return;
  ASSERT_TRUE(seen.buffers == expected.buffers);
  // The checker knows no fences.
  const bool has_ticket = print(program.module).find("fence") != std::string::npos;
  if (!has_ticket) ASSERT_TRUE(checker.races().empty()) << checker.races()[0].message;
}

TEST(MappingFuzz, KernelsComputeWhatTheirSketchesDo) {
  const unsigned seeds = seed_count(150);
  std::set<std::string> applied;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed)
    ASSERT_NO_THROW(check(seed, applied)) << "seed " << seed;
  for (const char* pass : {"tile-folds", "stage-rows", "balance-rows", "tile-transposes", "coarsen-loops",
                           "privatize-atomics", "map-reductions"}) {
    EXPECT_TRUE(applied.contains(pass)) << pass;
  }
}

}  // namespace
}  // namespace landspout::ir::testing
