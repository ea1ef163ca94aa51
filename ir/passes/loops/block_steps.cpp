#include "ir/passes/loops/block_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "ir/analysis/loop_nest.h"
#include "ir/analysis/matrix_update.h"
#include "ir/passes/gpu/rates.h"
#include "ir/transform/formula.h"
#include "ir/transform/nest.h"
#include "ir/transform/repeater.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kBlock = 32;
/// The product has at least this many rows and columns, of which it stores those that exist, so that it is always
/// tiled.
constexpr int kLeastSide = 64;
constexpr int64_t kMostSide = 1 << 17;
/// Keeps the rows of a table out of each other's sets in a cache.
constexpr int kPadding = kLeastSide + 16;
constexpr int64_t kElementsInACoresCache = 1 << 18;

/// Before the block, and after it.
enum Side : uint8_t { Low, High };

/// Whether nothing in one of two neighbours touches what the other writes, scratch aside.
bool never_meet(Node* first, Node* second, const Values& scratch, Speculation& speculation) {
  // LoopNest compares iterations with different indices, so each becomes the only iteration of a loop.
  std::vector<ForLoop> loops;
  for (Node* node : {first, second}) {
    Builder builder(node);
    const auto index = static_cast<int32_t>(loops.size());
    loops.push_back(
        builder.for_each(builder.i32(index), builder.i32(index + 1), [&](Value*) { builder.insert(node); }));
  }
  speculation.forget();
  LoopNest nest({loops[0].node, loops[1].node}, speculation);
  const bool are_apart = std::ranges::all_of(nest.arrays(), [&](const std::vector<Node*>& accesses) {
    return std::ranges::count(scratch, accesses[0]->operand(0)) > 0 ||
           nest.are_independent(accesses, {loops[0], loops[1]});
  });
  for (const ForLoop loop : loops) inline_region(loop.body());
  speculation.forget();
  return are_apart;
}

class Blocker {
 public:
  Blocker(const MatrixUpdate& update, int32_t side, Speculation& speculation)
      : update_(update), width_(side + kPadding), speculation_(speculation), builder_(update.steps.node) {}

  /// Leaves the steps beyond the last whole block to the loop itself. Changes nothing if the order would matter.
  bool run() {
    const ForLoop steps = update_.steps;
    Builder start(steps.node->function().body().first());
    for (Value* operand : operands())
      tables_.push_back(start.alloc(cell_of(operand->type), Space::Global, start.i32(2 * kBlock * width_)));
    Value* length = builder_.sub(builder_.max(steps.high(), steps.low()), steps.low());
    Value* blocks = builder_.op(Op::UDiv, {length, builder_.i32(kBlock)});
    Node* near = nullptr;
    Node* far = nullptr;
    const ForLoop all = builder_.for_each(builder_.i32(0), blocks, [&](Value* block) {
      first_ = builder_.add(steps.low(), builder_.mul(block, kBlock));
      end_ = builder_.add(first_, kBlock);
      near = builder_.for_each(first_, end_, [&](Value* step) { take_step(step); }).node;
      far = update_the_rest();
    });
    const auto are_apart = [&](const auto& pair) { return never_meet(pair.first, pair.second, tables_, speculation_); };
    neighbours_.emplace_back(near, far);
    speculation_.forget();
    if (!std::ranges::all_of(product_, [&](ForLoop loop) { return has_disjoint_iterations(loop, speculation_); }) ||
        !std::ranges::all_of(neighbours_, are_apart)) {
      all.node->erase();
      return false;
    }
    for (const ForLoop loop : product_) loop.node->attributes.loop = LoopKind::Parallel;
    steps.node->set_operand(0, builder_.add(steps.low(), builder_.mul(blocks, kBlock)));
    return true;
  }

 private:
  /// In the order of the tables.
  Values operands() const {
    Values all = update_.row_values;
    for (const Node* load : update_.row_loads) all.push_back(load->result());
    for (const Node* load : update_.column_loads) all.push_back(load->result());
    return all;
  }

  Value* table_of(Value* operand) const {
    const Values all = operands();
    return tables_[std::ranges::find(all, operand) - all.begin()];
  }

  /// `side` is that of the other index: an operand may change as the update passes the block.
  Value* place(Value* side, Value* step, Value* index) {
    return builder_.add(builder_.mul(builder_.add(builder_.mul(side, kBlock), builder_.sub(step, first_)), width_),
                        index);
  }

  void keep(Value* operand, Value* value, Side side, Value* step, Value* index) {
    builder_.store(table_of(operand), place(builder_.i32(side), step, index), to_cell(builder_, value));
  }

  /// With the step's own values, and for other indices.
  Repeater repeater(const Cloner& known) { return {builder_, *update_.steps.node, known}; }

  void take_step(Value* step) {
    Cloner cloner;
    cloner.map(update_.steps.index(), step);
    for (Node* node : update_.steps.body().nodes()) {
      if (node == update_.rows.node) {
        update_near_the_block(step, cloner);
      } else if (node->op != Op::Yield) {
        cloner.clone(builder_, *node);
      }
    }
  }

