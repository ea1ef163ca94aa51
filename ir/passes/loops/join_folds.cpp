#include <fmt/format.h>

#include <algorithm>

#include "ir/edit.h"
#include "ir/passes/loops/product_site.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// With fewer filters or pixels, a convolution is better off as a stencil.
constexpr int kNarrowestSide = 16;

struct FoldNest {
  std::vector<ForLoop> loops;         ///< Outermost first.
  std::vector<Condition> conditions;  ///< Of the innermost step.
  Node* step = nullptr;
};

FoldNest fold_nest_at(const ProductSite& site, Speculation& speculation) {
  FoldNest nest{.step = site.fold.node};
  while (is_plain_loop(nest.step) && site.is_fixed(ForLoop{nest.step})) {
    const std::optional<FoldStep> step = step_of({nest.step});
    if (!step || !has_trips({nest.step}, 1, nullptr, speculation)) break;
    nest.loops.push_back({nest.step});
    nest.conditions.insert(nest.conditions.end(), step->conditions.begin(), step->conditions.end());
    nest.step = step->node;
  }
  return nest;
}

bool will_be_tiled(const ProductSite& site, const FoldNest& nest, Speculation& speculation) {
  const Product product = site.product();
  if (!product.is_two_sided()) return false;
  const auto needs_both = [&](const Value* value) {
    return product.changes_with(value, site.row) && product.changes_with(value, site.rows.size());
  };
  const bool sums = nest.step->op == Op::Add || nest.step->op == Op::Sub;
  const auto is_factor_pair = [](const Value* value) { return value->defined_by(Op::Mul) != nullptr; };
  if (!nest.conditions.empty() && !(sums && std::ranges::any_of(nest.step->operands(), is_factor_pair))) return false;
  if (std::ranges::any_of(nest.conditions, needs_both, &Condition::test) ||
      any_within(*site.fold.node, [&](const Node* node) { return node->op == Op::Load && needs_both(node->result()); }))
    return false;
  Builder builder(site.root());
  const auto is_wide = [&](const std::vector<size_t>& dimensions) {
    std::vector<ForLoop> loops;
    for (const size_t dimension : dimensions) loops.push_back(site.loops()[dimension]);
    return speculation.is_at_least(count_iterations(builder, loops), kNarrowestSide, nullptr);
  };
  return std::ranges::all_of(product.dimensions, is_wide) &&
         speculation.is_within(count_iterations(builder, nest.loops), {kNarrowestSide + 1, Nest::kMaxNarrowCount},
                               nullptr);
}

/// A CPU gains only if the window lies along its vectors, and so goes into the panel.
bool will_be_blocked(const ProductSite& site, const FoldNest& nest) {
  const Product product = site.product();
  const auto tests_rows = [&](const Condition& condition) { return product.changes_with(condition.test, site.row); };
  return product.dimensions[1].size() == 1 && product.dimensions[0].size() > 1 &&
         std::ranges::none_of(nest.conditions, tests_rows);
}

void join(ForLoop outer, ForLoop inner, Builder& host) {
  Value* inner_count = host.sub(inner.high(), inner.low());
  Value* low = outer.low();
  outer.node->set_operand(1, host.mul(host.sub(outer.high(), low), inner_count));
  outer.node->set_operand(0, host.i32(0));
  const std::vector<Use> uses = outer.index()->uses;
  Builder builder(outer.body().first());
  Value* outer_index = builder.add(builder.op(Op::UDiv, {outer.index(), inner_count}), low);
  for (const auto [user, operand] : uses) user->set_operand(operand, outer_index);
  inner.index()->replace_with(builder.add(builder.op(Op::URem, {outer.index(), inner_count}), inner.low()));
  inner.carried(0)->replace_with(inner.initial(0));
  inline_region(inner.body());
}

}  // namespace

bool join_folds(ProductSite site, PassContext& context) {
  const FoldNest nest = fold_nest_at(site, context.speculation);
  if (nest.loops.size() < 2 || is_loop(nest.step->op) || !site.is_fixed(site.columns)) return false;
  while (site.row < site.rows.size() && !will_be_tiled(site, nest, context.speculation)) ++site.row;
  if (site.row == site.rows.size()) return false;
  if (!context.device.has_work_groups && !will_be_blocked(site, nest)) return false;
  Builder host(site.root());
  for (size_t outer = nest.loops.size() - 1; outer-- > 0;) join(nest.loops[outer], nest.loops[outer + 1], host);
  // Where the loops walked an array in order, the quotients and remainders add up to the new index again.
  for (Node* load : collect(*site.fold.node, Op::Load)) {
    Builder builder(load);
    load->set_operand(1, Polynomial::of(load->operand(1)).build(builder, Type::I32));
  }
  context.applied(site.fold.node, fmt::format("the {} loops of this product's sum become one", nest.loops.size()));
  return true;
}

}  // namespace landspout::ir
