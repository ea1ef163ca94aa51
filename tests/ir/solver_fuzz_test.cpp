// Random solvers: rounds of short parallel loops, folds and serial code, alone or one for each row of a batch. A group
// that runs them must leave what the sketch does, without a race.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>
#include <vector>

#include "ir/clone.h"
#include "ir/race_checker.h"
#include "ir/text.h"
#include "tests/ir/random_text.h"
#include "tools/opt/run_line.h"

namespace landspout::ir::testing {
namespace {

/// Each solver of the batch has %n elements of %a, %b and %c.
class Generator : RandomText {
 public:
  explicit Generator(unsigned seed)
      : RandomText(seed), batch_(pick({1, 1, 1, 3})), length_(pick({6, 40, 130, 300, 700})) {}

  std::string run_line() const {
    return fmt::format("random({0}), random({0}), random({0}), zeros(1), {1}, {2}", batch_ * length_, length_, batch_);
  }

  std::string function() {
    text_ = "func f(%a: i32[], %b: i32[], %c: i32[], %out: i32[], %n: i32, %batch: i32) {\n";
    if (batch_ > 1) text_ += "for 0, %batch, 1 [loop=parallel] (%row) {\n";
    start_ = batch_ > 1 ? op("mul %row, %n") : "0";
    text_ += "%last: i32 = block ^done {\n%end = for 0, 4, 1, 7 (%k, %state) {\n";
    known_ = {"%k", "%state"};
    for (int steps = pick({1, 2, 3, 5}); steps > 0; --steps) step(0);
    text_ += "yield " + known_.back() + "\n}\nyield %end\n}\n";
    text_ += batch_ > 1 ? "store %a, " + start_ + ", %last\n}\n" : "store %out, 0, %last\n";
    return text_ + "}\n";
  }

 private:
  std::string any() { return known_[random_() % known_.size()]; }
  std::string at(const std::string& index) { return op("add " + start_ + ", " + index); }
  static std::string array(unsigned which) { return {'%', static_cast<char>('a' + which % 3)}; }
  std::string load(unsigned which, const std::string& index) { return op("load " + array(which) + ", " + at(index)); }
  std::string somewhere() { return op("urem " + op("and " + any() + ", 1023") + ", %n"); }

  void step(int depth) {
    const unsigned which = random_();
    switch (pick({0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9})) {
      case 0: return known_.push_back(load(which, somewhere()));
      case 1:
        text_ += fmt::format("store {}, {}, {}\n", array(which), at(somewhere()), cell(any(), "3", any()));
        return;
      case 2: return update(which);
      case 3: return fold(which, "[loop=parallel reduce=add]", "1");
      case 4: return fold(which, "", chance(2) ? "1" : "31");
      case 5: return argmax(which);
      case 9: return recur(which);
      case 6: return square(which);
      case 7:
        text_ += fmt::format("if {} {{\nbreak ^done {}\n}}\n", op("eq " + op("and " + any() + ", 7") + ", 3"), any());
        return;
      default: return depth > 0 ? update(which) : nested();
    }
  }

  void nested() {
    const size_t count = known_.size();
    const std::string index = fresh();
    const bool branches = chance(2);
    text_ +=
        branches ? "if " + op("eq " + op("and " + any() + ", 1") + ", 0") + " {\n" : "for 0, 2, 1 (" + index + ") {\n";
    if (!branches) known_.push_back(index);
    step(1), step(1);
    text_ += "}\n";
    known_.resize(count);
  }

  std::string range() { return (chance(2) ? "%k" : "0") + std::string(", %n, ") + (chance(6) ? "2" : "1"); }

  std::string term(unsigned which, const std::string& index) {
    std::string value = load(which, chance(2) ? index : op("sub " + op("sub %n, 1") + ", " + index));
    if (batch_ == 1 && chance(8)) {
      const std::string low = op("and " + value + ", 511");
      text_ += fmt::format("guard {}, {} [symbol=E{}]\n", op("ne " + low + ", 77"), index, random_() % 100);
    }
    return cell(value, "3", any());
  }

  void update(unsigned which) {
    const std::string i = fresh();
    text_ += fmt::format("for {} {} ({}) {{\n", range(), chance(4) ? "" : "[loop=parallel]", i);
    text_ += fmt::format("store {}, {}, {}\n}}\n", array(which), at(i),
                         op("xor " + load(which, i) + ", " + term(which % 3 + 1, i)));
  }

