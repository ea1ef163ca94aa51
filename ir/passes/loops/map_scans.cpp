#include "ir/passes/loops/map_scans.h"

#include <algorithm>

#include "ir/analysis/loop_nest.h"
#include "ir/passes/cpu/scan_in_chunks.h"
#include "ir/passes/gpu/scan_in_warps.h"
#include "ir/passes/lower/lower_guards.h"
#include "ir/transform/interchange.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// Below these numbers of operations, the loop is done in order before its parts would be.
constexpr int kLeastGpuWork = 256;
constexpr int kLeastCpuWork = 256 * 1024;

/// The loop that `outer` does nothing but run, over the same range each time, if it may run in parts too.
std::optional<ForLoop> continuation_of(ForLoop outer, const Node& root, Speculation& speculation) {
  const ForLoop inner{ending_loop(outer)};
  if (inner.node == nullptr) return std::nullopt;
  const bool is_fixed =
      !root.defines_inside(inner.low()) && !root.defines_inside(inner.high()) && !root.defines_inside(inner.step());
  return is_fixed && (inner.node->attributes.role == Role::Accumulating || has_disjoint_iterations(inner, speculation))
             ? std::optional(inner)
             : std::nullopt;
}

/// Replaces the loops by one that counts their iterations from 0.
ForLoop flatten(const std::vector<ForLoop>& loops, const Values& counts, Value* total) {
  Builder builder(loops.front().node);
  const auto body = [&](Value* number, const Values& carried) {
    Value* rest = number;
    for (size_t level = loops.size(); level-- > 0;) {
      const ForLoop loop = loops[level];
      Value* above = level == 0 ? builder.i32(0) : builder.op(Op::UDiv, {rest, counts[level]});
      Value* steps = builder.convert(builder.sub(rest, builder.mul(above, counts[level])), loop.index()->type);
      loop.index()->replace_with(builder.add(builder.mul(steps, loop.step()), loop.low()));
      rest = above;
    }
    for (size_t level = 0; level + 1 < loops.size(); ++level) {
      while (loops[level].body().first() != loops[level + 1].node) builder.insert(loops[level].body().first());
    }
    for (size_t i = 0; i < carried.size(); ++i) loops.back().carried(i)->replace_with(carried[i]);
    return move_body(builder, loops.back().body());
  };
  const ForLoop flat = builder.for_loop(builder.i32(0), total, builder.i32(1), loops.front().initials(), body);
  loops.front().node->replace_with(flat.node->results());
  for (Node* guard : collect(*flat.node, Op::Guard)) set_rank(*guard, flat.index());
  return flat;
}

void map_scan(ForLoop root, PassContext& context) {
  Speculation& speculation = context.speculation;
  const DeviceTraits& device = context.device;
  const bool has_room = device.has_work_groups ? std::min(device.max_group_size, device.max_group_extent[0]) >= kWarp
                                               : device.compute_units > 1;
  if (!has_room || !can_scan(root, find_accumulations(root, context.options.fast_math))) return;
  Builder builder(root.node);
  std::vector<ForLoop> loops;
  Values counts;
  Value* total = builder.i64(1);
  for (std::optional<ForLoop> loop = root; loop; loop = continuation_of(*loop, *root.node, speculation)) {
    Value* count = builder.trip_count(loop->low(), loop->high(), loop->step());
    if (!loops.empty() && !speculation.is_within(builder.mul(total, count), {0, INT32_MAX}, root.node)) break;
    loops.push_back(*loop);
    counts.push_back(builder.convert(count, Type::I32));
    total = builder.mul(total, count);
  }
  const int work = device.has_work_groups ? kLeastGpuWork : kLeastCpuWork;
  const int64_t least = has_loop(loops.back().body()) ? 2 : work / size_of(*loops.back().node);
  if (speculation.is_at_most(total, least, root.node))
    return context.declined(root.node, "this loop runs in order: it is too short to gain from running in parts");
  if (!speculation.is_at_most(total, INT32_MAX, root.node))
    return context.declined(root.node, "this loop runs in order: it may have more than 2^31 - 1 iterations");
  const ForLoop flat = flatten(loops, counts, builder.convert(total, Type::I32));
  speculation.forget();
  Scan scan(flat, find_accumulations(flat, /*fast_math=*/true));
  (device.has_work_groups ? scan_in_warps : scan_in_chunks)(scan, context);
  speculation.forget();
}

}  // namespace

bool map_scans(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node :
       collect_if(function.body(), [](const Node* any) { return any->attributes.role == Role::Accumulating; })) {
    if (node->parent() == nullptr || runs_on_device(node)) continue;
    map_scan({node}, context);
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
