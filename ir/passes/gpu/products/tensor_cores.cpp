// One instruction multiplies 16 places of side 1 by 8 of side 0, over 32 bytes of steps. Its factors are made of
// matrices of 8 places by 16 bytes of steps, of which each lane holds one word.
// With a panel, it multiplies those 16 places by all of side 0.
#include "ir/passes/gpu/products/multiply.h"

namespace landspout::ir::products {
namespace {

constexpr int kMatrixPlaces = 8;
constexpr int kMatrixBytes = 16;

/// For each 8 places that the warp has along a side, the words of the earlier and of the later steps.
using Fragments = std::vector<std::array<Value*, 2>>;
using Sums = Values;  // Four.

MatrixFormat format_of(Unit unit) {
  if (unit == Unit::Half) return MatrixFormat::Half;
  return unit == Unit::Byte ? MatrixFormat::Int8 : MatrixFormat::Tf32;
}

class TensorCores {
 public:
  TensorCores(const Group& group, const Stages& stages, Value* slot)
      : group_(group), builder_(group.builder), schedule_(group.schedule), stages_(stages), slot_(slot) {}

  int steps_of_a_matrix() const { return kMatrixBytes / size_of(schedule_.stagings[0].cells[0]); }

  void multiply(int step, Values& totals) {
    std::array factors = {read(0, step), read(1, step)};
    std::array<Fragments, 2> rests;
    if (schedule_.unit == Unit::Tf32) rests = {split(factors[0]), split(factors[1])};
    for (size_t row = 0; row < factors[1].size(); row += 2) {
      for (size_t column = 0; column < factors[0].size(); ++column) {
        const auto product = [&](const Fragments& columns, const Fragments& rows, const Sums& sums) {
          Node* node = builder_.node(Op::MatrixMultiply,
                                     {rows[row][0], rows[row + 1][0], rows[row][1], rows[row + 1][1],
                                      columns[column][0], columns[column][1], sums[0], sums[1], sums[2], sums[3]},
                                     std::vector(sums.size(), sums[0]->type));
          node->attributes.format = format_of(schedule_.unit);
          return node->results();
        };
        const std::array own = totals_of(row, column);
        Sums sums = {totals[own[0]], totals[own[1]], totals[own[2]], totals[own[3]]};
        if (schedule_.unit == Unit::Tf32) sums = product(factors[0], rests[1], product(rests[0], factors[1], sums));
        sums = product(factors[0], factors[1], sums);
        for (size_t i = 0; i < own.size(); ++i) totals[own[i]] = sums[i];
      }
    }
  }

  /// Only starts the products.
  void multiply_by_panel(int step, Values& totals) {
    const Staging& panel = schedule_.stagings[0];
    Value* start = builder_.add(builder_.mul(slot_, panel.size), step * (panel.is_step_major ? panel.pitch : 1));
    Value* start_of_rests = builder_.add(start, panel.size / 2);
    Fragments factors = read(1, step);
    const Fragments rests = panel.is_split ? split(factors) : Fragments();
    for (size_t row = 0; row < factors.size(); row += 2) {
      std::vector<size_t> own;
      for (int column = 0; column < schedule_.axes[0].copies / 2; ++column)
        std::ranges::copy(totals_of(row, column), std::back_inserter(own));
      const auto add_product = [&](Value* columns, const Fragments& rows) {
        Values operands = {stages_[0].buffers()[0], columns,      rows[row][0],
                           rows[row + 1][0],        rows[row][1], rows[row + 1][1]};
        for (const size_t total : own) operands.push_back(totals[total]);
        Node* node = builder_.node(panel.is_step_major ? Op::MultiplyTransposedPanel : Op::MultiplyPanel, operands,
                                   std::vector(own.size(), totals[0]->type));
        node->attributes.format = format_of(schedule_.unit);
        for (size_t i = 0; i < own.size(); ++i) totals[own[i]] = node->result(i);
      };
      if (panel.is_split) {
        add_product(start_of_rests, factors);
        add_product(start, rests);
      }
      add_product(start, factors);
    }
  }

 private:
  /// Those that the matrices `row` and `row + 1` of side 1 make with one of side 0.
  std::array<size_t, 4> totals_of(size_t row, size_t column) const {
    const size_t across = schedule_.axes[0].copies;
    const size_t first = row * across + 2 * column;
    return {first, first + 1, first + across, first + across + 1};
  }