  void recur(unsigned which) {
    const std::string i = fresh();
    const int lag = pick({1, 2, 5});
    text_ += fmt::format("for {}, %n, 1 ({}) {{\n", lag, i);
    const std::string earlier = load(which, op(fmt::format("sub {}, {}", i, lag)));
    const std::string place = chance(2) ? i : op("urem " + op("and " + earlier + ", 1023") + ", %n");
    const std::string value = cell(earlier, "3", load(random_(), place));
    text_ += fmt::format("store {}, {}, {}\n}}\n", array(which), at(i), value);
  }

  void square(unsigned which) {
    const std::string y = fresh(), x = fresh();
    text_ += fmt::format("for 0, {}, 1 [loop=parallel] ({}) {{\n", op("div %n, 6"), y);
    text_ += fmt::format("for {}, 6, 1 [loop=parallel] ({}) {{\n", chance(3) ? op("and " + y + ", 3") : "%k", x);
    const std::string index = cell(y, "6", x);
    text_ += fmt::format("store {}, {}, {}\n}}\n}}\n", array(which), at(index), term(which % 3 + 1, index));
  }

  void fold(unsigned which, const std::string& kind, const std::string& factor) {
    const std::string i = fresh(), part = fresh(), total = fresh();
    text_ += fmt::format("{} = for {}, {} {} ({}, {}) {{\n", total, range(), any(), kind, i, part);
    const auto next = [&](const std::string& value) {
      return factor == "1" ? op("add " + part + ", " + value) : cell(part, factor, value);
    };
    if (chance(3)) {
      const std::string chosen = fresh();
      text_ += fmt::format("{}: i32 = if {} {{\n", chosen, op("lt " + load(which, i) + ", 60"));
      text_ += "yield " + next(term(which + 1, i)) + "\n} else {\n";
      text_ += "yield " + (chance(2) ? part : next(term(which, i))) + "\n}\nyield " + chosen + "\n}\n";
    } else {
      text_ += "yield " + next(term(which, i)) + "\n}\n";
    }
    known_.push_back(total);
  }

  void argmax(unsigned which) {
    const std::string i = fresh(), best = fresh(), place = fresh(), most = fresh(), found = fresh();
    text_ += fmt::format("{}, {} = for {}, 5, -1 ({}, {}, {}) {{\n", most, found, range(), i, best, place);
    const std::string value = op("and " + term(which, i) + ", 31");
    const std::string wins = op((chance(2) ? "lt " : "le ") + best + ", " + value);
    text_ += "yield " + op("select " + wins + ", " + value + ", " + best) + ", " +
             op("select " + wins + ", " + i + ", " + place) + "\n}\n";
    known_.insert(known_.end(), {most, found});
  }

  int batch_;
  int length_;
  std::string start_;
  std::vector<std::string> known_;
};

void check(unsigned seed, std::multiset<std::string>& applied) {
  Generator generator(seed);
  const std::string text = generator.function();
  SCOPED_TRACE(fmt::format("seed {}\n; run: {}\n{}", seed, generator.run_line(), text));
  const Module sketch = parse(text);
  const RunLine run(sketch.entry(), generator.run_line());
  const Program program =
      specialize(sketch, device_named(std::array{"h100", "basic", "gpu"}[seed % 3]), run.arguments, {});
  for (const Remark& remark : program.remarks) applied.insert(remark.pass);
  RaceChecker checker;
  const Observation seen = run.observe(program, static_cast<HostMachine&&>(checker));
  ASSERT_EQ(difference(sketch.entry(), run.observe({.module = clone(sketch)}), seen, 0), "");
  // The checker knows no fences, and takes a work-item's own parallel loop for other threads.
  const std::string printed = print(program.module);
  if (seen.exception.empty() && printed.find("fence") == std::string::npos &&
      printed.find("=parallel") == std::string::npos)
    ASSERT_TRUE(checker.races().empty()) << checker.races()[0].message;
}

TEST(SolverFuzz, GroupsLeaveWhatSketchesDo) {
  const unsigned seeds = seed_count(120);
  std::multiset<std::string> applied;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed)
    ASSERT_NO_THROW(check(seed, applied)) << "seed " << seed;
  EXPECT_GT(applied.count("join-short-steps"), seeds / 4);
  EXPECT_GT(applied.count("share-iterations"), seeds / 20);
}

}  // namespace
}  // namespace landspout::ir::testing
