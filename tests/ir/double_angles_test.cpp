#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "ir/evaluator.h"
#include "ir/text.h"

namespace landspout::ir {
namespace {

std::vector<double> on_a_gpu(const std::string& operation, std::vector<double> values) {
  const Module sketch =
      parse("func f(%a: f64[], %n: i32) {\nfor 0, %n, 1 [loop=parallel] (%i) {\n%x = load %a, %i\n%y = " + operation +
            " %x\nstore %a, %i, %y\n}\n}");
  const Program program = specialize(sketch, {}, {{0, std::ssize(values)}, {{}, {}}}, {});
  EXPECT_NE(print(program.module).find("fma"), std::string::npos);
  HostMachine machine;
  const std::array<Bits, 2> arguments = {machine.add_buffer(Element::F64, values.data(), std::ssize(values)),
                                         std::ssize(values)};
  evaluate(program.module, arguments, machine);
  return values;
}

double ulps_from(long double exact, double value) {
  const double magnitude = std::abs(static_cast<double>(exact));
  return static_cast<double>(std::abs(value - exact) / (std::nextafter(magnitude, 2.0) - magnitude));
}

TEST(DoubleAngles, AreWithinTwoUlpsAlsoNextToTheirZeros) {
  std::vector<double> angles;
  for (int i = 0; i < 20000; ++i) {
    const uint64_t scattered = i * 0x9E3779B97F4A7C15;
    angles.push_back(std::ldexp(static_cast<double>(static_cast<int64_t>(scattered)), i % 48 - 75));
    angles.push_back(static_cast<double>((scattered >> (34 + i % 28)) * std::numbers::pi_v<long double> / 2));
  }
  const std::vector<double> sines = on_a_gpu("sin", angles);
  const std::vector<double> cosines = on_a_gpu("cos", angles);
  for (size_t i = 0; i < angles.size(); ++i) {
    ASSERT_LE(ulps_from(sinl(angles[i]), sines[i]), 2) << angles[i];
    ASSERT_LE(ulps_from(cosl(angles[i]), cosines[i]), 2) << angles[i];
  }
}

TEST(DoubleAngles, KeepTheSpecialCases) {
  const std::vector<double> sines = on_a_gpu("sin", {-0.0, 5e-324, INFINITY, NAN});
  EXPECT_EQ(bits_of(sines[0]), bits_of(-0.0));
  EXPECT_EQ(sines[1], 5e-324);
  EXPECT_TRUE(std::isnan(sines[2]) && std::isnan(sines[3]));
  EXPECT_EQ(on_a_gpu("cos", {-0.0, 0.0}), std::vector(2, 1.0));
}

}  // namespace
}  // namespace landspout::ir
