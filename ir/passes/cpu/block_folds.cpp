#include "ir/passes/cpu/block_folds.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/passes/cpu/blocked_fold.h"
#include "ir/passes/cpu/blocks.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/passes/cpu/pad_terms.h"
#include "ir/transform/jam.h"
#include "ir/transform/split_range.h"

namespace landspout::ir {
namespace {

using Range = Extremes::Range;

/// Builds one block from the nest's old body, which it first adapts.
class Block {
 public:
  Block(Builder& builder, const BlockedFold& plan, Span rows, Span columns)
      : builder_(builder),
        plan_(plan),
        loop_(plan.loop),
        body_(*plan.loop.node->parent()),
        spans_{columns, rows},
        cells_{body_.add_argument(Type::I32), body_.add_argument(Type::I32)},
        has_own_low_(loop_.low() != plan.steps.least),
        has_own_high_(loop_.high() != plan.steps.greatest) {}

  /// The rows of a strip go through `repair` together, if there is one.
  void emit(Node* repair) {
    if (repair != nullptr) repair->set_operand(0, pooled(Op::Or, repair->operand(0), repair));
    if (plan_.packed[0].empty()) return run_slab(plan_.steps);
    const Range steps = own_steps();
    if (!plan_.has_slabs) return run_slab(steps);
    Value* slabs = builder_.max(builder_.divide_rounding_up(builder_.sub(steps.greatest, steps.least), plan_.slab),
                                builder_.i32(1));
    builder_.for_each(builder_.i32(0), slabs, [&](Value* number) {
      Value* first = builder_.add(steps.least, builder_.mul(number, plan_.slab));
      keep_totals(builder_.eq(number, builder_.i32(0)), builder_.eq(builder_.add(number, 1), slabs));
      run_slab({first, builder_.min(builder_.add(first, plan_.slab), steps.greatest)});
    });
  }

 private:
  Range own_steps() const {
    Cloner cloner;
    for (size_t argument = 0; const Span& span : spans_) {
      cloner.map(plan_.own_steps->argument(argument++), span.first);
      cloner.map(plan_.own_steps->argument(argument++), builder_.add(builder_.add(span.first, span.length), -1));
    }
    const Values ends = cloner.clone_body(builder_, *plan_.own_steps);
    plan_.own_steps->owner()->erase();
    return {ends[0], ends[1]};
  }

  Value* offset_in(Builder& builder, size_t side) const { return builder.sub(spans_[side].index, spans_[side].first); }

  /// Makes the fold go on from the totals of the slab before, and leaves the rest of the body to the last slab.
  void keep_totals(Value* is_first, Value* is_last) {
    const Values totals = loop_.node->results();
    Values buffers;
    for (const Value* total : totals) {
      buffers.push_back(builder_.alloc(cell_of(total->type), Space::Local, builder_.i32(BlockedFold::kMostTotals)));
    }
    Builder builder(loop_.node);
    Value* cell = builder.add(builder.mul(offset_in(builder, 1), plan_.width), offset_in(builder, 0));
    const auto resume = [&] {
      Values kept;
      for (size_t i = 0; i < totals.size(); ++i)
        kept.push_back(from_cell(builder, builder.load(buffers[i], cell), totals[i]->type));
      return kept;
    };
    const Values initials = builder.if_else(is_first, [&] { return loop_.initials(); }, resume);
    for (size_t i = 0; i < totals.size(); ++i) loop_.node->set_operand(ForLoop::kFirstInitial + i, initials[i]);

    std::vector<Node*> ending;
    for (Node* node = loop_.node->next(); node != body_.last(); node = node->next()) ending.push_back(node);
    builder.move_before(body_.last());
    const auto finish = [&] {
      for (Node* node : ending) builder.insert(node);
      return Values();
    };
    builder.if_else(is_last, finish, [&] {
      for (size_t i = 0; i < totals.size(); ++i) builder.store(buffers[i], cell, to_cell(builder, totals[i]));
      return Values();
    });
    ending_ = body_.last()->previous();
  }

  /// From one step to the next, in the side's buffers.
  int pitch_of_steps(size_t side) const { return side == 0 ? plan_.tile : 1; }

  Value* cell_of_step(Builder& builder, size_t side, Value* first_cell, Value* step) const {
    return builder.add(builder.mul(builder.sub(step, slab_.least), pitch_of_steps(side)), first_cell);
  }

  ForLoop over(Span span, const std::function<void(Value* index, Value* offset)>& body) const {
    return builder_.for_each(builder_.i32(0), span.length,
                             [&](Value* offset) { body(builder_.add(span.first, offset), offset); });
  }

