#include "ir/passes/scalar/hoist_invariants.h"

#include <algorithm>

#include "ir/walk.h"

namespace landspout::ir {
namespace {

bool repeats(const Node* node) { return is_loop(node->op) || node->op == Op::Grid; }

bool is_invariant(const Node& node, const Node& loop) {
  return std::ranges::none_of(node.operands(), [&](const Value* operand) { return loop.defines_inside(operand); });
}

bool hoist_pure(Node* node) {
  Node* outermost = nullptr;
  for (Node* inside = node; inside->owner() != nullptr; inside = inside->owner()) {
    const auto defined_here = [&](const Value* operand) { return operand->scope() == inside->parent(); };
    if (std::ranges::any_of(node->operands(), defined_here)) break;
    if (repeats(inside->owner())) outermost = inside->owner();
  }
  if (outermost != nullptr) node->move_before(outermost);
  return outermost != nullptr;
}

bool surely_runs(Node* loop, Speculation& speculation) {
  return loop->op == Op::Loop || speculation.compares(Op::Lt, loop->operand(0), loop->operand(1), loop);
}

bool hoist_in(const Region& region, Speculation& speculation) {
  bool changed = false;
  for (Node* node : region.nodes()) {
    for (const Region* inner : node->regions()) changed |= hoist_in(*inner, speculation);
    if (node->op == Op::Loop || (node->op == Op::For && runs_on_device(node))) changed |= hoist_from(node, speculation);
  }
  return changed;
}

}  // namespace

bool hoist_from(Node* loop, Speculation& speculation) {
  const Effects effects = effects_of(*loop);
  bool changed = false;
  bool after_write = false;
  for (Node* node : loop->region().nodes()) {
    const bool reads_fixed_memory =
        node->op == Op::Load && !effects.may_write(node->operand(0)) && !effects.synchronizes;
    const bool can_move = is_pure(node->op) || reads_fixed_memory || (node->op == Op::Guard && !after_write);
    if (can_move && is_invariant(*node, *loop)) {
      if (!changed && !surely_runs(loop, speculation)) return false;
      node->move_before(loop);
      changed = true;
    } else if (!is_pure(node->op)) {
      const Effects own = effects_of(*node);
      if (own.may_throw || escapes(*node)) break;
      after_write |= !own.is_harmless();
    }
  }
  return changed;
}

bool hoist_invariants(Function& function, PassContext& context) {
  bool changed = false;
  const auto is_movable = [](const Node* node) { return is_pure(node->op) && !node->operands().empty(); };
  for (Node* node : collect_if(function.body(), is_movable)) changed |= hoist_pure(node);
  return hoist_in(function.body(), context.speculation) || changed;
}

}  // namespace landspout::ir
