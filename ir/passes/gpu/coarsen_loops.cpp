#include "ir/passes/gpu/coarsen_loops.h"

#include <algorithm>
#include <map>

#include "ir/analysis/cost.h"
#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/borders.h"
#include "ir/passes/gpu/each_nest.h"

namespace landspout::ir {
namespace {

constexpr int kMostNodesOfAStream = 256;
constexpr int kMostMaskedNodes = 400;
constexpr int kStreamCopies = 4;
constexpr int kCostOfALargeWindow = 128;
constexpr int kLoopCopies = 2;
constexpr int kChannelCopies = 8;
constexpr int kGroupWidth = 32;
constexpr int kGroupItems = 128;

class Planner {
 public:
  Planner(const Nest& nest, PassContext& context)
      : nest_(nest),
        context_(context),
        variance_(*nest.root(), nest.indices()),
        tiling_(untiled(dimensions_by_stride(nest, variance_))) {}

  std::optional<Tiling> plan() {
    if (nest_.depth() > 3 || !runs_in_step() ||
        !has_iterations(nest_, 2 * items_to_fill(context_.device), context_.speculation))
      return std::nullopt;
    if (nest_.depth() == 3 && tests_in_loop(0) && plan_along_channels()) return tiling_;
    Axis& x = tiling_[0];
    const Run run = gathers_in_loop() ? Run{} : aligned_run(nest_.body(), index(0), variance_, context_);
    if (has_inner_loop()) {
      x.copies = shares_loads_in_loop(0) ? (nest_.depth() > 1 || slides() ? kStreamCopies : kLoopCopies) : 1;
    } else if (is_stream() || overlaps(0)) {
      x.copies = std::max(kStreamCopies, run.length);
    }
    if (nest_.depth() > 1 && (has_inner_loop() ? shares_loads_in_loop(1) : overlaps(1))) {
      const bool is_large_window = cost_of(*nest_.root()) >= kCostOfALargeWindow;
      tiling_[1].copies = has_inner_loop() || is_large_window ? kBlockSide : kBlockSide / 2;
      if (run.length == 1 && !has_inner_loop()) {
        // Without wide loads, windows overlap only from row to row.
        x.copies = is_large_window ? 1 : std::max(x.copies / 2, 1);
        tiling_[1].copies *= 2;
      }
    }
    shrink();
    if (copies() == 1) return std::nullopt;
    x.run = std::min(run.length, x.copies);
    x.shift = run.shift % x.run;
    if (nest_.depth() > 1) tiling_[1].run = tiling_[1].copies;
    return choose_group() && fits(nest_, tiling_, context_) ? std::optional(tiling_) : std::nullopt;
  }

  /// Whether the copies of a work-item may differ in their tests for borders.
  bool meets_borders() const { return meets_borders_; }

 private:
  Value* index(size_t axis) const { return nest_.index(tiling_[axis].dimension); }
  int copies() const { return tiling_[0].copies * (nest_.depth() > 1 ? tiling_[1].copies : 1); }
  bool is_in_inner_loop(const Node* node) const { return enclosing(node, Op::For) != nest_.loops.back().node; }
  bool has_inner_loop() const { return contains(nest_.body(), Op::For); }

  /// Copies of a loop whose length differs would only run one after the other.
  bool runs_in_step() const {
    return collect_if(nest_.body(),
                      [&](const Node* node) {
                        if (node->op == Op::For)
                          return escapes(*node) || variance_.of_control(node->region().last()) != 0;
                        return node->op == Op::Loop || node->op == Op::Alloc || node->op == Op::Print;
                      })
        .empty();
  }

  bool tests_in_loop(size_t axis) const {
    return any_within(nest_.body(), [&](const Node* node) {
      return node->op == Op::If && is_in_inner_loop(node) && variance_.depends_on(node->operand(0), index(axis));
    });
  }

  /// The images of a padded convolution are too small to have an interior, but its channels all make the same tests.
  bool plan_along_channels() {
    const Tiling untouched = tiling_;
    for (size_t axis = 1; axis < 3; ++axis) {
      if (tests_in_loop(axis) || !shares_loads_in_loop(axis)) continue;
      std::swap(tiling_[1], tiling_[axis]);
      tiling_[1].copies = kChannelCopies;
      shrink();
      tiling_[1].run = tiling_[1].copies;
      meets_borders_ = copies() == 1 || !choose_group() || !fits(nest_, tiling_, context_);
      if (!meets_borders_) return true;
      tiling_ = untouched;
    }
    return false;
  }

  bool is_stream() const {
    const auto streams = [&](const Node* node) { return stream_stride(*node, index(0), variance_) != 0; };
    const auto scatters = [&](const Node* node) {
      return stream_stride(*node, index(0), variance_) > kMostStreamStride &&
             variance_.stride(node->operand(1), index(0));
    };
    return cost_of(*nest_.root()) <= kMostNodesOfAStream && !collect_if(nest_.body(), streams).empty() &&
           collect_if(nest_.body(), scatters).empty();
  }

  bool shares_loads_in_loop(size_t axis) const {
    return !collect_if(nest_.body(), [&](const Node* node) {
              return node->op == Op::Load && is_in_inner_loop(node) &&
                     !variance_.depends_on(node->result(), index(axis));
            }).empty();
  }

