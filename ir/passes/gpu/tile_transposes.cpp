#include "ir/passes/gpu/tile_transposes.h"

#include <algorithm>

#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/tiling.h"

namespace landspout::ir {
namespace {

constexpr int kRows = 8;  // A group is a warp wide and this high.
constexpr int kLargeTile = 64;
constexpr int kMostNodes = 64;

/// The loads that step through memory with y but not with x, and that any work-item could make for any iteration.
std::vector<Node*> crosswise_loads(const Nest& nest, const Tiling& tiling, const Variance& variance) {
  const Effects effects = effects_of(*nest.root());
  const std::vector<Node*> nodes = nest.body().nodes();
  std::vector<Node*> loads;
  for (Node* node : nodes) {
    if (effects_of(*node).may_throw) break;
    if (node->op != Op::Load || !is_repeatable(*node, effects)) continue;
    if (stream_stride(*node, nest.index(tiling[0].dimension), variance) <= kMostStreamStride) continue;
    if (stream_stride(*node, nest.index(tiling[1].dimension), variance) != 1) continue;
    const std::vector<Node*> address = slice(nodes, node->operands(), [](const Node*) { return false; });
    if (std::ranges::all_of(address, [](const Node* part) { return is_pure(part->op); })) loads.push_back(node);
  }
  return loads;
}

void emit(Builder& builder, const Nest& nest, const Tiling& tiling, const Tile& tile, const std::vector<Node*>& loads) {
  const int side = tiling[0].extent();
  const auto place = [&](size_t copy, size_t axis) {
    return builder.add(tile.local_id(axis), tiling[axis].offset(tile.step(copy, axis)));
  };
  const auto cell = [&](size_t copy, size_t major) {
    return builder.add(builder.mul(place(copy, major), side + 1), place(copy, 1 - major));
  };
  Jam turned(builder, tile.copies());
  tile.bind(turned);
  for (size_t copy = 0; copy < tile.copies(); ++copy) {
    for (size_t a = 0; a < 2; ++a)
      turned.map(copy, nest.index(tiling[a].dimension), tile.clamp(a, builder.add(tile.origin(a), place(copy, 1 - a))));
  }
  for (Node* node : slice(nest.body().nodes(), {}, [&](const Node* n) { return std::ranges::count(loads, n) != 0; }))
    turned.emit(*node);
  Values buffers;
  for (const Node* load : loads) {
    buffers.push_back(builder.alloc(cell_of(load->result()->type), Space::Local, builder.i32(side * (side + 1))));
    for (size_t copy = 0; copy < tile.copies(); ++copy)
      builder.store(buffers.back(), cell(copy, 1), turned.lookup(copy, load->result()));
  }
  builder.node(Op::Barrier);
  Jam jam(builder, tile.copies());
  tile.bind(jam);
  for (size_t i = 0; i < loads.size(); ++i) {
    for (size_t copy = 0; copy < tile.copies(); ++copy)
      jam.map(copy, loads[i]->result(), builder.load(buffers[i], cell(copy, 0)));
  }
  builder.if_else(
      tile.is_wholly_inside(), [&] { return Jam(jam).emit_body(nest.body()); },
      [&] { return tile.restrict(jam), jam.emit_body(nest.body()); });
}

bool tile_transpose(const Nest& nest, Tiling tiling, const std::vector<Node*>& loads, PassContext& context) {
  int bytes = 0;
  for (const Node* load : loads) bytes += size_of(cell_of(load->result()->type));
  const auto suits = [&](int side) {
    const auto is_long = [&](size_t a) {
      return context.speculation.is_at_least(nest.count(tiling[a].dimension), side, nest.root());
    };
    return side * (side + 1) * bytes <= local_memory_budget(context.device) * 3 / 4 && is_long(0) && is_long(1);
  };
  const bool is_large = size_of(*nest.root()) <= kMostNodes && suits(kLargeTile) &&
                        has_iterations(nest, 16 * items_to_fill(context.device), context.speculation);
  const int side = is_large ? kLargeTile : kWarp;
  tiling[0].items = kWarp;
  tiling[1].items = kRows;
  for (size_t a = 0; a < 2; ++a) tiling[a].copies = side / tiling[a].items;
  if (!suits(side) || !fits(nest, tiling, context)) {
    context.declined(loads[0], "the nest is too narrow for a tile, or the tile too large for the device");
    return false;
  }
  context.applied(loads[0], "is turned in local memory, in " + describe(tiling));
  replace_by_grid(nest, tiling, [&](Builder& builder, const Tile& tile) { emit(builder, nest, tiling, tile, loads); });
  return true;
}

}  // namespace

bool tile_transposes(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    if (nest.reduces() || nest.depth() < 2 || size_of(*nest.root()) > 8 * kMostNodes) return false;
    const Variance variance(*nest.root(), nest.indices());
    Tiling tiling = untiled(dimensions_by_stride(nest, variance));
    for (size_t other = 1; other < tiling.size(); ++other) {
      std::swap(tiling[1], tiling[other]);
      const std::vector<Node*> loads = crosswise_loads(nest, tiling, variance);
      if (!loads.empty()) return tile_transpose(nest, tiling, loads, context);
    }
    return false;
  });
}

}  // namespace landspout::ir
