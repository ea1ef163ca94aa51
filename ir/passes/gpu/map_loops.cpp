#include "ir/passes/gpu/map_loops.h"

#include <algorithm>
#include <bit>

#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/tiling.h"

namespace landspout::ir {
namespace {

constexpr int kFewestItems = 8;
constexpr int kManyAccesses = 16;

/// Whether iterations end their loops at different times. A warp, and a group, lasts as long as its slowest work-item,
/// so those had better be small and square.
bool diverges(const Nest& nest) {
  return !collect_if(nest.body(), [](const Node* node) {
            return node->op == Op::Loop || (node->op == Op::For && escapes(*node));
          }).empty();
}

/// Whether each iteration goes through many elements that are far from its neighbours'.
bool scatters_much(const Nest& nest) {
  const Variance variance(*nest.root(), nest.indices());
  int accesses = 0;
  walk(nest.body(), [&](const Node* node) {
    if (stream_stride(*node, nest.index(0), variance) > kMostStreamStride)
      accesses += enclosing(node, Op::For) != nest.root() ? kManyAccesses : 1;
  });
  return accesses >= kManyAccesses;
}

/// Smaller groups spread a short loop over more compute units.
int group_size_for(const Nest& nest, PassContext& context) {
  const int preferred = preferred_group_size(context.device);
  Value* total = total_count(nest, context.speculation);
  const bool is_short = context.speculation.is_at_most(total, items_to_fill(context.device), nest.root());
  if (is_short && nest.depth() == 1 && scatters_much(nest)) {
    // A compute unit takes a cycle for each scattered element, however few lanes of a warp are idle.
    const int64_t units = std::bit_floor<uint64_t>(context.device.compute_units);
    const int64_t count = magnitude(total, kFewestItems * units, 2 * kWarp * units, nest.root(), context.speculation);
    return std::min<int>(preferred, count / units);
  }
  return std::min(preferred, is_short ? 2 * kWarp : diverges(nest) ? 4 * kWarp : preferred);
}

std::optional<Tiling> one_item_each(const Nest& nest, PassContext& context) {
  const int size = group_size_for(nest, context);
  Tiling tiling = untiled(dimensions_by_stride(nest, Variance(*nest.root(), nest.indices())));
  tiling[0].items = size;
  if (nest.depth() > 1) {
    const auto is_long = [&](size_t axis, int least) {
      return context.speculation.is_at_least(nest.count(tiling[axis].dimension), least, nest.root());
    };
    tiling[0].items = std::min(size, diverges(nest) ? kWarp / 4 : kWarp);
    tiling[1].items = size / tiling[0].items;
    if (!is_long(0, 4 * tiling[0].items) || !is_long(1, 4 * tiling[1].items)) return std::nullopt;
  }
  return fits(nest, tiling, context) ? std::optional(tiling) : std::nullopt;
}

void map_directly(const Nest& nest, const Tiling& tiling, PassContext& context) {
  context.applied(nest.root(), "runs in " + describe(tiling));
  replace_by_grid(nest, tiling, [&](Builder& builder, const Tile& tile) {
    builder.if_then(tile.is_wholly_inside(), [&] {
      for (size_t a = 0; a < tiling.size(); ++a) nest.index(tiling[a].dimension)->replace_with(tile.index(a, 0));
      move_body(builder, nest.body());
    });
  });
}

void map_in_strides(ForLoop loop, PassContext& context) {
  const int size = preferred_group_size(context.device);
  const int64_t most = std::min<int64_t>(8 * items_to_fill(context.device) / size, context.device.max_group_count[0]);
  const Type type = loop.index()->type;
  context.applied(loop.node, "runs in a fixed number of work-items, each with every n-th iteration");
  Builder builder(loop.node);
  Value* groups =
      builder.min(builder.divide_rounding_up(loop.high(), builder.constant(type, size)), builder.constant(type, most));
  builder.grid({builder.convert(groups, Type::I32)}, {builder.i32(size)},
               [&](const Values& group, const Values& local) {
                 loop.node->set_operand(0, builder.convert(builder.add(builder.mul(group[0], size), local[0]), type));
                 loop.node->set_operand(2, builder.mul(groups, size));
                 loop.node->attributes = {};
                 builder.insert(loop.node);
               });
}

}  // namespace

bool map_loops(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](Nest nest) {
    if (nest.reduces()) return false;
    std::optional<Tiling> tiling = one_item_each(nest, context);
    if (!tiling && nest.depth() > 1) {
      nest = collapse(nest, context.speculation);
      tiling = one_item_each(nest, context);
    }
    if (tiling) {
      map_directly(nest, *tiling, context);
    } else {
      map_in_strides(nest.loops[0], context);
    }
    return true;
  });
}

}  // namespace landspout::ir