  /// Gives each piece, and where it starts within `span`.
  void in_pieces(Span span, int most, const std::function<void(Span, Value*)>& body) const {
    builder_.for_loop(builder_.i32(0), span.length, builder_.i32(most), {}, [&](Value* offset, const Values&) {
      Value* length = builder_.min(builder_.i32(most), builder_.sub(span.length, offset));
      body({builder_.add(span.first, offset), length, span.index}, offset);
      return Values();
    });
  }

  /// Gives each column, and its cell for the slab's first step.
  void over_columns(int vectors, const std::function<void(Value* column, Value* cell)>& body) const {
    const auto run_tile = [&](Span tile, Value* start) {
      Value* first_cell = plan_.packed[0].empty() ? start : builder_.mul(start, plan_.slab);
      if (plan_.has_whole_tiles) tile.length = builder_.i32(plan_.tile);
      const ForLoop lanes =
          over(tile, [&](Value* column, Value* offset) { body(column, builder_.add(first_cell, offset)); });
      make_lanes(lanes);
      lanes.node->attributes.unroll = vectors;
    };
    plan_.width->is_constant(plan_.tile) ? run_tile(spans_[0], builder_.i32(0))
                                         : in_pieces(spans_[0], plan_.tile, run_tile);
  }

  /// The inner loop goes the way that the source lies, or else the back end turns squares of it.
  void pack(size_t side, size_t number, Span rows) const {
    const Packed& packed = plan_.packed[side][number];
    const auto copy = [&](Value* index, Value* first_cell, Value* step) {
      Cloner cloner;
      cloner.map({spans_[side].index, loop_.index()}, {index, step});
      for (const Node* node : packed.computation) cloner.clone(builder_, *node);
      builder_.store(buffers_[side][number], cell_of_step(builder_, side, first_cell, step),
                     to_cell(builder_, cloner.lookup(builder_, packed.value)));
    };
    const auto over_steps = [&](const std::function<void(Value*)>& body) {
      return builder_.for_each(slab_.least, slab_.greatest, body);
    };
    if (side == 1) {
      ForLoop steps{};
      const ForLoop each_row = over(rows, [&](Value* row, Value* offset) {
        steps = over_steps([&](Value* step) { copy(row, builder_.mul(offset, plan_.pitch_of_rows()), step); });
      });
      make_lanes(packed.lies_along_fold ? steps : each_row);
    } else if (packed.lies_along_side) {
      over_steps([&](Value* step) { over_columns(0, [&](Value* column, Value* cell) { copy(column, cell, step); }); });
    } else {
      over_columns(packed.lies_along_fold ? 0 : plan_.vectors,
                   [&](Value* column, Value* cell) { over_steps([&](Value* step) { copy(column, cell, step); }); });
    }
  }

  void read_packed(size_t side) {
    for (const Packed& packed : plan_.packed[side]) {
      buffers_[side].push_back(builder_.alloc(packed.cell, Space::Local, builder_.i32(plan_.packed_cells(side))));
      Builder builder(packed.value->node->next());
      Value* cell = builder.load(buffers_[side].back(), cell_of_step(builder, side, cells_[side], loop_.index()));
      // What other packed values are computed from stays as it is.
      replace_uses_if(packed.value, from_cell(builder, cell, packed.value->type), [&](const Node* user) {
        while (user->owner() != loop_.node) user = user->owner();
        return std::ranges::none_of(
            plan_.packed[side], [&](const Packed& other) { return std::ranges::count(other.computation, user) != 0; });
      });
    }
  }

  /// `op` over the rows that run side by side, which for one row is its own value.
  Value* pooled(Op op, Value* own, Node* before) {
    return pooled_.emplace_back(Builder(before).node(op, {own, own}, {own->type}))->result();
  }

  /// Rows that run side by side take their common steps together, if any of them passes its guards.
  void pool_rows() {
    Builder builder(loop_.node);
    if (plan_.has_uneven_rows) {
      Value* low = has_own_low_ ? pooled(Op::Max, loop_.low(), loop_.node) : loop_.low();
      Value* high = has_own_high_ ? builder.max(pooled(Op::Min, loop_.high(), loop_.node), low) : loop_.high();
      split_range(loop_, {low, high});
    }
    if (plan_.guards.empty()) return;
    Value* passes = builder.boolean(true);
    for (const auto [test, truth] : plan_.guards) passes = builder.both(passes, truth ? test : builder.negate(test));
    const Values totals = builder.if_else(
        pooled(Op::Or, passes, loop_.node), [&] { return builder.insert(loop_.node), loop_.node->results(); },
        [&] { return loop_.initials(); });
    for (size_t i = 0; i < totals.size(); ++i)
      replace_uses_if(loop_.node->result(i), totals[i], [&](const Node* user) { return user != loop_.node->next(); });
  }

