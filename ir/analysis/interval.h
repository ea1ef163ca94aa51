#pragma once
#include <array>
#include <compare>
#include <span>

#include "ir/op.h"
#include "ir/types.h"

namespace landspout::ir {

/// The integers from `low` to `high`, both included. It is empty in code that cannot run.
/// For a float it holds bits, and says something only when it is a single point.
struct Interval {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  static constexpr Interval point(int64_t value) { return {value, value}; }
  static constexpr Interval of(Type type) { return {min_of(type), max_of(type)}; }
  static constexpr Interval none() { return {1, 0}; }
  bool is_point() const { return low == high; }
  bool is_empty() const { return low > high; }
  bool is_within(Interval limits) const { return is_empty() || (limits.low <= low && high <= limits.high); }
  auto operator<=>(const Interval&) const = default;
};

Interval hull(Interval a, Interval b);

/// Bounds the result of a pure operation. `operand_type` is that of the last operand.
Interval bound(Op op, Type result_type, Type operand_type, std::span<const Interval> operands);

/// Whether an Add, Sub, Mul or Shl on these operands always gives the mathematical result.
bool is_exact(Op op, Type type, Interval a, Interval b);

}  // namespace landspout::ir
