#include "ir/analysis/cost.h"

#include "ir/walk.h"

namespace landspout::ir {

int own_cost(const Node& node) {
  if (node.op == Op::Guard) return 8;
  const bool is_division = node.op == Op::Sqrt || (node.op >= Op::Div && node.op <= Op::URem);
  if (!is_division && !is_math(node.op)) return 1;
  if (is_integer(node.result()->type) && node.operands().back()->is_constant()) return 2;
  return (is_division ? 8 : 24) * (bit_width(node.result()->type) == 64 ? 4 : 1);
}

int cost_of(const Node& node) {
  int cost = 0;
  walk(node, [&](const Node* inner) { cost += own_cost(*inner); });
  return cost;
}

}  // namespace landspout::ir