  Values emit_tile(Jam& jam, const Region& region) const {
    const auto is_pooled = [&](const Node* node) { return std::ranges::count(pooled_, node) != 0; };
    for (Node* node = region.first(); node != region.last(); node = node->next()) {
      if (is_pooled(node)) {
        Value* all = jam.lookup(0, node->operand(0));
        for (size_t row = 1; row < jam.size(); ++row)
          all = builder_.op(node->op, {all, jam.lookup(row, node->operand(0))});
        jam.map_all(node->result(), all);
      } else if (node == ending_) {
        builder_.if_else(
            jam.lookup(0, node->operand(0)), [&] { return emit_tile(jam, node->region(0)); },
            [&] { return jam.emit_body(node->region(1)); });
      } else {
        jam.emit(*node);
      }
    }
    return {};
  }

  void run_rows(Span rows) const {
    for (size_t i = 0; i < plan_.packed[1].size(); ++i) pack(1, i, rows);
    const auto run_strips = [&](Value* low, Value* high, int strip) {
      builder_.for_loop(low, high, builder_.i32(strip), {}, [&](Value* offset, const Values&) {
        over_columns(plan_.vectors, [&](Value* column, Value* cell) {
          Jam jam(builder_, strip);
          jam.map_all(spans_[0].index, column);
          jam.map_all(cells_[0], cell);
          for (int copy = 0; copy < strip; ++copy) {
            jam.map(copy, rows.index, builder_.add(builder_.add(rows.first, offset), copy));
            jam.map(copy, cells_[1],
                    builder_.add(builder_.mul(offset, plan_.pitch_of_rows()), int64_t{copy} * plan_.pitch_of_rows()));
          }
          emit_tile(jam, body_);
        });
        return Values();
      });
    };
    Value* middle = builder_.sub(rows.length, builder_.op(Op::URem, {rows.length, builder_.i32(plan_.strip)}));
    run_strips(builder_.i32(0), middle, plan_.strip);
    if (plan_.last_strip != plan_.strip) run_strips(middle, rows.length, plan_.last_strip);
  }

  void run_slab(Range slab) {
    slab_ = slab;
    if (!plan_.packed[0].empty()) {
      Builder builder(loop_.node);
      loop_.node->set_operand(0, has_own_low_ ? builder.max(loop_.low(), slab.least) : slab.least);
      loop_.node->set_operand(1, has_own_high_ ? builder.min(loop_.high(), slab.greatest) : slab.greatest);
    }
    read_packed(0);
    read_packed(1);
    for (size_t i = 0; i < plan_.packed[0].size(); ++i) pack(0, i, spans_[1]);
    pool_rows();
    if (plan_.packed[1].empty()) return run_rows(spans_[1]);
    in_pieces(spans_[1], BlockedFold::kPackedRows, [&](Span rows, Value*) { run_rows(rows); });
  }

  Builder& builder_;
  const BlockedFold& plan_;
  ForLoop loop_;
  Region& body_;
  std::array<Span, 2> spans_;
  std::array<Value*, 2> cells_;  // In the old body, each stands for the cell of a column's or a row's first step.
  bool has_own_low_;
  bool has_own_high_;
  Range slab_{};
  std::array<Values, 2> buffers_;
  std::vector<Node*> pooled_;
  Node* ending_ = nullptr;  // The If that has the rest of the body, if there are slabs.
};

}  // namespace

bool block_folds(Function& function, PassContext& context) {
  bool changed = false;
  for (const Nest& nest : blockable_nests(function, context.device)) {
    Node* repair = pad_terms(nest, context);
    changed |= repair != nullptr;
    const std::optional<BlockedFold> plan = plan_blocks(nest, context);
    if (!plan) continue;
    cut_into_blocks(nest, {plan->rows, plan->height}, {plan->columns, plan->width},
                    [&](Builder& builder, const Region&, Span rows, Span columns) {
                      Block(builder, *plan, rows, columns).emit(repair);
                    });
    context.applied(
        nest.root(),
        fmt::format("{} x {} totals stay in registers; {} value(s) of the columns and {} of the rows are packed{}",
                    plan->strip, plan->tile, plan->packed[0].size(), plan->packed[1].size(),
                    plan->has_slabs ? ", a slab of steps at a time" : ""));
    context.speculation.forget();
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
