#include "ir/passes/cpu/shared_updates.h"

#include <algorithm>

#include "ir/walk.h"

namespace landspout::ir {
namespace {

Value* count_along(Builder& builder, Grid grid, size_t axis) {
  return builder.convert(builder.max(grid.group_count(axis), builder.i32(0)), Type::I64);
}

}  // namespace

std::vector<Node*> grids_with_atomics(const Function& function, const DeviceTraits& device) {
  const auto needs_own_group = [](const Node* node) { return node->op == Op::Return || node->op == Op::Fence; };
  return collect_if(function.body(), [&](const Node* node) {
    return !device.has_work_groups && node->op == Op::Grid && contains(*node, Op::Atomic) &&
           !any_within(*node, needs_own_group);
  });
}

std::vector<Node*> blind_updates(Grid grid, const Value* buffer) {
  if (buffer->type != Type::Buffer || size_of(buffer->buffer.element) < 4) return {};
  std::vector<Node*> accesses = collect_if(*grid.node, [&](const Node* node) {
    return std::ranges::any_of(node->operands(), [&](const Value* operand) {
      return operand->type == Type::Buffer && may_alias(operand, buffer);
    });
  });
  const auto is_blind = [&](const Node* access) {
    const Op combiner = access->attributes.combiner;
    return access->op == Op::Atomic && access->operand(0) == buffer && access->result()->uses.empty() &&
           combiner == accesses.front()->attributes.combiner && is_combiner(combiner);
  };
  if (!std::ranges::all_of(accesses, is_blind)) accesses.clear();
  return accesses;
}

Value* count_groups(Builder& builder, Grid grid) {
  Value* total = builder.i64(1);
  for (size_t axis = 0; axis < 3; ++axis) total = builder.mul(total, count_along(builder, grid, axis));
  return total;
}

void run_as_group(Builder& builder, Grid grid, Value* number) {
  const Values counts = {count_along(builder, grid, 0), count_along(builder, grid, 1), count_along(builder, grid, 2)};
  for (size_t axis = 0; axis < 3; ++axis) {
    const bool is_last =
        std::all_of(counts.begin() + axis + 1, counts.end(), [](Value* count) { return count->is_constant(1); });
    Value* above = is_last ? builder.i64(0) : builder.op(Op::UDiv, {number, counts[axis]});
    grid.group_id(axis)->replace_with(
        builder.convert(builder.sub(number, builder.mul(above, counts[axis])), Type::I32));
    grid.local_id(axis)->replace_with(builder.i32(0));
    number = above;
  }
  move_body(builder, grid.body());
}

}  // namespace landspout::ir
