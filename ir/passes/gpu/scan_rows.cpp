#include "ir/passes/gpu/scan_rows.h"

#include <algorithm>

#include "ir/analysis/cost.h"
#include "ir/analysis/loop_nest.h"
#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/warp_scan.h"

namespace landspout::ir {
namespace {

constexpr int kShortestRow = 2 * kWarp;
constexpr int kRecurrenceCost = 8;

bool walks_row(ForLoop loop) {
  const Variance variance(*loop.node, {loop.index()});
  return any_within(*loop.node, [&](const Node* node) { return stream_stride(*node, loop.index(), variance) == 1; });
}

/// Every lane repeats what comes before the loop, and the first lane alone runs what comes after it.
std::optional<ForLoop> find_row(const Nest& nest, PassContext& context) {
  const Effects all = effects_of(*nest.root());
  Node* node = nest.body().first();
  while (is_repeatable(*node, all)) node = node->next();
  const ForLoop loop{node};
  if (node->op != Op::For || nest.reduces() || all.may_throw || has_loop(loop.body()) ||
      loop.index()->type != Type::I32 || !loop.step()->is_constant(1) || loop.body().last()->op != Op::Yield ||
      !walks_row(loop))
    return std::nullopt;
  const Effects own = effects_of(*node);
  for (const Node* later = node->next(); later != nullptr; later = later->next()) {
    if (!commutes(effects_of(*later), own) || has_loop(*later)) return std::nullopt;
  }
  const Accumulations accumulations = find_accumulations(loop, context.options.fast_math);
  // Lanes that share a recurrence do several times its work, which pays only while rows alone leave the device idle.
  if (accumulations.has_recurrence() &&
      has_iterations(nest, items_to_fill(context.device) / kRecurrenceCost, context.speculation))
    return std::nullopt;
  const bool is_scan = !accumulations.combiners() && can_scan(loop, accumulations) &&
                       has_trips(loop, kShortestRow, node, context.speculation) &&
                       context.speculation.is_exact(Op::Sub, loop.high(), loop.low(), node) &&
                       has_disjoint_iterations(loop, context.speculation);
  return is_scan ? std::optional(loop) : std::nullopt;
}

void scan_row(Builder& builder, ForLoop loop, Value* lane, PassContext& context) {
  Value* length = builder.sub(loop.high(), loop.low());
  Axis tile = scan_tile(cost_of(*loop.node), context.device);
  while (tile.copies > 1 && !context.speculation.is_at_least(length, tile.extent(), nullptr)) tile.copies /= 2;
  tile.run = std::min(tile.run, tile.copies);
  renumber(loop, length, loop.step());
  Scan scan(loop, find_accumulations(loop, /*fast_math=*/true));
  WarpScan warp(builder, scan, context.device, lane);
  scan.finish(warp.run(warp.iterations(scan.replays()), tile, builder.i32(0), length, loop.initials()));
}

void give_warps(const Nest& flat, Node* row, int warps, PassContext& context) {
  Builder builder(flat.root());
  const auto run = [&](Value* number, Value* lane) {
    flat.index(0)->replace_with(number);
    while (flat.body().first() != row) builder.insert(flat.body().first());
    scan_row(builder, {row}, lane, context);
    builder.if_then(builder.eq(lane, builder.i32(0)), [&] { move_body(builder, flat.body()); });
  };
  Value* groups = builder.divide_rounding_up(flat.count(0), builder.i32(warps));
  builder.grid({groups}, {builder.i32(warps * kWarp)}, [&](const Values& group, const Values& local) {
    if (warps == 1) return run(group[0], local[0]);
    Value* number = builder.add(builder.mul(group[0], warps), builder.op(Op::UDiv, {local[0], builder.i32(kWarp)}));
    builder.if_then(builder.lt(number, flat.count(0)),
                    [&] { run(number, builder.both(local[0], builder.i32(kWarp - 1))); });
  });
  flat.root()->erase();
}

}  // namespace

bool scan_rows(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    const std::optional<ForLoop> row =
        preferred_group_size(context.device) >= kWarp ? find_row(nest, context) : std::nullopt;
    const int64_t most = std::min<int64_t>(context.device.max_group_count[0], Nest::kMaxNarrowCount);
    if (!row || !nest.is_narrow() ||
        !context.speculation.is_at_most(total_count(nest, context.speculation), most, nest.root()))
      return false;
    context.applied(row->node, "a warp runs each row, and passes the carried values along its lanes");
    give_warps(collapse(nest, context.speculation), row->node, warps_in_scan_group(context.device), context);
    context.speculation.forget();
    return true;
  });
}

}  // namespace landspout::ir
