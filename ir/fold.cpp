#include "ir/fold.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace landspout::ir {
namespace {

template <typename Int>
std::optional<Bits> fold_integer(Op op, Int a, Int b) {
  using Unsigned = std::make_unsigned_t<Int>;
  constexpr int kWidth = std::numeric_limits<Unsigned>::digits;
  const auto ua = static_cast<Unsigned>(a);
  const auto ub = static_cast<Unsigned>(b);
  const auto wrap = [](Unsigned value) { return static_cast<Int>(value); };
  switch (op) {
    case Op::Add: return wrap(ua + ub);
    case Op::Sub: return wrap(ua - ub);
    case Op::Mul: return wrap(ua * ub);
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::Div: return b == 0 ? 0 : b == -1 ? wrap(-ua) : a / b;
    case Op::Rem: return b == 0 || b == -1 ? 0 : a % b;
    case Op::UDiv: return b == 0 ? 0 : wrap(ua / ub);
    case Op::URem: return b == 0 ? 0 : wrap(ua % ub);
    case Op::UMulHigh: return wrap(static_cast<Unsigned>(static_cast<unsigned __int128>(ua) * ub >> kWidth));
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return wrap(ua << ub % kWidth);
    case Op::Shr: return a >> ub % kWidth;
    case Op::UShr: return wrap(ua >> ub % kWidth);
    case Op::Neg: return wrap(-ua);
    case Op::Abs: return a < 0 ? wrap(-ua) : a;
    case Op::PopCount: return std::popcount(ua);
    case Op::LeadingZeros: return std::countl_zero(ua);
    case Op::TrailingZeros: return std::countr_zero(ua);
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::Lt: return a < b;
    case Op::Le: return a <= b;
    case Op::ULt: return ua < ub;
    default: return std::nullopt;
  }
}

double fold_math(Op op, double a, double b) {
  switch (op) {
    case Op::Exp: return std::exp(a);
    case Op::Expm1: return std::expm1(a);
    case Op::Log: return std::log(a);
    case Op::Log10: return std::log10(a);
    case Op::Log1p: return std::log1p(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Cbrt: return std::cbrt(a);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Hypot: return std::hypot(a, b);
    // C gives 1 for pow(1, NaN) and pow(±1, ±infinity); Java gives NaN.
    default: return std::abs(a) == 1 && !std::isfinite(b) ? std::numeric_limits<double>::quiet_NaN() : std::pow(a, b);
  }
}

template <typename Float>
Float java_min(Float a, Float b) {
  if (std::isnan(a)) return a;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

template <typename Float>
Float java_max(Float a, Float b) {
  if (std::isnan(a)) return a;
  return a > b || (a == b && !std::signbit(a)) ? a : b;
}

template <typename Float>
std::optional<Bits> fold_float(Op op, Float a, Float b, Float c) {
  if (is_math(op)) return bits_of(static_cast<Float>(fold_math(op, a, b)));
  switch (op) {
    case Op::Add: return bits_of(a + b);
    case Op::Sub: return bits_of(a - b);
    case Op::Mul: return bits_of(a * b);
    case Op::Div: return bits_of(a / b);
    case Op::Rem: return bits_of(std::fmod(a, b));
    case Op::Min: return bits_of(java_min(a, b));
    case Op::Max: return bits_of(java_max(a, b));
    case Op::CopySign: return bits_of(std::copysign(a, b));
    case Op::Neg: return bits_of(-a);
    case Op::Abs: return bits_of(std::abs(a));
    case Op::Sqrt: return bits_of(std::sqrt(a));
    case Op::Floor: return bits_of(std::floor(a));
    case Op::Ceil: return bits_of(std::ceil(a));
    case Op::Rint: return bits_of(std::nearbyint(a));
    case Op::Fma: return bits_of(std::fma(a, b, c));
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::Lt: return a < b;
    case Op::Le: return a <= b;
    default: return std::nullopt;
  }
}

Bits saturate(double value, Type type) {
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(min_of(type))) return min_of(type);
  if (value >= static_cast<double>(max_of(type))) return max_of(type);
  return static_cast<Bits>(value);
}

Bits convert(Type to, Type from, Bits bits) {
  if (!is_float(from)) {
    if (to == Type::F32) return bits_of(static_cast<float>(bits));
    if (to == Type::F64) return bits_of(static_cast<double>(bits));
    return to == Type::I32 ? static_cast<int32_t>(bits) : bits;
  }
  const double value = from == Type::F32 ? as_f32(bits) : as_f64(bits);
  if (to == Type::F32) return bits_of(static_cast<float>(value));
  return to == Type::F64 ? bits_of(value) : saturate(value, to);
}

}  // namespace

std::optional<Bits> fold(Op op, Type result_type, Type operand_type, std::span<const Bits> operands) {
  if (operands.empty()) return std::nullopt;
  const Bits a = operands[0];
  const Bits b = operands.size() > 1 ? operands[1] : 0;
  const Bits c = operands.size() > 2 ? operands[2] : 0;
  switch (op) {
    case Op::Select: return a != 0 ? b : c;
    case Op::Convert: return convert(result_type, operand_type, a);
    case Op::Bitcast:
      if (result_type == Type::I32) return static_cast<int32_t>(a);
      return result_type == Type::F32 ? static_cast<uint32_t>(a) : a;
    case Op::HalfToFloat: return bits_of(static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(a))));
    case Op::FloatToHalf: return std::bit_cast<int16_t>(static_cast<_Float16>(as_f32(a)));
    default: break;
  }
  switch (operand_type) {
    case Type::F32: return fold_float(op, as_f32(a), as_f32(b), as_f32(c));
    case Type::F64: return fold_float(op, as_f64(a), as_f64(b), as_f64(c));
    case Type::I32: return fold_integer(op, static_cast<int32_t>(a), static_cast<int32_t>(b));
    default: return fold_integer(op, a, b);
  }
}

Bits identity_of(Op combiner, Type type) {
  if (is_float(type)) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double sum_or_product = combiner == Op::Mul ? 1.0 : -0.0;
    const double value = combiner == Op::Min ? kInfinity : combiner == Op::Max ? -kInfinity : sum_or_product;
    return convert(type, Type::F64, bits_of(value));
  }
  switch (combiner) {
    case Op::Mul: return 1;
    case Op::Min: return max_of(type);
    case Op::Max: return min_of(type);
    case Op::And: return type == Type::Bool ? 1 : -1;
    default: return 0;
  }
}

}  // namespace landspout::ir
