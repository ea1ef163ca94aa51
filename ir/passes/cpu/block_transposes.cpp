#include "ir/passes/cpu/block_transposes.h"

#include "ir/clone.h"
#include "ir/passes/cpu/blocks.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr int kBlockSide = 128;
constexpr int kShortestSide = 16;

/// A dimension along which some access is contiguous, although it jumps along `columns`.
std::optional<size_t> crossing_dimension(const Nest& nest, const Variance& variance, size_t columns) {
  for (const Node* node : nest.body().nodes()) {
    if (node->op != Op::Load && node->op != Op::Store) continue;
    const std::optional<Polynomial> jump = variance.stride(node->operand(1), nest.index(columns));
    if (!jump || std::abs(jump->as_constant().value_or(kShortestSide)) < kShortestSide) continue;
    for (size_t dimension = 0; dimension < nest.depth(); ++dimension) {
      if (variance.stride(node->operand(1), nest.index(dimension)) == Polynomial(1)) return dimension;
    }
  }
  return std::nullopt;
}

bool block(const Nest& nest, PassContext& context) {
  if (contains(nest.body(), Op::For) || contains(nest.body(), Op::Loop)) return false;
  const Variance variance(*nest.root(), nest.indices());
  const size_t across = dimensions_by_stride(nest, variance).front();
  const std::optional<size_t> along = crossing_dimension(nest, variance, across);
  const auto is_long = [&](size_t d) {
    return context.speculation.is_at_least(nest.count(d), kShortestSide, nest.root());
  };
  if (!along || !is_long(across) || !is_long(*along)) return false;
  Value* side = nest.root()->function().constant(Type::I32, kBlockSide);
  cut_into_blocks(
      nest, {*along, side}, {across, side}, [&](Builder& builder, const Region& body, Span rows, Span columns) {
        make_lanes(builder.for_each(columns.first, builder.add(columns.first, columns.length), [&](Value* column) {
          builder.for_each(rows.first, builder.add(rows.first, rows.length), [&](Value* row) {
            Cloner cloner;
            cloner.map({rows.index, columns.index}, {row, column});
            cloner.clone_body(builder, body);
          });
        }));
      });
  context.applied(nest.root(), "runs in square blocks, which are transposed in registers");
  context.speculation.forget();
  return true;
}

}  // namespace

bool block_transposes(Function& function, PassContext& context) {
  bool changed = false;
  for (const Nest& nest : blockable_nests(function, context.device)) changed |= block(nest, context);
  return changed;
}

}  // namespace landspout::ir
