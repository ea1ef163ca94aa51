#include "ir/transform/tiles.h"

#include "ir/analysis/affine.h"
#include "ir/builder.h"

namespace landspout::ir {

bool is_tile_allocation(const Node* node) { return node->op == Op::Alloc && node->attributes.symbol == kTileSymbol; }

bool keeps_elements(const Node* node) { return is_tile_allocation(node) && !node->operand(0)->is_constant(1); }

std::optional<int64_t> fixed_trips(const Node* loop) {
  const bool counts = loop->op == Op::For && loop->operand(0)->is_constant(0) && loop->operand(2)->is_constant(1);
  return counts && loop->operand(1)->is_constant() ? std::optional(loop->operand(1)->bits) : std::nullopt;
}

std::pair<Value*, Value*> divide_index(Node* access, Value* index, int64_t divisor, Speculation& speculation) {
  Builder builder(access);
  Polynomial quotient;
  const Polynomial whole = Polynomial::of(index);
  for (const auto& [factors, coefficient] : whole.terms()) {
    Polynomial term(coefficient % divisor == 0 ? coefficient / divisor : 0);
    for (Value* factor : factors) term = term * Polynomial::of(factor);
    quotient = quotient + term;
  }
  Value* remainder = (whole - quotient * Polynomial(divisor)).build(builder, Type::I32);
  if (speculation.is_within(remainder, {0, divisor - 1}, access))
    return {quotient.build(builder, Type::I32), remainder};
  Value* size = builder.i32(static_cast<int32_t>(divisor));
  return {builder.op(Op::UDiv, {index, size}), builder.op(Op::URem, {index, size})};
}

}  // namespace landspout::ir
