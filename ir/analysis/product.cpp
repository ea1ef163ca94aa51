#include "ir/analysis/product.h"

#include <algorithm>

#include "ir/edit.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr size_t kDeepestNest = 16;

void add_condition(std::vector<Condition>& conditions, Value* test, bool truth) {
  if (const Node* parts = test->defined_by(truth ? Op::And : Op::Or)) {
    for (Value* part : parts->operands()) add_condition(conditions, part, truth);
  } else {
    conditions.push_back({test, truth});
  }
}

/// What a branch or a choice gives if its condition is true, and if it is false.
std::optional<std::array<Value*, 2>> arms_of(const Node& node) {
  if (node.op == Op::Select) return {{node.operand(1), node.operand(2)}};
  if (node.op != Op::If || node.results().size() != 1 || exits_of(node).size() != 2) return std::nullopt;
  return {{node.region(0).last()->operand(0), node.region(1).last()->operand(0)}};
}

bool is_within_length(const Node& load, Speculation& speculation) {
  Value* length = load.operand(0)->node == nullptr ? length_of(load.operand(0)) : nullptr;
  return length != nullptr && speculation.compares(Op::ULt, load.operand(1), length, nullptr);
}

Values indices_of(const std::vector<ForLoop>& loops, ForLoop fold) {
  Values indices;
  for (const ForLoop loop : loops) indices.push_back(loop.index());
  indices.push_back(fold.index());
  return indices;
}

void find_folds(const Region& region, std::vector<ForLoop>& folds) {
  for (Node* node : region.nodes()) {
    if (node->op == Op::For && !node->results().empty() && !escapes(*node)) folds.push_back({node});
    if (node->op != Op::If) continue;
    for (const Region* branch : node->regions()) find_folds(*branch, folds);
  }
}

}  // namespace

Sources::Mask Sources::of(const Value* value) const {
  if (const auto index = std::ranges::find(indices_, value); index != indices_.end())
    return Mask{1} << (index - indices_.begin());
  if (!root_->defines_inside(value)) return 0;
  if (value->node == nullptr) return kOther;
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  Mask mask = 0;
  for (const Value* input : inputs_of(*value->node)) mask |= of(input);
  return known_[value] = mask;
}

std::vector<Condition> conditions_of(const Node& node, const Node& outer) {
  const Node* owner = node.owner();
  if (owner == &outer) return {};
  std::vector<Condition> conditions = conditions_of(*owner, outer);
  if (owner->op == Op::If) add_condition(conditions, owner->operand(0), node.parent() == &owner->region(0));
  return conditions;
}

std::vector<Node*> nodes_before(const Node& node, const Node& outer) {
  std::vector<Node*> nodes = node.owner() == &outer ? std::vector<Node*>() : nodes_before(*node.owner(), outer);
  for (Node* earlier = node.parent()->first(); earlier != &node; earlier = earlier->next()) nodes.push_back(earlier);
  return nodes;
}

std::optional<FoldStep> step_of(ForLoop fold) {
  if (fold.carried_count() != 1 || fold.body().last()->op != Op::Yield) return std::nullopt;
  Value* total = fold.carried(0);
  FoldStep step;
  Value* next = fold.body().last()->operand(0);
  for (size_t uses = 1; next->node != nullptr && fold.node->defines_inside(next) && next->uses.size() == 1; ++uses) {
    step.node = next->node;
    const auto arms = arms_of(*step.node);
    if (!arms || std::ranges::count(*arms, total) != 1) {
      const bool is_last_use = total->uses.size() == uses && std::ranges::count(step.node->operands(), total) == 1;
      return is_last_use ? std::optional(step) : std::nullopt;
    }
    const bool truth = (*arms)[1] == total;
    add_condition(step.conditions, step.node->operand(0), truth);
    next = (*arms)[truth ? 0 : 1];
  }
  return std::nullopt;
}

bool may_run_anywhere(const Node& node, Speculation& speculation) {
  return effects_of(node).is_harmless() && !escapes(node) && !any_within(node, [&](const Node* inner) {
           return inner->op == Op::Loop || inner->op == Op::Alloc || inner->op == Op::Unreachable ||
                  (inner->op == Op::Load && !is_within_length(*inner, speculation));
         });
}

