#include "ir/analysis/interval.h"

#include <algorithm>

#include "ir/fold.h"

namespace landspout::ir {
namespace {

using Wide = __int128;

struct WideInterval {
  Wide low;
  Wide high;
  bool fits(Type type) const { return low >= min_of(type) && high <= max_of(type); }
  Interval wrapped_to(Type type) const {
    return fits(type) ? Interval{static_cast<int64_t>(low), static_cast<int64_t>(high)} : Interval::of(type);
  }
};

/// For a function that is monotonic in each operand.
template <typename Function>
WideInterval at_corners(Interval a, Interval b, Function function) {
  const auto [low, high] = std::minmax<Wide>(
      {function(a.low, b.low), function(a.low, b.high), function(a.high, b.low), function(a.high, b.high)});
  return {low, high};
}

Interval distance_of(Interval shift, Type type) {
  const Interval all{0, bit_width(type) - 1};
  if (shift.is_point()) return Interval::point(shift.low & all.high);
  return shift.is_within(all) ? shift : all;
}

WideInterval unwrapped(Op op, Type type, Interval a, Interval b) {
  switch (op) {
    case Op::Add: return {Wide{a.low} + b.low, Wide{a.high} + b.high};
    case Op::Sub: return {Wide{a.low} - b.high, Wide{a.high} - b.low};
    case Op::Mul: return at_corners(a, b, [](Wide x, Wide y) { return x * y; });
    default: return at_corners(a, distance_of(b, type), [](Wide x, Wide y) { return x * (Wide{1} << y); });
  }
}

Interval truth(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

Interval compare(Op op, Interval a, Interval b) {
  const bool apart = a.high < b.low || b.high < a.low;
  switch (op) {
    case Op::Eq: return truth(false, apart);
    case Op::Ne: return truth(apart, false);
    case Op::Lt: return truth(a.high < b.low, a.low >= b.high);
    case Op::Le: return truth(a.high <= b.low, a.low > b.high);
    default: return truth(a.low >= 0 && a.high < b.low, b.low >= 0 && (a.high < 0 || a.low >= b.high));
  }
}

/// The least number of the form 2^k - 1 that is not below `value`.
int64_t all_ones(int64_t value) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value) + 1) - 1); }

Interval bound_bitwise(Op op, Type type, Interval a, Interval b) {
  if (type == Type::Bool && op == Op::And) return {a.low & b.low, a.high & b.high};
  if (type == Type::Bool && op == Op::Or) return {a.low | b.low, a.high | b.high};
  if (a.low >= 0 && b.low >= 0)
    return {0, op == Op::And ? std::min(a.high, b.high) : all_ones(std::max(a.high, b.high))};
  if (op == Op::And && (a.low >= 0 || b.low >= 0)) return {0, a.low >= 0 ? a.high : b.high};
  return Interval::of(type);
}

Interval bound_division(Op op, Type type, Interval a, Interval b) {
  const bool is_unsigned = op == Op::UDiv || op == Op::URem;
  if (b.low <= 0) return Interval::of(type);
  if (is_unsigned && a.low < 0) return op == Op::URem ? Interval{0, b.high - 1} : Interval::of(type);
  if (op == Op::Div || op == Op::UDiv) return at_corners(a, b, [](Wide x, Wide y) { return x / y; }).wrapped_to(type);
  return {std::clamp<int64_t>(a.low, 1 - b.high, 0), std::clamp<int64_t>(a.high, 0, b.high - 1)};
}

Interval bound_right_shift(Op op, Type type, Interval a, Interval shift) {
  if (op == Op::Shr || a.low >= 0) return at_corners(a, shift, [](Wide x, Wide y) { return x >> y; }).wrapped_to(type);
  return shift.low > 0 ? Interval{0, max_of(type) >> (shift.low - 1)} : Interval::of(type);
}

Interval bound_integer(Op op, Type type, Interval a, Interval b) {
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Shl: return unwrapped(op, type, a, b).wrapped_to(type);
    case Op::Neg: return bound_integer(Op::Sub, type, Interval::point(0), a);
    case Op::Abs:
      if (a.low == min_of(type)) return Interval::of(type);
      return {std::max<int64_t>({0, a.low, -a.high}), std::max(-a.low, a.high)};
    case Op::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::And:
    case Op::Or:
    case Op::Xor: return bound_bitwise(op, type, a, b);
    case Op::Div:
    case Op::Rem:
    case Op::UDiv:
    case Op::URem: return bound_division(op, type, a, b);
    case Op::Shr:
    case Op::UShr: return bound_right_shift(op, type, a, distance_of(b, type));
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, bit_width(type)};
    case Op::Convert: return a.is_within(Interval::of(type)) ? a : Interval::of(type);
    default: return Interval::of(type);
  }
}

}  // namespace

Interval hull(Interval a, Interval b) {
  if (a.is_empty() || b.is_empty()) return a.is_empty() ? b : a;
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval bound(Op op, Type result_type, Type operand_type, std::span<const Interval> operands) {
  if (op == Op::Select && !operands[0].is_empty()) {
    return hull(operands[0].high == 1 ? operands[1] : Interval::none(),
                operands[0].low == 0 ? operands[2] : Interval::none());
  }
  if (std::ranges::any_of(operands, &Interval::is_empty)) return Interval::none();
  // A device's math functions may round differently from the host's.
  if (std::ranges::all_of(operands, &Interval::is_point) && !is_math(op)) {
    std::array<Bits, 3> bits{};
    std::ranges::transform(operands, bits.begin(), &Interval::low);
    if (const auto folded = fold(op, result_type, operand_type, {bits.data(), operands.size()}))
      return Interval::point(*folded);
  }
  if (operand_type > Type::I64 || result_type > Type::I64) return Interval::of(result_type);
  if (class_of(op) == OpClass::Compare) return compare(op, operands[0], operands[1]);
  return bound_integer(op, result_type, operands.front(), operands.back());
}

bool is_exact(Op op, Type type, Interval a, Interval b) {
  return a.is_empty() || b.is_empty() || unwrapped(op, type, a, b).fits(type);
}

}  // namespace landspout::ir
