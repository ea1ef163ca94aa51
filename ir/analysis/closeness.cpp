#include "ir/analysis/closeness.h"

#include <algorithm>
#include <cstdlib>

namespace landspout::ir {

bool stays_close(Value* value, const Value* index, const Variance& variance, int depth) {
  const auto is_smooth = [&](const auto& term) {
    const auto& [product, coefficient] = term;
    return std::ranges::all_of(product, [&](Value* factor) {
      if (!variance.depends_on(factor, index)) return true;
      const bool is_alone = product.size() == 1 && std::abs(coefficient) <= kMostStreamStride;
      const Node* node = factor->node;
      if (node == nullptr) return factor == index && is_alone;
      const auto is_close = [&](Value* operand) { return stays_close(operand, index, variance, depth - 1); };
      if (node->op == Op::Min || node->op == Op::Max)
        return depth > 0 && is_alone && std::ranges::all_of(node->operands(), is_close);
      const bool divides = node->op == Op::UDiv || node->op == Op::Div;
      const bool wraps = node->op == Op::URem || node->op == Op::Rem;
      return depth > 0 && (divides || (wraps && is_alone)) && !variance.depends_on(node->operand(1), index) &&
             is_close(node->operand(0));
    });
  };
  return std::ranges::all_of(Polynomial::of(value).terms(), is_smooth);
}

}  // namespace landspout::ir