bool may_leave_branches(const Node& node, const Node& outer, Speculation& speculation) {
  for (const Node* branch = node.owner(); branch != &outer; branch = branch->owner()) {
    if (exits_of(*branch).size() != 2 || escapes(*branch)) return false;
  }
  return std::ranges::all_of(nodes_before(*node.next(), outer), [&](const Node* each) {
    return each->owner() == &outer || may_run_anywhere(*each, speculation);
  });
}

Product::Product(const std::vector<ForLoop>& loops, ForLoop loop, size_t columns, size_t rows)
    : fold(loop),
      dimensions{{{columns}, {rows}}},
      depth_(loops.size()),
      sources_(*loops.front().node, indices_of(loops, loop)) {
  if (depth_ > kDeepestNest || size_of(*loops.front().node) > kLargestProductNest) return;
  for (Node* load : collect(*fold.node, Op::Load)) {
    if (!changes_with_step(load->result()) && (sources_.of(load->result()) & Sources::kOther) == 0) continue;
    const bool by_column = changes_with(load->result(), columns);
    if (by_column != changes_with(load->result(), rows)) loads[by_column ? 0 : 1].push_back(load);
  }
  if (depth_ == 2) return;
  // A range or a branch that depends on a side spares whole tiles only if their indices are consecutive.
  const bool may_join = sides_of_range() == 0 && conditions_of(*fold.node, *loops.back().node).empty();
  for (size_t d = depth_; d-- > 0;) {
    if (d == columns || d == rows) continue;
    const auto is_used_by = [&](size_t side) {
      return std::ranges::any_of(loads[side], [&](const Node* load) { return changes_with(load->result(), d); });
    };
    const bool joins =
        may_join && is_used_by(0) != is_used_by(1) && !changes_with(fold.low(), d) && !changes_with(fold.high(), d);
    (joins ? dimensions[is_used_by(0) ? 0 : 1] : batch).push_back(d);
  }
}

Product::Sides Product::sides_of(const Value* value) const {
  if ((sources_.of(value) & Sources::kOther) != 0) return kBoth;
  Sides sides = 0;
  for (size_t side = 0; side < 2; ++side) {
    if (std::ranges::any_of(dimensions[side], [&](size_t d) { return changes_with(value, d); })) sides |= 1U << side;
  }
  return sides;
}

bool Product::changes_with_step(const Value* value) const { return changes_with(value, depth_); }

std::optional<Product::Term> Product::term() const {
  const std::optional<FoldStep> step = step_of(fold);
  if (!step || (step->node->op != Op::Add && step->node->op != Op::Sub) || !effects_of(*fold.node).is_harmless())
    return std::nullopt;
  const size_t total = step->node->op == Op::Add && step->node->operand(1) == fold.carried(0) ? 1 : 0;
  Node* product = step->node->operand(1 - total)->defined_by(Op::Mul);
  if (product == nullptr || step->node->operand(total) != fold.carried(0)) return std::nullopt;
  std::array factors = {product->operand(0), product->operand(1)};
  if (sides_of(factors[0]) != 1) std::swap(factors[0], factors[1]);
  const auto needs_both = [&](const Condition& condition) { return sides_of(condition.test) == kBoth; };
  if (sides_of(factors[0]) != 1 || sides_of(factors[1]) != 2 || std::ranges::any_of(step->conditions, needs_both))
    return std::nullopt;
  return Term{*step, product, factors};
}

bool Product::Term::multiplies_halves() const {
  return std::ranges::all_of(factors, [](const Value* factor) { return factor->defined_by(Op::HalfToFloat); });
}

bool is_product(ForLoop rows, ForLoop columns, ForLoop fold) {
  return Product({rows, columns}, fold, 1, 0).is_two_sided();
}

std::vector<Product> products_in(const std::vector<ForLoop>& loops, const std::vector<size_t>& order) {
  std::vector<ForLoop> folds;
  find_folds(loops.back().body(), folds);
  std::vector<Product> products;
  for (const ForLoop fold : folds) {
    for (size_t rows = 1; rows < order.size(); ++rows) {
      Product product(loops, fold, order[0], order[rows]);
      if (!product.loads[0].empty()) products.push_back(std::move(product));
    }
  }
  return products;
}

}  // namespace landspout::ir
