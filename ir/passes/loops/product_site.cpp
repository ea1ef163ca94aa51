#include "ir/passes/loops/product_site.h"

#include <algorithm>

#include "ir/analysis/loop_nest.h"
#include "ir/walk.h"

namespace landspout::ir {

std::vector<ForLoop> ProductSite::loops() const {
  std::vector<ForLoop> all = rows;
  all.push_back(columns);
  return all;
}

std::vector<Scratch::Range> ProductSite::row_ranges() const {
  std::vector<Scratch::Range> ranges;
  for (const ForLoop loop : rows) ranges.emplace_back(loop.low(), loop.high());
  return ranges;
}

std::optional<std::vector<Node*>> ProductSite::computation(const Values& values, const Node& end) const {
  const std::vector<Node*> nodes = slice(nodes_before(end, *root()), values, [](const Node*) { return false; });
  const Effects effects = effects_of(*root());
  const Sources sources(*root(), Nest{loops()}.indices());
  const auto is_movable = [&](const Node* node) {
    const Effects own = effects_of(*node);
    return node->op != Op::Alloc && own.is_harmless() && commutes(own, effects);
  };
  const auto needs_only_indices = [&](const Value* value) { return (sources.of(value) & Sources::kOther) == 0; };
  const bool can_move = std::ranges::all_of(values, needs_only_indices) && std::ranges::all_of(nodes, is_movable);
  return can_move ? std::optional(nodes) : std::nullopt;
}

bool is_plain_loop(const Node* node) {
  return node->op == Op::For && node->operand(2) == node->function().constant(Type::I32, 1) && !escapes(*node);
}

std::optional<ProductSite> site_of(Node* root, Node* fold, Speculation& speculation) {
  Node* around = fold->owner();
  while (around->op == Op::If) around = around->owner();
  if (!is_plain_loop(around) || !is_plain_loop(fold) || !effects_of(*fold).is_harmless()) return std::nullopt;
  ProductSite site{.columns = {around}, .fold = {fold}};
  while (around != root) {
    around = around->owner();
    if (!is_plain_loop(around)) return std::nullopt;
    if (!is_parallel_for(around) && (!around->results().empty() || !has_disjoint_iterations({around}, speculation)))
      return std::nullopt;
    site.rows.insert(site.rows.begin(), {around});
  }
  const auto is_fixed = [&](ForLoop loop) { return site.is_fixed(loop); };
  return std::ranges::all_of(site.rows, is_fixed) ? std::optional(site) : std::nullopt;
}

Value* count_iterations(Builder& builder, const std::vector<ForLoop>& loops) {
  Value* count = builder.i64(1);
  for (const ForLoop loop : loops)
    count = builder.min(builder.mul(count, builder.trip_count(loop.low(), loop.high(), loop.step())),
                        builder.i64(INT32_MAX));
  return count;
}

void for_all(Builder& builder, const std::vector<Scratch::Range>& ranges,
             const std::function<void(const Values&)>& body, const Values& outer) {
  if (outer.size() == ranges.size()) return body(outer);
  const auto [low, high] = ranges[outer.size()];
  const ForLoop loop = builder.for_each(low, high, [&](Value* index) {
    Values chosen = outer;
    chosen.push_back(index);
    for_all(builder, ranges, body, chosen);
  });
  loop.node->attributes.loop = LoopKind::Parallel;
}

}  // namespace landspout::ir
