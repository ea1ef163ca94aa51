// Java methods that one instruction or one call of the C library does much faster than their bytecode.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "vm/jvm/natives/builtins.h"

namespace landspout::jvm {
namespace {

/// C's pow() makes 1 of these two cases, and Java's NaN.
double power(double base, double exponent) noexcept {
  return std::isnan(exponent) || (std::abs(base) == 1 && std::isinf(exponent)) ? NAN : std::pow(base, exponent);
}

Slot same_bits(Thread&, Slot* args, Method&) { return args[0]; }

/// The index of the first element that differs, or the complement of the number left to compare.
int32_t find_mismatch(Object* a, int64_t a_offset, Object* b, int64_t b_offset, int32_t length,
                      int32_t log2_size) noexcept {
  const char* first = &field_at<char>(a, a_offset);
  const char* other = &field_at<char>(b, b_offset);
  const size_t bytes = static_cast<size_t>(length) << log2_size;
  if (std::memcmp(first, other, bytes) == 0) return ~0;
  return static_cast<int32_t>((std::mismatch(first, first + bytes, other).first - first) >> log2_size);
}

bool equal_bytes(Object* a, Object* b) noexcept {
  return a->length == b->length && std::memcmp(elements<char>(a).data(), elements<char>(b).data(), a->length) == 0;
}

void add_math() {
  Builtins("java/lang/Math")
      .add("sqrt(", [](double x) noexcept { return std::sqrt(x); })
      .add("floor(", [](double x) noexcept { return std::floor(x); })
      .add("ceil(", [](double x) noexcept { return std::ceil(x); })
      .add("rint(", [](double x) noexcept { return std::rint(x); })
      .add("sin(", [](double x) noexcept { return std::sin(x); })
      .add("cos(", [](double x) noexcept { return std::cos(x); })
      .add("tan(", [](double x) noexcept { return std::tan(x); })
      .add("exp(", [](double x) noexcept { return std::exp(x); })
      .add("log(", [](double x) noexcept { return std::log(x); })
      .add("pow(", power)
      .add("fma(D", [](double a, double b, double c) noexcept { return std::fma(a, b, c); })
      .add("fma(F", [](float a, float b, float c) noexcept { return std::fma(a, b, c); });
  Builtins("java/lang/StrictMath").add("sqrt(", [](double x) noexcept { return std::sqrt(x); });
}

}  // namespace

void add_intrinsics() {
  add_math();
  Builtins("java/lang/Float").add_entry("floatToRawIntBits", same_bits).add_entry("intBitsToFloat", same_bits);
  Builtins("java/lang/Double").add_entry("doubleToRawLongBits", same_bits).add_entry("longBitsToDouble", same_bits);
  Builtins("jdk/internal/util/ArraysSupport").add("vectorizedMismatch(", find_mismatch);
  Builtins("jdk/internal/foreign/SegmentFactories")
      .add("initNativeMemory(",
           [](int64_t address, int64_t bytes) noexcept { std::memset(&field_at<char>(nullptr, address), 0, bytes); });
  Builtins("java/lang/StringLatin1").add("equals(", equal_bytes);
}

}  // namespace landspout::jvm
