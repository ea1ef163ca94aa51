#include "ir/passes/gpu/products/schedule.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/transform/rewrite.h"
#include "ir/warp_operations.h"

namespace landspout::ir::products {
namespace {

constexpr int kWidestAccess = 16;
constexpr int kShortestCopy = 4;
constexpr int kScalarRun = 4;

void choose_cells(Staging& staging, const Operand& operand, Unit unit) {
  staging.values = unit == Unit::Half ? Values{operand.values[0]->node->operand(0)} : operand.values;
  for (const Value* value : staging.values) staging.cells.push_back(cell_of(value->type));
  if (unit == Unit::Byte) staging.cells = {Element::I8};
  if (unit != Unit::Half) return;
  const Node* load = operand.only_load;
  const bool is_unsigned = load != nullptr && load->operand(0)->buffer.element == Element::U16;
  staging.cells = {is_unsigned ? Element::U16 : Element::I16};
}

/// The padding spreads the lines that a warp reads or writes at once over all banks.
void lay_out(Staging& staging, const Operand& operand, const Schedule& schedule, int extent) {
  const bool is_scalar = schedule.unit == Unit::Scalar;
  // Matrices of bytes cannot be read transposed.
  staging.is_step_major = is_scalar || (!operand.streams_along_fold && schedule.unit != Unit::Byte);
  const int padding = is_scalar ? kScalarRun : staging.is_step_major ? 8 : kWidestAccess / size_of(staging.cells[0]);
  staging.pitch = (staging.is_step_major ? extent : schedule.slab) + padding;
  staging.size = staging.pitch * (staging.is_step_major ? schedule.slab : extent);
}

/// Only halves can be read transposed, which spares the work-items nothing unless they can fetch runs of them.
void lay_out_panel(Staging& staging, const Operand& operand, const Schedule& schedule, int extent) {
  staging.is_panel = true;
  staging.is_split = schedule.unit == Unit::Tf32;
  staging.is_step_major = !operand.streams_along_fold && schedule.unit == Unit::Half && operand.aligned_run > 1;
  staging.gathers_runs = !operand.streams_along_fold && !staging.is_step_major;
  staging.pitch = kPanelLineBytes / size_of(staging.cells[0]);
  staging.size = extent * schedule.slab * (staging.is_split ? 2 : 1);
}

int register_run(const Operand& operand, const Staging& staging, const FoldShape& shape, const Schedule& schedule) {
  if (staging.gathers_runs) return std::min(kPanelPieceBytes / size_of(staging.cells[0]), 2 * kScalarRun);
  if (!operand.conditions.empty()) return 1;
  const int wanted = std::clamp(operand.aligned_run, kScalarRun, 2 * kScalarRun);
  if (!operand.streams_along_fold) return std::min(wanted, operand.side_run);
  return schedule.pads ? std::min(wanted, shape.step_run) : wanted;
}

/// 0 if the values cannot be copied as they are.
int async_run(const Operand& operand, const Staging& staging) {
  const Node* load = operand.only_load;
  if (staging.is_split || staging.gathers_runs) return 0;
  if (load == nullptr || load->result() != staging.values[0] || load->operand(0)->buffer.element != staging.cells[0])
    return 0;
  const bool turns = operand.streams_along_fold == staging.is_step_major;
  const int run = turns || operand.is_present != nullptr ? 1 : operand.aligned_run;
  const int bytes = size_of(staging.cells[0]);
  return run * bytes < kShortestCopy ? 0 : std::min(run, kWidestAccess / bytes);
}

}  // namespace

int Staging::bytes_per_place() const {
  int bytes = 0;
  for (const Element cell : cells) bytes += size_of(cell);
  return bytes;
}

int Schedule::local_bytes() const {
  return depth * (stagings[0].size * stagings[0].bytes_per_place() + stagings[1].size * stagings[1].bytes_per_place());
}

bool complete(Schedule& schedule, const FoldShape& shape) {
  schedule.is_transposed = shape.is_transposed;
  schedule.pads = schedule.unit != Unit::Scalar || shape.has_gaps();
  for (size_t side = 0; side < 2; ++side) {
    const Operand& operand = shape.operands[side];
    Axis& axis = schedule.axes[side];
    // A lane of a tensor core has two neighbouring columns of a row.
    axis.run = schedule.unit == Unit::Scalar ? std::min(axis.copies, kScalarRun) : side == 0 ? 2 : 1;
    Staging& staging = schedule.stagings[side];
    choose_cells(staging, operand, schedule.unit);
    (schedule.has_panel && side == 0 ? lay_out_panel : lay_out)(staging, operand, schedule, axis.extent());
    staging.run = staging.copies_async ? async_run(operand, staging) : register_run(operand, staging, shape, schedule);
    if (staging.run == 0) return false;
    const int shortest = staging.copies_async ? std::max(kShortestCopy / size_of(staging.cells[0]), 1) : 1;
    const int share = std::max(axis.extent() * schedule.slab / schedule.items(), shortest);
    staging.run = std::min({staging.run, share, schedule.slab});
  }
  return true;
}

std::string describe(const Schedule& schedule) {
  constexpr std::array kUnits = {"", " on tensor cores", " of ints on tensor cores",
                                 " on tensor cores, as three TF32 products"};
  const Axis& columns = schedule.axes[schedule.is_transposed ? 1 : 0];
  const Axis& rows = schedule.axes[schedule.is_transposed ? 0 : 1];
  const std::string panel =
      fmt::format("; the tensor cores read the {} from local memory", schedule.is_transposed ? "rows" : "columns");
  return fmt::format("tiles of {} x {} totals{}, {} x {} in each of {} work-items; {} slabs of {} steps, {}{}",
                     rows.extent(), columns.extent(), kUnits[static_cast<int>(schedule.unit)], rows.copies,
                     columns.copies, schedule.items(), schedule.depth, schedule.slab,
                     schedule.copies_async()      ? "copied in the background"
                     : schedule.copies_one_side() ? "one side copied in the background"
                                                  : "fetched through registers",
                     schedule.has_panel ? panel : "");
}

}  // namespace landspout::ir::products
