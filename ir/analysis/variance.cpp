#include "ir/analysis/variance.h"

#include <algorithm>

namespace landspout::ir {

Variance::Variance(const Node& root, Values indices) : root_(root), indices_(std::move(indices)) {
  for (const Value* index : indices_) raise(index, bit(index));
  do {
    changed_ = false;
    visit_structure(root_, 0);
  } while (changed_);
}

Variance::Mask Variance::of(const Value* value) const {
  const auto found = values_.find(value);
  return found != values_.end() ? found->second : 0;
}

Variance::Mask Variance::of_control(const Node* node) const {
  const auto found = control_.find(node);
  return found != control_.end() ? found->second : 0;
}

Variance::Mask Variance::bit(const Value* index) const {
  const auto found = std::ranges::find(indices_, index);
  return found != indices_.end() ? Mask{1} << (found - indices_.begin()) : 0;
}

std::optional<Polynomial> Variance::stride(Value* value, const Value* index) const {
  if (!depends_on(value, index)) return Polynomial();
  const Polynomial polynomial = Polynomial::of(value);
  if (polynomial.has_factor([&](const Value* factor) { return factor != index && depends_on(factor, index); }))
    return std::nullopt;
  return polynomial.stride(index);
}

void Variance::raise(const Value* value, Mask mask) {
  if ((mask & ~of(value)) == 0) return;
  values_[value] |= mask;
  changed_ = true;
}

void Variance::pass(std::span<Value* const> from, std::span<Value* const> to, Mask extra) {
  for (size_t i = 0; i < to.size(); ++i) raise(to[i], of(from[i]) | extra);
}

void Variance::visit_operation(const Node& node) {
  const bool is_private = node.op == Op::Alloc && node.result()->buffer.space == Space::Private;
  const bool is_computed = is_pure(node.op) || node.op == Op::Load || (node.op == Op::Alloc && !is_private);
  Mask mask = is_computed ? 0 : (Mask{1} << indices_.size()) - 1;
  for (const Value* operand : node.operands()) mask |= of(operand);
  for (const Value* result : node.results()) raise(result, mask);
}

Variance::Escapes Variance::visit(const Region& region, Mask control) {
  Escapes escapes;
  Mask left = 0;  // What decides whether some have left the region by now.
  for (const Node* node = region.first(); node != nullptr; node = node->next()) {
    control_[node] = control | left;
    if (node->op == Op::Break) pass(node->operands(), node->target->results(), 0);
    if (node->op == Op::Break || node->op == Op::Return) escapes[node->target] |= left;
    if (node->regions().empty()) {
      visit_operation(*node);
      continue;
    }
    const Mask before = left;
    // Settling each loop where it stands keeps a long row of loops from costing a round each.
    const bool changed_earlier = changed_;
    bool changed_here = false;
    Escapes inner;
    do {
      changed_ = false;
      inner = visit_structure(*node, control | left);
      changed_here |= changed_;
    } while (changed_ && is_loop(node->op));
    changed_ = changed_earlier || changed_here;
    for (const auto& [target, mask] : inner) {
      escapes[target] |= mask | before;
      left |= mask;
    }
  }
  return escapes;
}

Variance::Escapes Variance::visit_structure(const Node& node, Mask control) {
  const std::span<Value* const> operands = node.operands();
  std::span<Value* const> carried = node.region().arguments();
  Mask choice = node.op == Op::If ? of(operands[0]) : loop_exits_[&node];
  if (node.op == Op::Loop) pass(operands, carried, 0);
  if (node.op == Op::For) {
    const Mask bounds = of(operands[0]) | of(operands[2]);
    choice |= bounds | of(operands[1]);
    raise(carried[0], bounds);
    const Mask is_listed = bit(carried[0]) != 0 ? (Mask{1} << indices_.size()) - 1 : 0;
    carried = carried.subspan(1);
    pass(operands.subspan(ForLoop::kFirstInitial), carried, is_listed);
  }

  Escapes escapes;
  Mask exits = 0;
  for (const Region* region : node.regions()) {
    for (const auto& [target, mask] : visit(*region, control | choice)) {
      escapes[target] |= mask | choice;
      exits |= mask;
    }
    if (region->last()->op != Op::Yield || node.op == Op::Grid) continue;
    pass(region->last()->operands(), is_loop(node.op) ? carried : node.results(), is_loop(node.op) ? 0 : choice);
  }
  if (node.op == Op::For) pass(carried, node.results(), choice);
  if (is_loop(node.op) && (exits & ~loop_exits_[&node]) != 0) {
    loop_exits_[&node] |= exits;
    changed_ = true;
  }
  if (const auto own = escapes.find(&node); own != escapes.end()) {
    for (const Value* result : node.results()) raise(result, own->second);
    escapes.erase(own);
  }
  return escapes;
}

}  // namespace landspout::ir
