#include "ir/passes/gpu/products/stage.h"

#include <algorithm>

#include "ir/warp_operations.h"

namespace landspout::ir::products {
namespace {

/// What depends only on the line is computed once for these runs, and what depends only on the run stays in registers.
constexpr int kRunsOfAnItemInALine = 4;
constexpr int kBitsBeyondTf32 = 13;

}  // namespace

std::array<Value*, 2> split_float(Builder& builder, Value* bits) {
  Value* rounded = builder.both(builder.add(bits, 1 << (kBitsBeyondTf32 - 1)), builder.i32(-(1 << kBitsBeyondTf32)));
  Value* rest = builder.sub(builder.bitcast(bits, Type::F32), builder.bitcast(rounded, Type::F32));
  return {rounded, builder.bitcast(rest, Type::I32)};
}

Stage::Stage(const Group& group, size_t side, Value* end)
    : group_(group),
      builder_(group.builder),
      side_(side),
      operand_(group.shape.operands[side]),
      staging_(group.schedule.stagings[side]),
      end_(end) {
  for (const Element cell : staging_.cells)
    buffers_.push_back(builder_.alloc(cell, Space::Local, builder_.i32(group.schedule.depth * staging_.size)));
  for (const Node* node : operand_.step) {
    if (!is_pure(node->op)) loaded_.insert(loaded_.end(), node->results().begin(), node->results().end());
  }
  deal_out();
  for (Node* node : operand_.prepare) jam_->emit(*node);
}

/// Neighbouring work-items take neighbouring runs of a line, which lies along the stream. If they gather their runs,
/// they take neighbouring lines.
void Stage::deal_out() {
  const Schedule& schedule = group_.schedule;
  const bool along_fold = operand_.streams_along_fold || staging_.gathers_runs;
  const int extent = schedule.axes[side_].extent();
  const int run = staging_.run;
  const int runs = (along_fold ? schedule.slab : extent) / run;
  const int lines = along_fold ? extent : schedule.slab;
  const int items = std::min(schedule.items(), runs * lines);
  const int width = staging_.gathers_runs
                        ? std::max(items / lines, 1)
                        : std::min({runs, items, std::max({kWarp, runs / kRunsOfAnItemInALine, items / lines})});
  takes_part_ = items == schedule.items() ? builder_.boolean(true) : builder_.lt(group_.item, builder_.i32(items));
  Value* item = items == schedule.items() ? group_.item : builder_.op(Op::URem, {group_.item, builder_.i32(items)});
  Value* neighbours = builder_.i32(staging_.gathers_runs ? items / width : width);
  const std::array digits = {builder_.op(Op::URem, {item, neighbours}), builder_.op(Op::UDiv, {item, neighbours})};
  Value* first_start = builder_.mul(digits[staging_.gathers_runs ? 1 : 0], run);
  Value* first_line = digits[staging_.gathers_runs ? 0 : 1];
  jam_.emplace(group_.at_corner(runs * lines / items * run));
  for (size_t copy = 0; copy < jam_->size(); ++copy) {
    const int number = static_cast<int>(copy) / run;
    const int in_run = static_cast<int>(copy) % run;
    Value* start = builder_.add(first_start, number % (runs / width) * width * run);
    Value* line = builder_.add(first_line, number / (runs / width) * (items / width));
    if (along_fold) {
      group_.move(*jam_, copy, side_, line);
      Value* step = builder_.add(start, in_run);
      positions_.push_back({staging_.gathers_runs ? step : start, step, line});
    } else {
      group_.move(*jam_, copy, side_, start, in_run, run);
      positions_.push_back({line, line, builder_.add(start, in_run)});
    }
  }
}

/// The values of a run that stay neighbours in local memory, if it is a panel.
int Stage::piece() const {
  return staging_.is_panel ? std::min(staging_.run, kPanelPieceBytes / size_of(staging_.cells[0])) : 1;
}

/// For the first value of a piece.
Value* Stage::panel_cell(Value* step, Value* place) const {
  Value* line = place;
  Value* position = step;
  if (staging_.is_step_major) {
    Value* pitch = builder_.i32(staging_.pitch);
    line = builder_.add(builder_.mul(builder_.op(Op::UDiv, {place, pitch}), kTransposedPanelLines), step);
    position = builder_.op(Op::URem, {place, pitch});
  }
  Value* turn =
      builder_.mul(builder_.op(Op::URem, {line, builder_.i32(kPanelPieces)}), staging_.pitch / kPanelPieces / piece());
  Value* moved = builder_.op(Op::Xor, {builder_.op(Op::UDiv, {position, builder_.i32(piece())}), turn});
  return builder_.add(builder_.mul(line, staging_.pitch), builder_.mul(moved, piece()));
}

Value* Stage::cell(Value* slot, Value* step, Value* place) const {
  if (staging_.is_panel) return builder_.add(builder_.mul(slot, staging_.size), panel_cell(step, place));
  Value* line = builder_.mul(staging_.is_step_major ? step : place, staging_.pitch);
  return builder_.add(builder_.mul(slot, staging_.size), builder_.add(line, staging_.is_step_major ? place : step));
}

Jam Stage::enter(Value* first) const {
  Jam jam = *jam_;
  const int run = operand_.streams_along_fold ? staging_.run : 1;
  for (size_t copy = 0; copy < jam.size(); ++copy) {
    Value* start = builder_.add(first, positions_[copy].run_step);
    if (end_ != nullptr && !staging_.copies_async) start = builder_.min(start, builder_.add(end_, -run));
    jam.map(copy, group_.shape.fold().index(), builder_.add(start, static_cast<int>(copy) % run));
  }
  return jam;
}

Value* Stage::is_present(Jam& jam, size_t copy, Value* first) const {
  Value* own = operand_.is_present != nullptr ? jam.lookup(copy, operand_.is_present) : builder_.boolean(true);
  if (end_ == nullptr) return own;
  return builder_.select(builder_.lt(builder_.add(first, positions_[copy].run_step), end_), own,
                         builder_.boolean(false));
}

Values Stage::fetch(Value* first) const {
  Jam jam = enter(first);
  for (Node* node : operand_.step) {
    const auto condition = operand_.conditions.find(node);
    for (size_t copy = 0; copy < jam.size(); ++copy)
      jam.restrict(copy, condition != operand_.conditions.end() ? jam.lookup(copy, condition->second) : nullptr);
    jam.emit(*node);
  }
  return jam.lookup_each(loaded_);
}

void Stage::store(size_t buffer, Value* slot, size_t copy, Value* value) const {
  const int in_piece = static_cast<int>(copy) % piece();
  const Position& first = positions_[copy - in_piece];
  Value* at = builder_.add(cell(slot, first.step, first.place), in_piece);
  if (!staging_.is_split) {
    builder_.store(buffers_[buffer], at, value);
    return;
  }
  for (int offset = 0; Value* part : split_float(builder_, builder_.bitcast(value, Type::I32))) {
    builder_.store(buffers_[buffer], builder_.add(at, offset), builder_.bitcast(part, Type::F32));
    offset += staging_.size / 2;
  }
}

void Stage::publish(Slab slab, const Values& fetched) const {
  builder_.if_then(takes_part_, [&] {
    Jam jam = enter(slab.first);
    jam.map_each(loaded_, fetched);
    for (Node* node : operand_.step) {
      if (is_pure(node->op)) jam.emit(*node);
    }
    for (size_t copy = 0; copy < jam.size(); ++copy) {
      for (size_t i = 0; i < buffers_.size(); ++i) {
        Value* value = to_cell(builder_, jam.lookup(copy, staging_.values[i]));
        store(i, slab.slot, copy,
              builder_.select(is_present(jam, copy, slab.first), value, builder_.constant(value->type, 0)));
      }
    }
  });
}

void Stage::start_copies(Slab slab, Value* is_wanted) const {
  const Node& load = *operand_.only_load;
  Values needed = {load.operand(1)};
  if (operand_.is_present != nullptr) needed.push_back(operand_.is_present);
  builder_.if_then(takes_part_, [&] {
    Jam jam = enter(slab.first);
    for (Node* node : slice(operand_.step, needed, [](const Node*) { return false; })) jam.emit(*node);
    for (size_t copy = 0; copy < jam.size(); copy += staging_.run) {
      builder_.node(Op::CopyAsync,
                    {load.operand(0), jam.lookup(copy, load.operand(1)), buffers_[0],
                     cell(slab.slot, positions_[copy].step, positions_[copy].place), builder_.i32(staging_.run),
                     builder_.both(is_wanted, is_present(jam, copy, slab.first))});
    }
  });
}

}  // namespace landspout::ir::products
