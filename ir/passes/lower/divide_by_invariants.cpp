#include "ir/passes/lower/divide_by_invariants.h"

#include "ir/analysis/variance.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// For a dividend of at most 2^31, taken as unsigned: then the sum below cannot overflow.
Value* divide_int(Builder& inside, Builder& outside, Value* dividend, Value* divisor) {
  Value* shift = outside.sub(outside.i32(32), outside.op(Op::LeadingZeros, {outside.add(divisor, -1)}));
  Value* wide = outside.convert(divisor, Type::I64);
  Value* excess = outside.sub(outside.op(Op::Shl, {outside.i64(1), outside.convert(shift, Type::I64)}), wide);
  Value* factor = outside.convert(
      outside.add(outside.op(Op::UDiv, {outside.op(Op::Shl, {excess, outside.i64(32)}), wide}), 1), Type::I32);
  return inside.op(Op::UShr, {inside.add(inside.op(Op::UMulHigh, {dividend, factor}), dividend), shift});
}

struct Division {
  Value* quotient;
  Value* remainder;
};

/// For any unsigned operands. The reciprocal is rounded down, which makes the estimate right or one too low.
Division divide_long(Builder& inside, Builder& outside, Value* dividend, Value* divisor) {
  Value* estimate = inside.op(Op::UMulHigh, {dividend, outside.op(Op::UDiv, {outside.i64(-1), divisor})});
  Value* rest = inside.sub(dividend, inside.mul(estimate, divisor));
  Value* is_right = inside.op(Op::ULt, {rest, divisor});
  return {inside.select(is_right, estimate, inside.add(estimate, 1)),
          inside.select(is_right, rest, inside.sub(rest, divisor))};
}

Division divide_unsigned(Builder& inside, Builder& outside, Value* dividend, Value* divisor) {
  if (divisor->type == Type::I64) return divide_long(inside, outside, dividend, divisor);
  Value* quotient = divide_int(inside, outside, dividend, divisor);
  return {quotient, inside.sub(dividend, inside.mul(quotient, divisor))};
}

/// The outermost Grid or loop around the division that leaves its divisor alone, or null. Devices divide ints fast
/// enough that only the host's help pays.
Node* steady_scope(const Node* division, Node* grid) {
  const Value* divisor = division->operand(1);
  if (!grid->defines_inside(divisor)) return grid;
  Node* scope = nullptr;
  for (Node* owner = division->owner(); !owner->defines_inside(divisor); owner = owner->owner()) {
    if (is_loop(owner->op) && divisor->type == Type::I64) scope = owner;
  }
  return scope;
}

/// The CPU back end recognizes the row and the column of a flat index, and keeps their accesses contiguous.
bool splits_lane_index(const Node* division) {
  Node* loop = division->owner();
  while (loop != nullptr && !is_lanes_loop(loop)) loop = loop->owner();
  if (loop == nullptr) return false;
  Value* index = ForLoop{loop}.index();
  return Variance(*loop, {index}).stride(division->operand(0), index) == Polynomial(1);
}

bool replace_division(Node* division, Node* grid, Speculation& speculation) {
  Value* dividend = division->operand(0);
  Value* divisor = division->operand(1);
  if (!is_integer(divisor->type) || divisor->is_constant()) return false;
  Node* scope = steady_scope(division, grid);
  if (scope == nullptr || splits_lane_index(division)) return false;
  const bool is_signed = division->op == Op::Div || division->op == Op::Rem;
  const bool is_positive = speculation.is_at_least(divisor, 1, scope);
  if (divisor->type == Type::I32 && !is_positive) return false;
  const bool is_natural = speculation.is_at_least(dividend, 0, division);
  if (divisor->type == Type::I32 && !is_signed && !is_natural) return false;
  Builder inside(division);
  Builder outside(scope);
  const Division magnitudes =
      divide_unsigned(inside, outside, is_signed && !is_natural ? inside.op(Op::Abs, {dividend}) : dividend,
                      is_signed && !is_positive ? outside.op(Op::Abs, {divisor}) : divisor);
  const bool wants_quotient = division->op == Op::Div || division->op == Op::UDiv;
  Value* zero = inside.constant(divisor->type, 0);
  Value* sign = is_signed && !is_natural ? dividend : zero;
  if (is_signed && !is_positive && wants_quotient) sign = inside.op(Op::Xor, {sign, divisor});
  Value* magnitude = wants_quotient ? magnitudes.quotient : magnitudes.remainder;
  division->replace_with({inside.select(inside.lt(sign, zero), inside.op(Op::Neg, {magnitude}), magnitude)});
  return true;
}

}  // namespace

bool divide_by_invariants(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* grid : collect(function.body(), Op::Grid)) {
    bool replaced = false;
    for (Node* division :
         collect_if(*grid, [](const Node* node) { return node->op >= Op::Div && node->op <= Op::URem; })) {
      replaced |= replace_division(division, grid, context.speculation);
    }
    if (replaced) context.applied(grid, "divides by multiplying");
    changed |= replaced;
  }
  return changed;
}

}  // namespace landspout::ir