  /// Such loads never become wide, so neighbouring work-items had better make neighbouring ones.
  bool gathers_in_loop() const {
    return !collect_if(nest_.body(), [&](const Node* node) {
              return node->op == Op::Load && is_in_inner_loop(node) && !variance_.stride(node->operand(1), index(0));
            }).empty();
  }

  /// Whether an inner loop reads neighbouring elements for neighbouring iterations, as a filter does.
  bool slides() const {
    return !collect_if(nest_.body(), [&](const Node* node) {
              return is_in_inner_loop(node) && stream_stride(*node, index(0), variance_) == 1;
            }).empty();
  }

  /// Whether a buffer is read at several places that move with the axis, as a stencil does.
  bool overlaps(size_t axis) const {
    std::map<const Value*, int> places;
    const Effects effects = effects_of(*nest_.root());
    if (effects.may_throw) return false;  // No load is shared across a check.
    for (const Node* load : collect(nest_.body(), Op::Load)) {
      const std::optional<Polynomial> along_x = variance_.stride(load->operand(1), index(0));
      if (along_x && along_x != Polynomial(1)) continue;
      if (variance_.depends_on(load->result(), index(axis)) && !effects.may_write(load->operand(0)) &&
          ++places[load->operand(0)] >= 3)
        return true;
    }
    return false;
  }

  void shrink() {
    while (copies() > 1) {
      const bool fills_device = has_iterations(nest_, copies() * items_to_fill(context_.device), context_.speculation);
      if (fills_device && copies() * cost_of(*nest_.root()) <= kMostJammedNodes) return;
      tiling_[nest_.depth() > 1 && tiling_[1].copies > 1 ? 1 : 0].copies /= 2;
    }
  }

  bool choose_group() {
    const int size = std::min(kGroupItems, preferred_group_size(context_.device));
    tiling_[0].items = nest_.depth() > 1 ? std::min(size, kGroupWidth) : size;
    if (nest_.depth() == 1) return true;
    const auto is_long = [&](const Axis& axis) {
      Value* count = nest_.count(axis.dimension);
      return context_.speculation.is_at_least(count, 4 * axis.extent(), nest_.root()) ||
             context_.speculation.is_multiple(count, axis.extent());
    };
    while (tiling_[0].items > kWarp / 4 && !is_long(tiling_[0])) tiling_[0].items /= 2;
    tiling_[1].items = size / tiling_[0].items;
    while (tiling_[1].items * tiling_[0].items > kWarp && !is_long(tiling_[1])) tiling_[1].items /= 2;
    return is_long(tiling_[0]) && is_long(tiling_[1]);
  }

  const Nest& nest_;
  PassContext& context_;
  Variance variance_;
  Tiling tiling_;
  bool meets_borders_ = true;
};

/// A block at the border runs its iterations one by one, which keeps the kernel short.
void emit_in_turn(Builder& builder, const Nest& nest, const Tiling& tiling, const Tile& tile) {
  const ForLoop loop =
      builder.for_each(builder.i32(0), builder.i32(static_cast<int32_t>(tile.copies())), [&](Value* rest) {
        Jam jam(builder, 1);
        Value* inside = builder.boolean(true);
        for (size_t a = 0; a < tiling.size(); ++a) {
          const Axis& axis = tiling[a];
          Value* copy = builder.op(Op::URem, {rest, builder.i32(axis.copies)});
          rest = builder.op(Op::UDiv, {rest, builder.i32(axis.copies)});
          Value* runs = builder.mul(builder.op(Op::UDiv, {copy, builder.i32(axis.run)}), axis.items * axis.run);
          Value* index =
              builder.add(tile.index(a, 0), builder.add(runs, builder.op(Op::URem, {copy, builder.i32(axis.run)})));
          jam.map_all(nest.index(axis.dimension), index);
          inside = builder.both(inside, builder.op(Op::ULt, {index, nest.count(axis.dimension)}));
        }
        builder.if_then(inside, [&] { jam.emit_body(nest.body()); });
      });
  loop.node->attributes.unroll = 1;
}

void coarsen(const Nest& nest, const Tiling& tiling, bool meets_borders, PassContext& context) {
  context.applied(nest.root(), "runs in " + describe(tiling));
  const Borders borders(nest, context.speculation);
  replace_by_grid(nest, tiling, [&](Builder& builder, const Tile& tile) {
    Jam interior(builder, tile.copies());
    tile.bind(interior);
    Jam border = interior;
    Value* is_interior = tile.is_wholly_inside();
    if (meets_borders) is_interior = builder.both(is_interior, borders.assume_interior(builder, interior));
    const auto emit_border = [&] {
      if (static_cast<int>(tile.copies()) * cost_of(*nest.root()) > kMostMaskedNodes)
        return emit_in_turn(builder, nest, tiling, tile), Values{};
      tile.restrict(border);
      return border.emit_body(nest.body());
    };
    builder.if_else(is_interior, [&] { return interior.emit_body(nest.body()); }, emit_border);
  });
}

}  // namespace

bool coarsen_loops(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    if (nest.reduces()) return false;
    Planner planner(nest, context);
    const std::optional<Tiling> tiling = planner.plan();
    if (tiling) coarsen(nest, *tiling, planner.meets_borders(), context);
    return tiling.has_value();
  });
}

}  // namespace landspout::ir
