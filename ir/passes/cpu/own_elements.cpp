#include "ir/passes/cpu/own_elements.h"

#include <algorithm>

#include "ir/analysis/cost.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/passes/cpu/shared_updates.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// In cycles. A lock keeps the next access from starting, and other cores take its cache line away.
constexpr double kLockedUpdate = 64;
constexpr double kPlainUpdate = 4;
constexpr double kSkippedUpdate = 1;
constexpr double kMispredictedBranch = 20;
constexpr int kScalarsPerCycle = 4;
constexpr double kFrequencyUnderATest = 0.125;
/// An owner gets whole blocks of 2^10 elements, so that a row and its cache lines seldom have two.
constexpr int kBlockBits = 10;

/// The atomics that no thread's own table can take.
std::vector<Node*> locked_updates(Grid grid, Speculation& speculation) {
  const auto is_near = [&](Node* update) {
    return speculation.is_at_most(update->operand(1), kLargestTable - 1, update);
  };
  std::vector<Node*> updates = collect(*grid.node, Op::Atomic);
  std::erase_if(updates, [](const Node* update) { return update->operand(0)->buffer.space != Space::Global; });
  for (const Value* capture : captures_of(*grid.node)) {
    const std::vector<Node*> blind = blind_updates(grid, capture);
    if (!blind.empty() && std::ranges::all_of(blind, is_near))
      std::erase_if(updates, [&](const Node* update) { return update->operand(0) == capture; });
  }
  return updates;
}

/// How often the update is taken to run in a step of its loop. A test around a whole loop skips the other work too, so
/// it does not count. Nothing if the update is in no vectorized loop, or in a loop that may wait for another thread.
std::optional<double> frequency_of(const Node* update) {
  const Node* loop = enclosing(update, Op::For);
  if (loop == nullptr) return std::nullopt;
  double frequency = 1;
  for (const Node* owner = update->owner(); !is_lanes_loop(owner); owner = owner->owner()) {
    if (owner->op == Op::Grid || owner->op == Op::Loop) return std::nullopt;
    if (owner != loop && loop->contains(owner)) frequency = kFrequencyUnderATest;
  }
  return frequency;
}

/// What a Grid does in one step of its loops.
struct Work {
  double updates = 0;
  double vector_cycles = 0;
  double unlocked_cycles = 0;
  /// Vectorized loops with inner ones. Their lanes would gather, so without locks they are better off as scalar code.
  std::vector<Node*> nests;

  double with_locks(int threads) const { return (vector_cycles + updates * kLockedUpdate) / threads; }
  double with_owners(int owners) const {
    if (owners == 1) return unlocked_cycles + updates * kPlainUpdate;
    const double own = kPlainUpdate + (nests.empty() ? 0 : kMispredictedBranch);
    return unlocked_cycles + updates * (kSkippedUpdate + own / owners);
  }
};

/// Nothing if the updates may be a small part of it.
std::optional<Work> work_of(Grid grid, const std::vector<Node*>& updates, const DeviceTraits& device) {
  Work work;
  for (const Node* update : updates) {
    const std::optional<double> frequency = frequency_of(update);
    if (!frequency) return std::nullopt;
    work.updates += *frequency;
  }
  for (Node* loop : collect_if(*grid.node, [](const Node* node) { return is_loop(node->op); })) {
    if (std::ranges::none_of(updates, [&](const Node* update) { return loop->contains(update); })) return std::nullopt;
    if (!is_lanes_loop(loop)) continue;
    const bool is_nest = has_loop(loop->region());
    if (is_nest) work.nests.push_back(loop);
    const double cost = cost_of(*loop);
    work.vector_cycles += cost / lane_count(device);
    work.unlocked_cycles += cost / (is_nest ? kScalarsPerCycle : lane_count(device));
  }
  return work;
}

/// The Grid's other writes to shared memory, if nothing in it can tell who makes them.
std::optional<std::vector<Node*>> writes_to_deal_out(Grid grid, const std::vector<Node*>& updates) {
  const Effects effects = effects_of(*grid.node);
  if (effects.opaque || effects.synchronizes) return std::nullopt;
  const std::vector<Node*> writes = collect_if(*grid.node, [&](const Node* node) {
    return class_of(node->op) == OpClass::Write && std::ranges::count(updates, node) == 0 &&
           (!is_access(node->op) || !grid.node->defines_inside(node->operand(0)) ||
            node->operand(0)->buffer.space == Space::Global);
  });
  const auto is_unseen = [&](const Node* write) {
    return write->op == Op::Store ? !effects.may_read(write->operand(0))
                                  : write->op == Op::Atomic && !blind_updates(grid, write->operand(0)).empty();
  };
  return std::ranges::all_of(writes, is_unseen) && std::ranges::all_of(updates, is_unseen) ? std::optional(writes)
                                                                                           : std::nullopt;
}

/// Hashed, since blocks at even distances would crowd a few sets of the owner's cache.
Value* owner_of(Builder& builder, Value* index, int owners) {
  constexpr int32_t kGoldenRatio = -1640531527;
  const auto high_half = [&](Value* value) { return builder.op(Op::UShr, {value, builder.i32(16)}); };
  Value* hash = builder.mul(builder.op(Op::UShr, {index, builder.i32(kBlockBits)}), kGoldenRatio);
  return high_half(builder.mul(high_half(hash), owners));
}

void run_only_if(Value* condition, Node* write) {
  Builder builder(write->next());
  builder.if_then(condition, [&] { builder.insert(write); });
}

void repeat_for_owners(Grid grid, int owners, const std::vector<Node*>& updates, const std::vector<Node*>& others) {
  Builder builder(grid.node);
  Value* groups = count_groups(builder, grid);
  builder.grid({builder.i32(owners)}, {}, [&](const Values& owner, const Values&) {
    Value* has_turn = nullptr;
    builder.for_each(builder.i64(0), groups, [&](Value* group) {
      has_turn = builder.eq(builder.convert(builder.op(Op::URem, {group, builder.i64(owners)}), Type::I32), owner[0]);
      run_as_group(builder, grid, group);
    });
    for (Node* write : others) run_only_if(has_turn, write);
    for (Node* update : updates) {
      update->attributes.role = Role::Unshared;
      Builder beside(update);
      if (owners > 1) run_only_if(beside.eq(owner_of(beside, update->operand(1), owners), owner[0]), update);
    }
  });
  grid.node->erase();
}

bool own_elements_in(Grid grid, PassContext& context) {
  const std::vector<Node*> updates = locked_updates(grid, context.speculation);
  const std::optional<Work> work = updates.empty() ? std::nullopt : work_of(grid, updates, context.device);
  if (!work) return false;
  const std::optional<std::vector<Node*>> others = writes_to_deal_out(grid, updates);
  const int threads = context.device.compute_units;
  const int owners = others && work->with_owners(threads) < work->with_owners(1) ? threads : 1;
  if (work->with_owners(owners) >= work->with_locks(threads)) return false;
  for (Node* nest : work->nests) nest->attributes = {};
  context.applied(updates.front(), owners > 1 ? "each thread makes the updates of its own part of the array"
                                              : "one thread makes all updates, which costs less than locking");
  repeat_for_owners(grid, owners, updates, others.value_or(std::vector<Node*>()));
  context.speculation.forget();
  return true;
}

}  // namespace

bool own_elements(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* grid : grids_with_atomics(function, context.device)) changed |= own_elements_in({grid}, context);
  return changed;
}

}  // namespace landspout::ir
