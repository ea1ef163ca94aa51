#include "ir/passes/gpu/delay_stores.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "ir/analysis/access.h"
#include "ir/analysis/affine.h"
#include "ir/passes/gpu/tiling.h"

namespace landspout::ir {
namespace {

/// Each holds registers.
constexpr size_t kMostWaitingStores = 32;
constexpr int kFewItemsDivisor = 4;

class Delayer {
 public:
  Delayer(const Node& grid, Speculation& speculation) : grid_(grid), speculation_(speculation) {}

  bool changed = false;

  void visit(const Region& region) {
    for (Node* node : region.nodes()) {
      if (is_pure(node->op)) continue;
      const bool is_plain = is_single_access(*node) && node->operand(0)->buffer.space == Space::Global;
      if (is_plain && node->op == Op::Load && pass(node)) continue;
      if (!is_plain || node->op == Op::Load || waiting_.size() == kMostWaitingStores) release_before(node);
      if (is_plain && node->op == Op::Store) waiting_.push_back({node, Polynomial::of(node->operand(1))});
      for (const Region* inner : node->regions()) visit(*inner);
    }
  }

 private:
  struct Waiting {
    Node* store;
    Polynomial index;
  };

  bool is_never_zero(const Polynomial& distance, Node* at) {
    if (distance.has_factor([&](const Value* factor) { return grid_.defines_inside(factor); })) return false;
    Builder builder(at);
    Value* value = distance.build(builder, Type::I32);
    return speculation_.compares(Op::Ne, value, builder.i32(0), nullptr);
  }

  /// Returns whether the load needs none of the waiting stores to have happened.
  bool pass(Node* load) {
    const Value* buffer = load->operand(0);
    const Polynomial index = Polynomial::of(load->operand(1));
    for (const auto& [store, place] : std::views::reverse(waiting_)) {
      if (!may_alias(store->operand(0), buffer)) continue;
      if (store->operand(0) != buffer || (place != index && !is_never_zero(place - index, load))) return false;
      is_worth_moving_ = changed = true;
      if (place != index) continue;
      load->replace_with({Builder(load).narrow(store->operand(2), buffer->buffer.element)});
      break;
    }
    return true;
  }

  void release_before(Node* node) {
    for (const Waiting& each : is_worth_moving_ ? std::span(waiting_) : std::span<Waiting>())
      each.store->move_before(node);
    waiting_.clear();
    is_worth_moving_ = false;
  }

  const Node& grid_;
  Speculation& speculation_;
  std::vector<Waiting> waiting_;
  bool is_worth_moving_ = false;
};

}  // namespace

bool is_bound_by_latency(Grid grid, PassContext& context) {
  Builder builder(grid.node);
  Value* items = builder.i64(grid.items_per_group());
  for (size_t axis = 0; axis < 3; ++axis)
    items = builder.mul(items, builder.convert(grid.group_count(axis), Type::I64));
  return context.speculation.is_at_most(items, items_to_fill(context.device) / kFewItemsDivisor, grid.node);
}

bool works_in_place(ForLoop loop) {
  const Effects effects = effects_of(*loop.node);
  return std::ranges::any_of(loop.body().nodes(), [&](const Node* node) {
    return node->op == Op::Store && node->operand(0)->buffer.space == Space::Global &&
           effects.may_read(node->operand(0));
  });
}

bool delay_stores(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* grid : context.device.has_work_groups ? collect(function.body(), Op::Grid) : std::vector<Node*>()) {
    const auto is_recurrence = [](Node* loop) { return works_in_place({loop}); };
    if (std::ranges::none_of(collect(*grid, Op::For), is_recurrence) || !is_bound_by_latency({grid}, context)) continue;
    Delayer delayer(*grid, context.speculation);
    delayer.visit(grid->region());
    if (delayer.changed) context.applied(grid, "loads several steps ahead of its stores");
    changed |= delayer.changed;
  }
  return changed;
}

}  // namespace landspout::ir
