#include "ir/transform/nest.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "ir/transform/rewrite.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

void find_parallel_loops(const Region& region, std::vector<Node*>& found) {
  for (Node* node = region.first(); node != nullptr; node = node->next()) {
    if (is_parallel_for(node) && !escapes(*node)) {
      found.push_back(node);
    } else if (node->op != Op::Grid) {
      for (const Region* inner : node->regions()) find_parallel_loops(*inner, found);
    }
  }
}

Nest nest_at(Node* root) {
  Nest nest{{{root}}};
  while (true) {
    const ForLoop inner{nest.body().first()};
    if (!ends_loop(inner, nest.loops.back(), *root) || inner.node->attributes.role != Role::Formed) return nest;
    nest.loops.push_back(inner);
  }
}

/// Roughly, the memory transactions that neighbours in `index` cause with one access.
int64_t scatter_cost(const Node& access, const Value* index, const Nest& nest, const Variance& variance) {
  const std::optional<Polynomial> stride = variance.stride(access.operand(1), index);
  const std::optional<int64_t> step = stride ? stride->as_constant() : std::nullopt;
  int64_t cost = step ? std::min<int64_t>(std::abs(*step), 8) : 8;
  if (access.op != Op::Load) cost *= 2;
  for (const Node* owner = access.owner(); owner != nest.loops.back().node; owner = owner->owner()) {
    if (is_loop(owner->op)) return cost * 16;
  }
  return cost;
}

}  // namespace

Values Nest::indices() const {
  Values all;
  for (const ForLoop& loop : loops) all.push_back(loop.index());
  return all;
}

bool Nest::is_narrow() const {
  return std::ranges::all_of(loops, [](const ForLoop& loop) { return loop.index()->type == Type::I32; });
}

std::vector<Node*> host_parallel_loops(const Function& function) {
  std::vector<Node*> found;
  find_parallel_loops(function.body(), found);
  return found;
}

std::vector<Nest> host_nests(const Function& function) {
  std::vector<Nest> nests;
  for (Node* root : host_parallel_loops(function)) {
    if (root->attributes.role == Role::Formed) nests.push_back(nest_at(root));
  }
  return nests;
}

bool ends_loop(ForLoop inner, ForLoop outer, const Node& root) {
  if (inner.node == nullptr || !is_parallel_for(inner.node) || escapes(*inner.node)) return false;
  const Node* end = inner.node->next();
  if (end->op != Op::Yield || end->operands() != inner.node->results()) return false;
  if (inner.node->attributes.combiners != outer.node->attributes.combiners) return false;
  for (size_t i = 0; i < inner.carried_count(); ++i) {
    if (inner.initial(i) != outer.carried(i) || outer.carried(i)->uses.size() != 1) return false;
  }
  return !root.defines_inside(inner.low()) && !root.defines_inside(inner.high()) && !root.defines_inside(inner.step());
}

bool has_trips(ForLoop loop, int64_t least, const Node* at, Speculation& speculation) {
  Builder builder(loop.node);
  return speculation.is_at_least(builder.trip_count(loop.low(), loop.high(), loop.step()), least, at);
}

bool reaches_trips(ForLoop loop, int64_t least, Speculation& speculation) {
  Value* trips = Builder(loop.node).trip_count(loop.low(), loop.high(), loop.step());
  return speculation.peek(trips, loop.node).high < Nest::kMaxNarrowCount &&
         !speculation.is_at_most(trips, least - 1, loop.node);
}

Value* narrow_count(Builder& builder, Value* count, const Node* at, Speculation& speculation) {
  return speculation.is_within(count, {0, Nest::kMaxNarrowCount}, at) ? builder.convert(count, Type::I32) : count;
}

Value* total_count(const Nest& nest, Speculation& speculation) {
  if (nest.depth() == 1) return nest.count(0);
  Builder builder(nest.root());
  Value* total = builder.i64(1);
  for (const ForLoop& loop : nest.loops) total = builder.mul(total, builder.convert(loop.high(), Type::I64));
  return narrow_count(builder, total, nest.root(), speculation);
}

std::vector<size_t> dimensions_by_stride(const Nest& nest, const Variance& variance) {
  std::vector<int64_t> costs(nest.depth());
  walk(nest.body(), [&](const Node* node) {
    if (!is_access(node->op) || node->operand(0)->buffer.space != Space::Global) return;
    for (size_t d = 0; d < costs.size(); ++d) costs[d] += scatter_cost(*node, nest.index(d), nest, variance);
  });
  std::vector<size_t> order(nest.depth());
  std::iota(order.rbegin(), order.rend(), 0);
  // Only the fastest dimension decides how memory is read, and the others keep the order of the source.
  const auto best = std::ranges::min_element(order, {}, [&](size_t d) { return costs[d]; });
  std::rotate(order.begin(), best, best + 1);
  return order;
}

Nest collapse(const Nest& nest, const std::vector<size_t>& order, Speculation& speculation) {
  if (nest.depth() == 1) return nest;
  Value* total = total_count(nest, speculation);
  const Type type = total->type;
  Builder builder(nest.root());
  const auto body = [&](Value* rest, const Values& carried) {
    for (const size_t dimension : order) {
      Value* count = builder.convert(nest.count(dimension), type);
      Value* above = dimension == order.back() ? builder.constant(type, 0) : builder.op(Op::UDiv, {rest, count});
      Value* index = builder.sub(rest, builder.mul(above, count));
      nest.index(dimension)->replace_with(builder.convert(index, nest.index(dimension)->type));
      rest = above;
    }
    for (size_t i = 0; i < carried.size(); ++i) nest.loops.back().carried(i)->replace_with(carried[i]);
    return move_body(builder, nest.body());
  };
  const ForLoop flat =
      builder.for_loop(builder.constant(type, 0), total, builder.constant(type, 1), nest.loops[0].initials(), body);
  flat.node->attributes = nest.root()->attributes;
  nest.root()->replace_with(flat.node->results());
  speculation.forget();
  return {{flat}};
}

Nest collapse(const Nest& nest, Speculation& speculation) {
  return collapse(nest, dimensions_by_stride(nest, Variance(*nest.root(), nest.indices())), speculation);
}

int64_t magnitude(Value* value, int64_t least, int64_t most, const Node* at, Speculation& speculation) {
  const auto highest = static_cast<uint64_t>(std::clamp(speculation.peek(value, at).high, least, most));
  const int64_t bucket = std::min(static_cast<int64_t>(std::bit_ceil(highest)), most);
  if (bucket < most) speculation.is_at_most(value, bucket, at);
  if (bucket > least) speculation.is_at_most(value, bucket / 2, at);
  return bucket;
}

}  // namespace landspout::ir
