#include "ir/passes/gpu/delay_stores.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>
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
  Delayer(Node& grid, Speculation& speculation) : grid_(grid), speculation_(speculation) {}

  bool changed = false;

  void visit(const Region& region) {
    for (Node* node : region.nodes()) {
      if (is_pure(node->op) && !waiting_.empty()) behind_.insert(node);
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

  bool is_never_zero(const Polynomial& distance) {
    if (distance.has_factor([&](const Value* factor) { return grid_.defines_inside(factor); })) return false;
    Builder builder(&grid_);
    Value* value = distance.build(builder, Type::I32);
    return speculation_.compares(Op::Ne, value, builder.i32(0), nullptr);
  }

  /// Returns whether the load needs none of the waiting stores to have happened.
  bool pass(Node* load) {
    const Value* buffer = load->operand(0);
    const Polynomial index = Polynomial::of(load->operand(1));
    for (const auto& [store, place] : std::views::reverse(waiting_)) {
      if (!may_alias(store->operand(0), buffer)) continue;
      if (store->operand(0) != buffer || (place != index && !is_never_zero(place - index))) return false;
      is_worth_moving_ = changed = true;
      if (place != index) continue;
      const Node* before = load->previous();
      Value* stored = Builder(load).narrow(store->operand(2), buffer->buffer.element);
      for (Node* added = load->previous(); added != before; added = added->previous()) behind_.insert(added);
      load->replace_with({stored});
      return true;
    }
    if (!waiting_.empty()) behind_.insert(load);
    if (is_worth_moving_) bring_forward(load);
    return true;
  }

  /// Moves the node, with what it needs, to where the first waiting store was: a driver moves no load past the branch
  /// within a division. Returns false if it needs what has to stay behind.
  bool bring_forward(Node* node) {
    if (!behind_.contains(node)) return true;
    const auto is_ready = [&](const Value* value) {
      return !behind_.contains(value->node) || (is_pure(value->node->op) && bring_forward(value->node));
    };
    if (!std::ranges::all_of(node->operands(), is_ready)) return false;
    node->move_before(waiting_.front().store);
    behind_.erase(node);
    return true;
  }

  void release_before(Node* node) {
    for (const Waiting& each : is_worth_moving_ ? std::span(waiting_) : std::span<Waiting>())
      each.store->move_before(node);
    waiting_.clear();
    behind_.clear();
    is_worth_moving_ = false;
  }

  Node& grid_;
  Speculation& speculation_;
  std::vector<Waiting> waiting_;
  std::unordered_set<const Node*> behind_;  // What follows the first waiting store.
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
