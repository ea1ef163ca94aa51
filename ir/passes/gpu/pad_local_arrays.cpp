#include "ir/passes/gpu/pad_local_arrays.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/analysis/affine.h"
#include "ir/passes/gpu/tiling.h"

namespace landspout::ir {
namespace {

constexpr int64_t kGapBytes = 16;
/// Rows of any multiple of this start in at most two of the banks.
constexpr int64_t kCrowdedRowBytes = 64;

/// Whether the value grows by one from a work-item to its neighbour.
bool follows_item(const Value* value, Grid grid) {
  Node* loop = value->region != nullptr && value->index == 0 ? value->region->owner() : nullptr;
  if (loop == nullptr || loop->op != Op::For) return value == grid.local_id(0);
  return Polynomial::of(ForLoop{loop}.low()).stride(grid.local_id(0)) == Polynomial(1);
}

/// How far apart the elements of neighbouring work-items lie, if that is the same for the whole kernel; or else zero.
Polynomial distance_of(const Node& access, Grid grid) {
  const Polynomial index = Polynomial::of(access.operand(1));
  const Polynomial moving = index - index.without([&](const Value* factor) { return follows_item(factor, grid); });
  if (moving.terms().size() != 1) return {};
  const Values& factors = moving.terms().begin()->first;
  const Value* item = *std::ranges::find_if(factors, [&](const Value* factor) { return follows_item(factor, grid); });
  const Polynomial distance = moving.stride(item).value_or(Polynomial());
  return distance.has_factor([&](const Value* factor) { return grid.node->defines_inside(factor); }) ? Polynomial()
                                                                                                     : distance;
}

/// Without a division if the index shows it, so that neighbouring elements are still seen to be neighbours.
Value* row_of(Node* access, const Polynomial& row, int64_t width, int64_t rows, Speculation& speculation) {
  Builder builder(access);
  const auto [quotient, remainder] = Polynomial::of(access->operand(1)).divide(row);
  Value* number = quotient.build(builder, Type::I32);
  if (speculation.is_within(number, {0, rows}, access) &&
      speculation.is_within(remainder.build(builder, Type::I32), {0, width - 1}, access))
    return number;
  return builder.op(Op::UDiv, {access->operand(1), builder.constant(Type::I32, width)});
}

bool pad(Node* alloc, Grid grid, const Polynomial& row, PassContext& context) {
  Builder builder(grid.node);
  Value* distance = row.build(builder, Type::I32);
  const Interval sample = context.speculation.peek(distance, nullptr);
  const int64_t width = sample.low;
  const int64_t length = alloc->operand(0)->bits;
  const int64_t bytes = size_of(alloc->result()->buffer.element);
  if (!sample.is_point() || width <= 0 || width >= length || width * bytes % kCrowdedRowBytes != 0) return false;
  const int64_t rows = length / width;
  if (rows * kGapBytes > free_local_bytes(grid, context.device) ||
      !(distance->is_constant() || context.options.may_bake) || !context.speculation.pin(distance))
    return false;
  for (const Use& use : std::vector(alloc->result()->uses)) {
    Value* number = row_of(use.node, row, width, rows, context.speculation);
    builder.move_before(use.node);
    use.node->set_operand(1, builder.add(use.node->operand(1), builder.mul(number, kGapBytes / bytes)));
  }
  alloc->set_operand(0, builder.constant(Type::I32, length + rows * kGapBytes / bytes));
  context.applied(alloc, fmt::format("a gap after every {} elements spreads the work-items over the banks", width));
  context.speculation.forget();
  return true;
}

bool is_single_access(const Use& use) {
  return use.operand == 0 && is_access(use.node->op) && use.node->results().size() <= 1 &&
         (use.node->op != Op::Store || use.node->operands().size() == 3);
}

}  // namespace

bool pad_local_arrays(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (Node* grid : collect(function.body(), Op::Grid)) {
    for (Node* alloc : collect(*grid, Op::Alloc)) {
      const std::vector<Use> uses = alloc->result()->uses;
      if (alloc->result()->buffer.space != Space::Local || !alloc->operand(0)->is_constant() ||
          !std::ranges::all_of(uses, is_single_access))
        continue;
      changed |= std::ranges::any_of(uses, [&](const Use& use) {
        const Polynomial distance = distance_of(*use.node, {grid});
        return !distance.is_zero() && pad(alloc, {grid}, distance, context);
      });
    }
  }
  return changed;
}

}  // namespace landspout::ir