  void update_near_the_block(Value* step, const Cloner& known) {
    Value* low = known.lookup(builder_, update_.rows.low());
    Value* high = known.lookup(builder_, update_.rows.high());
    if (!update_.rows_shrink) {
      Node* above = update_beside(step, known, low, builder_.min(high, first_));
      neighbours_.emplace_back(above, keep_columns(step, known, Low));
    }
    Node* within = Cloner(known).clone(builder_, *update_.rows.node);
    within->set_operand(0, builder_at(within).max(low, first_));
    within->set_operand(1, builder_at(within).min(high, end_));
    Node* kept = keep_columns(step, known, High);
    neighbours_.emplace_back(kept, update_beside(step, known, builder_at(kept).max(low, end_), high));
  }

  static Builder builder_at(Node* node) { return Builder(node); }

  /// The columns of all rows together, which those of the first or the last row are.
  std::array<Value*, 2> all_columns(const Cloner& known) {
    Value* low = repeater(known)(update_.rows.low());
    Value* high = repeater(known)(update_.rows.high());
    Repeater top = repeater(known);
    Repeater bottom = repeater(known);
    top.cloner.map(update_.rows.index(), low);
    bottom.cloner.map(update_.rows.index(), builder_.add(high, -1));
    Value* first = top(update_.columns.low());
    return {first, builder_.select(builder_.lt(low, high), bottom(update_.columns.high()), first)};
  }

  Node* keep_columns(Value* step, const Cloner& known, Side side) {
    const auto [low, high] = all_columns(known);
    const ForLoop loop = builder_.for_each(low, high, [&](Value* column) {
      Repeater repeat = repeater(known);
      repeat.cloner.map(update_.columns.index(), column);
      for (const Node* load : update_.column_loads) keep(load->result(), repeat(load->result()), side, step, column);
    });
    loop.node->attributes.loop = LoopKind::Parallel;
    return loop.node;
  }

  /// Rows outside the block, in its columns.
  Node* update_beside(Value* step, const Cloner& known, Value* low, Value* high) {
    const ForLoop loop = builder_.for_each(low, high, [&](Value* row) {
      Cloner cloner = known;
      cloner.map(update_.rows.index(), row);
      for (const Node* node = update_.rows.body().first(); node != update_.columns.node; node = node->next())
        cloner.clone(builder_, *node);
      Value* first = cloner.lookup(builder_, update_.columns.low());
      Value* end = cloner.lookup(builder_, update_.columns.high());
      const auto keep_row = [&](Side side) {
        for (Value* value : update_.row_values) keep(value, cloner.lookup(builder_, value), side, step, row);
        builder_.if_then(builder_.lt(first, end), [&] {
          for (const Node* load : update_.row_loads)
            keep(load->result(), repeater(cloner)(load->result()), side, step, row);
        });
      };
      if (!update_.columns_shrink) keep_row(Low);
      const Values range{builder_.max(first, first_), builder_.min(end, end_)};
      Node* columns = Cloner(cloner).clone(builder_, *update_.columns.node);
      for (size_t i = 0; i < range.size(); ++i) columns->set_operand(i, range[i]);
      keep_row(High);
    });
    loop.node->attributes = update_.rows.node->attributes;
    return loop.node;
  }

  /// The part of a range that lies on one side of the block, as a parallel loop of at least kLeastSide iterations.
  Node* for_side(Value* side, Value* low, Value* high,
                 const std::function<void(Value* index, Value* is_inside)>& body) {
    Value* is_low = builder_.eq(side, builder_.i32(Low));
    Value* start = builder_.select(is_low, low, builder_.max(low, end_));
    Value* end = builder_.select(is_low, builder_.min(high, first_), high);
    const ForLoop loop = builder_.for_each(
        builder_.i32(0), builder_.max(builder_.sub(end, start), builder_.i32(kLeastSide)), [&](Value* number) {
          Value* index = builder_.add(start, number);
          body(index, builder_.lt(index, end));
        });
    return product_.emplace_back(loop).node;
  }

  Node* update_the_rest() {
    Cloner known;
    known.map(update_.steps.index(), first_);
    const auto for_sides = [&](bool shrinks, const std::function<Node*(Value*)>& body) {
      if (shrinks) return body(builder_.i32(High));
      return builder_.for_each(builder_.i32(Low), builder_.i32(High + 1), body).node;
    };
    return for_sides(update_.rows_shrink, [&](Value* row_side) {
      return for_sides(update_.columns_shrink, [&](Value* column_side) {
        const auto [low, high] = all_columns(known);
        return for_side(row_side, repeater(known)(update_.rows.low()), repeater(known)(update_.rows.high()),
                        [&](Value* row, Value* has_row) {
                          for_side(column_side, low, high, [&](Value* column, Value* has_column) {
                            update_element(known, {row, column}, {row_side, column_side},
                                           builder_.both(has_row, has_column));
                          });
                        });
      });
    });
  }

