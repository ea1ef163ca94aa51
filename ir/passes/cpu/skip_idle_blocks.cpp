#include "ir/passes/cpu/skip_idle_blocks.h"

#include <algorithm>
#include <unordered_set>

#include "ir/passes/cpu/lanes.h"
#include "ir/transform/idle_blocks.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kFewestBlocks = 2;
constexpr int kMostCopiedNodes = 160;

bool has_free_lanes(Node* node) {
  while (node != nullptr && node->op != Op::Grid && !is_lanes_loop(node)) node = node->owner();
  return node != nullptr && node->op == Op::Grid && Grid{node}.items_per_group() == 1;
}

/// Whether some way through the branches, choices and extremes of an iteration leaves the carried value as it is.
bool can_keep(ForLoop loop, size_t position) {
  std::unordered_set<const Value*> kept = {loop.carried(position)};
  Values pending = {loop.carried(position)};
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const auto& [user, operand] : value->uses) {
      if (user == loop.body().last() && operand == static_cast<int>(position)) return true;
      Value* next = nullptr;
      if (user->op == Op::Min || user->op == Op::Max || (user->op == Op::Select && operand > 0)) next = user->result();
      if (user->op == Op::Yield && user->owner() != loop.node) next = user->owner()->result(operand);
      if (user->op == Op::Break && loop.node->contains(user->target)) next = user->target->result(operand);
      if (next != nullptr && kept.insert(next).second) pending.push_back(next);
    }
  }
  return false;
}

bool can_idle(ForLoop loop) {
  const auto is_write = [](const Node* node) { return class_of(node->op) == OpClass::Write; };
  const auto is_effect = [](const Node* node) {
    return class_of(node->op) == OpClass::Effect || node->attributes.ordered;
  };
  if (loop.body().last()->op != Op::Yield || std::ranges::any_of(loop.body().nodes(), is_write) ||
      any_within(loop.body(), is_effect))
    return false;
  for (size_t i = 0; i < loop.carried_count(); ++i) {
    if (!can_keep(loop, i)) return false;
  }
  return true;
}

bool is_candidate(ForLoop loop) {
  return loop.kind() == LoopKind::Sequential && loop.index()->type == Type::I32 && loop.step()->is_constant(1) &&
         !has_loop(loop.body()) && size_of(*loop.node) <= kMostCopiedNodes && has_free_lanes(loop.node) &&
         can_idle(loop);
}

}  // namespace

bool skip_idle_blocks(Function& function, PassContext& context) {
  if (context.device.has_work_groups) return false;
  const int64_t least = int64_t{kFewestBlocks} * idle_block_length(lane_count(context.device));
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    const ForLoop loop{node};
    if (!is_candidate(loop)) continue;
    changed = true;
    if (context.speculation.is_at_most(Builder(node).trip_count(loop.low(), loop.high(), loop.step()), least, node))
      continue;
    context.applied(node, "blocks of iterations that change nothing are skipped in vectors");
    node->attributes.role = Role::OftenIdle;
  }
  return changed;
}

}  // namespace landspout::ir
