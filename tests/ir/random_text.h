// What the generators of random IR text share.
#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>

namespace landspout::ir {

/// LANDSPOUT_FUZZ_SEEDS asks for a longer run.
inline unsigned seed_count(unsigned usual) {
  const char* asked = std::getenv("LANDSPOUT_FUZZ_SEEDS");
  return asked != nullptr ? std::stoul(asked) : usual;
}

class RandomText {
 protected:
  explicit RandomText(unsigned seed) : random_(seed) {}

  int pick(std::initializer_list<int> choices) { return choices.begin()[random_() % choices.size()]; }
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string fresh() { return fmt::format("%v{}", names_++); }

  std::string op(const std::string& operation) {
    std::string name = fresh();
    text_ += name + " = " + operation + "\n";
    return name;
  }

  std::string cell(const std::string& row, const std::string& width, const std::string& column) {
    return op("add " + op("mul " + row + ", " + width) + ", " + column);
  }

  std::mt19937 random_;
  std::string text_;

 private:
  int names_ = 0;
};

}  // namespace landspout::ir