  void update_element(Cloner known, std::array<Value*, 2> at, std::array<Value*, 2> sides, Value* is_inside) {
    known.map({update_.rows.index(), update_.columns.index()}, {at[0], at[1]});
    is_inside = builder_.both(is_inside, builder_.le(repeater(known)(update_.columns.low()), at[1]));
    is_inside = builder_.both(is_inside, builder_.lt(at[1], repeater(known)(update_.columns.high())));
    Values zeros;
    for (const Node* element : update_.elements)
      zeros.push_back(builder_.constant(type_of(element->operand(0)->buffer.element), 0));
    const auto load_all = [&] {
      Values old;
      for (const Node* element : update_.elements)
        old.push_back(builder_.load(element->operand(0), repeater(known)(element->operand(1))));
      return old;
    };
    const Values initials = builder_.if_else(is_inside, load_all, [&] { return zeros; });
    const ForLoop fold = builder_.for_loop(builder_.i32(0), builder_.i32(kBlock), builder_.i32(1), initials,
                                           [&](Value* number, const Values& carried) {
                                             return fold_step(known, builder_.add(first_, number), at, sides, carried);
                                           });
    builder_.if_then(is_inside, [&] {
      for (size_t i = 0; i < zeros.size(); ++i)
        builder_.store(update_.elements[i]->operand(0), repeater(known)(update_.elements[i]->operand(1)),
                       fold.node->result(i));
    });
  }

  Values fold_step(const Cloner& known, Value* step, std::array<Value*, 2> at, std::array<Value*, 2> sides,
                   Values totals) {
    Repeater repeat = repeater(known);
    repeat.cloner.map(update_.steps.index(), step);
    std::unordered_map<Value*, Value*> kept;
    for (Value* operand : operands()) {
      const size_t own = std::ranges::count(update_.column_loads, operand->node);
      kept[operand] =
          from_cell(builder_, builder_.load(table_of(operand), place(sides[1 - own], step, at[own])), operand->type);
    }
    for (Value* value : update_.row_values) repeat.cloner.map(value, kept[value]);
    for (Value* input : captures_of(*update_.columns.node)) repeat(input);
    repeat.cloner.clone_body(builder_, update_.columns.body());
    for (const std::vector<Node*>& loads : {update_.row_loads, update_.column_loads}) {
      for (const Node* load : loads) repeat(load->result())->node->replace_with({kept[load->result()]});
    }
    for (size_t i = 0; i < totals.size(); ++i) {
      Value* buffer = update_.elements[i]->operand(0);
      const Polynomial index = Polynomial::of(repeat(update_.elements[i]->operand(1)));
      totals[i] = follow_element(builder_.region(), buffer, index, {totals[i], builder_.boolean(true)}).value;
    }
    for (Node* store : collect(builder_.region(), Op::Store)) store->erase();
    return totals;
  }

  const MatrixUpdate& update_;
  int32_t width_;
  Speculation& speculation_;
  Builder builder_;
  Values tables_;
  Value* first_ = nullptr;  // Of the block's steps.
  Value* end_ = nullptr;
  std::vector<ForLoop> product_;
  std::vector<std::pair<Node*, Node*>> neighbours_;  // Which must never meet.
};

/// A bound on the indices of the rows and the columns, if blocks gain more than their further launches cost.
std::optional<int32_t> side_to_block(const MatrixUpdate& update, PassContext& context) {
  const DeviceTraits& device = context.device;
  Speculation& speculation = context.speculation;
  const GpuRates rates = rates_of(device.gpu_kind);
  const int64_t least =
      device.compute_units *
      (device.has_work_groups ? static_cast<int64_t>(rates.cache_bytes * rates.launch) : kElementsInACoresCache);
  Builder builder(update.columns.body().first());
  const auto wide = [&](ForLoop loop) { return builder.convert(loop.index(), Type::I64); };
  if (speculation.is_at_most(builder.mul(wide(update.rows), wide(update.columns)), least, nullptr) ||
      !has_trips(update.steps, kBlock, update.steps.node, speculation))
    return std::nullopt;
  int64_t side = 0;
  for (const ForLoop loop : {update.steps, update.rows, update.columns}) {
    for (Value* end : {loop.low(), loop.high()}) {
      if (!speculation.is_within(end, {0, kMostSide / 2}, nullptr)) return std::nullopt;
      side = std::max(side, magnitude(end, 1, kMostSide, nullptr, speculation));
    }
  }
  return side;
}

}  // namespace

bool block_steps(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* loop :
       collect_if(function.body(), [](const Node* node) { return node->op == Op::For && !runs_on_device(node); })) {
    const std::optional<MatrixUpdate> update = update_in({loop}, context.speculation);
    const std::optional<int32_t> side =
        update && has_longest_row(update->rows, update->columns) ? side_to_block(*update, context) : std::nullopt;
    if (!side) continue;
    if (Blocker(*update, *side, context.speculation).run()) {
      context.applied(
          loop,
          fmt::format("takes {} steps at a time, whose updates of the rest of the matrix are one product", kBlock));
    } else {
      context.declined(loop, "takes its steps one by one: a step may need elements beyond its pivot's row and column");
    }
    context.speculation.forget();
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