  Value* bits_of_item(int lowest, int count) const {
    return builder_.both(builder_.op(Op::UShr, {group_.item, builder_.i32(lowest)}), builder_.i32((1 << count) - 1));
  }

  /// The warps take turns with the matrices along a side.
  int places_between_matrices(size_t side) const {
    return schedule_.axes[side].items / schedule_.lanes(side) * kMatrixPlaces;
  }

  Fragments read(size_t side, int step) const {
    const Axis& axis = schedule_.axes[side];
    const bool is_transposed = schedule_.stagings[side].is_step_major;
    Fragments fragments(axis.extent() / places_between_matrices(side));
    Value* first = builder_.mul(group_.warp(side), kMatrixPlaces);
    for (size_t matrix = 0; matrix < fragments.size(); ++matrix) {
      Value* place = builder_.add(first, static_cast<int>(matrix) * places_between_matrices(side));
      if (is_transposed && schedule_.unit == Unit::Tf32) {
        fragments[matrix] = {read_float(side, step, place), read_float(side, step + steps_of_a_matrix(), place)};
      } else if (matrix % 2 == 0) {
        // In the order in which the instruction wants them in consecutive registers.
        const Values words = read_four_matrices(side, step, place, is_transposed);
        fragments[matrix] = {words[0], words[side == 0 ? 1 : 2]};
        fragments[matrix + 1] = {words[side == 0 ? 2 : 1], words[3]};
      }
    }
    return fragments;
  }

  Value* read_float(size_t side, int step, Value* place) const {
    const Stage& stage = stages_[side];
    Value* cell = stage.cell(slot_, builder_.add(bits_of_item(0, 2), step), builder_.add(place, bits_of_item(2, 3)));
    return builder_.bitcast(builder_.load(stage.buffers()[0], cell), Type::I32);
  }

  Values read_four_matrices(size_t side, int first_step, Value* first_place, bool is_transposed) const {
    Value* step = builder_.add(builder_.mul(bits_of_item(side == 0 ? 3 : 4, 1), steps_of_a_matrix()), first_step);
    Value* place =
        builder_.add(builder_.mul(bits_of_item(side == 0 ? 4 : 3, 1), places_between_matrices(side)), first_place);
    Value*& line = is_transposed ? step : place;
    line = builder_.add(line, bits_of_item(0, 3));
    const Stage& stage = stages_[side];
    return builder_
        .node(is_transposed ? Op::LoadTransposedMatrices : Op::LoadMatrices,
              {stage.buffers()[0], stage.cell(slot_, step, place)}, std::vector(4, Type::I32))
        ->results();
  }

  /// Rounds each float to a TF32, and returns what that leaves out.
  Fragments split(Fragments& fragments) const {
    Fragments rests = fragments;
    for (size_t matrix = 0; matrix < fragments.size(); ++matrix) {
      for (size_t half = 0; half < 2; ++half) {
        const auto [rounded, rest] = split_float(builder_, fragments[matrix][half]);
        fragments[matrix][half] = rounded;
        rests[matrix][half] = rest;
      }
    }
    return rests;
  }

  const Group& group_;
  Builder& builder_;
  const Schedule& schedule_;
  const Stages& stages_;
  Value* slot_;
};

}  // namespace

Values multiply_on_tensor_cores(const Group& group, const Stages& stages, Slab slab, Values totals,
                                const Meanwhile& meanwhile) {
  TensorCores cores(group, stages, slab.slot);
  // Tensor cores round toward zero, which would bias a long sum of floats, so they only sum one slab.
  const bool sums_apart = group.schedule.unit == Unit::Tf32;
  Values sums = sums_apart ? zeros_like(group.builder, totals) : totals;
  const bool spreads_work = group.schedule.has_panel && !group.schedule.copies_one_side();
  const int steps = 2 * cores.steps_of_a_matrix();
  for (int step = 0; step < group.schedule.slab; step += steps) {
    group.schedule.has_panel ? cores.multiply_by_panel(step, sums) : cores.multiply(step, sums);
    if (step == 0) meanwhile(0);
    if (step == (spreads_work ? steps : 0)) meanwhile(1);
  }
  if (group.schedule.has_panel)
    sums = group.builder.node(Op::AwaitPanels, sums, std::vector(sums.size(), sums[0]->type))->results();
  for (size_t i = 0; i < totals.size(); ++i) totals[i] = sums_apart ? group.builder.add(totals[i], sums[i]) : sums[i];
  return totals;
}

}  // namespace landspout::ir::products
