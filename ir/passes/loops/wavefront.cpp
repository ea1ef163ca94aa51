#include "ir/passes/loops/wavefront.h"

#include <algorithm>

#include "ir/analysis/loop_nest.h"
#include "ir/passes/loops/register_tile.h"
#include "ir/transform/interchange.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kMostLean = 2;
/// With fewer rows or columns, a diagonal has less work than its launch. With more, leaning could overflow.
constexpr Interval kSides{256, 1 << 28};
/// A work-item takes about as long for a tile of this side as its launch does.
constexpr int kGpuTile = 4;
constexpr Interval kCpuTiles{64, 256};
constexpr int kTilesPerThread = 4;

bool is_plain(ForLoop loop) {
  return loop.kind() == LoopKind::Sequential && loop.carried_count() == 0 &&
         loop.step() == loop.node->function().constant(Type::I32, 1);
}

std::optional<int> find_lean(ForLoop rows, ForLoop columns, Speculation& speculation) {
  LoopNest nest(rows, speculation);
  if (nest.effects().opaque || nest.effects().synchronizes || escapes(*rows.node)) return std::nullopt;
  for (int lean = 0; lean <= kMostLean; ++lean) {
    if (nest.are_independent({.first = rows, .second = rows, .falling = columns.index(), .lean = lean})) return lean;
  }
  return std::nullopt;
}

void tile(ForLoop rows, ForLoop columns, int lean, PassContext& context) {
  const DeviceTraits& device = context.device;
  const std::optional<RegisterTile> unrolled =
      device.has_work_groups && lean == 0 ? RegisterTile::of(rows, columns, context.speculation) : std::nullopt;
  Builder builder(rows.node);
  Value* zero = builder.i32(0);
  Value* height = builder.sub(rows.high(), rows.low());
  Value* width = builder.sub(columns.high(), columns.low());
  Value* share =
      builder.op(Op::UDiv, {builder.min(height, width), builder.i32(kTilesPerThread * device.compute_units)});
  Value* side = device.has_work_groups
                    ? builder.i32(unrolled ? unrolled->side() : kGpuTile)
                    : builder.min(builder.max(share, builder.i32(kCpuTiles.low)), builder.i32(kCpuTiles.high));
  Value* down = builder.divide_rounding_up(height, side);
  Value* across = builder.divide_rounding_up(builder.add(width, builder.mul(builder.add(height, -1), lean)), side);

  const auto run_row = [&](Value* row, Value* left) {
    rows.index()->replace_with(builder.add(row, rows.low()));
    Value* first = builder.sub(left, builder.mul(row, lean));
    while (rows.body().first() != columns.node) builder.insert(rows.body().first());
    Value* start = builder.max(first, zero);
    // The second limit only shows later passes how short the loop is.
    Value* length = builder.min(builder.sub(builder.min(builder.add(first, side), width), start), side);
    builder.for_each(zero, length, [&](Value* column) {
      columns.index()->replace_with(builder.add(builder.add(start, column), columns.low()));
      move_body(builder, columns.body());
    });
  };
  builder.for_each(zero, builder.add(builder.add(down, across), -1), [&](Value* diagonal) {
    Value* next = builder.add(diagonal, 1);
    const ForLoop tiles =
        builder.for_each(builder.max(builder.sub(next, across), zero), builder.min(next, down), [&](Value* band) {
          Value* top = builder.mul(band, side);
          Value* left = builder.mul(builder.sub(diagonal, band), side);
          if (unrolled) return unrolled->emit(builder, builder.add(top, rows.low()), builder.add(left, columns.low()));
          builder.for_each(top, builder.min(builder.add(top, side), height), [&](Value* row) { run_row(row, left); });
        });
    tiles.node->attributes.loop = LoopKind::Parallel;
  });
  rows.node->erase();
}

}  // namespace

bool run_as_wavefront(ForLoop rows, PassContext& context) {
  Speculation& speculation = context.speculation;
  const ForLoop columns{is_plain(rows) ? ending_loop(rows) : nullptr};
  if (columns.node == nullptr || !is_plain(columns) || rows.node->defines_inside(columns.low()) ||
      rows.node->defines_inside(columns.high()) ||
      (!context.device.has_work_groups && context.device.compute_units == 1))
    return false;
  Builder builder(rows.node);
  for (const ForLoop loop : {rows, columns}) {
    if (!speculation.is_within(builder.trip_count(loop.low(), loop.high(), loop.step()), kSides, rows.node))
      return false;
  }
  const std::optional<int> lean = find_lean(rows, columns, speculation);
  if (!lean) return false;
  context.applied(rows.node, "the cells depend on their neighbours, so tiles along each diagonal run in parallel");
  tile(rows, columns, *lean, context);
  speculation.forget();
  return true;
}

}  // namespace landspout::ir
