// A slab keeps a compute unit busy for as long as the slowest of its parts needs: issuing instructions, the tensor
// cores, local memory or the cache. Waits come on top, less what the unit's other groups do meanwhile.
#include "ir/passes/gpu/products/cost.h"

#include <algorithm>
#include <cmath>

#include "ir/analysis/cost.h"
#include "ir/passes/gpu/rates.h"

namespace landspout::ir::products {
namespace {

constexpr int kRegistersForIndices = 32;
constexpr int kInstructionsOfALoop = 16;
constexpr int kInstructionsOfAFetch = 3;
constexpr int kInstructionsOfASplit = 5;  // Three, and the waits between them.
constexpr int kInstructionsOfAWindow = 16;
constexpr int kTf32Products = 3;
constexpr int kItemsOfAPanelProduct = 4 * kWarp;
constexpr int kCyclesToRestartPanels = 150;
/// Copies of one side start during the slab before their own.
constexpr int kCyclesForLateCopies = 120;
constexpr int kSectorBytes = 32;
/// The share of the other parts' time that does not overlap with the slowest.
constexpr double kOverlapMissed = 0.2;

/// What one work-item asks of each part for a slab.
struct Demand {
  double instructions = kInstructionsOfALoop;
  double products = 0;
  double local_bytes = 0;
  double cache_bytes = 0;
};

int words_of(const Values& values) {
  int words = 0;
  for (const Value* value : values) words += std::max(bit_width(value->type) / 32, 1);
  return words;
}

double share_of(const Schedule& schedule, size_t side) {
  return 1.0 * schedule.axes[side].extent() * schedule.slab / schedule.items();
}

void add_staging(Demand& demand, const Schedule& schedule, const FoldShape& shape, size_t side) {
  const Operand& operand = shape.operands[side];
  const Staging& staging = schedule.stagings[side];
  const double values = share_of(schedule, side) * static_cast<double>(staging.values.size());
  const double bytes = share_of(schedule, side) * staging.bytes_per_place();
  const bool turns = operand.streams_along_fold == staging.is_step_major && !staging.gathers_runs;
  const int parts = staging.is_split ? 2 : 1;
  demand.instructions +=
      kInstructionsOfAFetch * values / (staging.gathers_runs ? 1 : std::min(staging.run, operand.aligned_run));
  if (!staging.copies_async)
    demand.instructions += parts * (turns || size_of(staging.cells[0]) < 4 ? values : values / staging.run);
  if (staging.is_split) demand.instructions += kInstructionsOfASplit * values;
  // Copies of single words in the background are slower than loads and stores, unless those need tests.
  if (staging.copies_async && staging.run == 1 && operand.conditions.empty())
    demand.instructions += kInstructionsOfAFetch * values;
  if (operand.is_present != nullptr) demand.instructions += values * (operand.conditions.empty() ? 2 : 8);
  // Tests and their branches hold up the products that a panel has waiting.
  if (schedule.has_panel && !staging.copies_async && !operand.conditions.empty())
    demand.instructions += values * kInstructionsOfAWindow;
  if (staging.gathers_runs) demand.local_bytes += values * sizeof(float);
  demand.local_bytes += turns ? 3 * sizeof(float) * values : (1 + parts) * bytes;
  const int line =
      (operand.streams_along_fold ? schedule.slab : schedule.axes[side].extent()) * size_of(staging.cells[0]);
  demand.cache_bytes += bytes * (1 + 1.0 * kSectorBytes / 2 / line);
}

void add_reads(Demand& demand, const Schedule& schedule, size_t side) {
  const Axis& axis = schedule.axes[side];
  const Staging& staging = schedule.stagings[side];
  if (schedule.unit == Unit::Scalar) {
    const double values = 1.0 * schedule.slab * axis.copies * words_of(staging.values);
    demand.instructions += values / axis.run;
    demand.local_bytes += values * sizeof(float) / std::min(axis.run, 2);
    return;
  }
  const double bytes = 1.0 * axis.copies * schedule.lanes(side) * schedule.slab * staging.bytes_per_place() / kWarp;
  if (staging.is_panel) {
    const int products = schedule.axes[1].copies / 2 * (staging.is_split ? kTf32Products : 1);
    demand.local_bytes += products * bytes * kWarp / kItemsOfAPanelProduct;
    return;
  }
  const double words = bytes / sizeof(float);
  demand.local_bytes += bytes;
  demand.instructions += schedule.unit == Unit::Tf32 && staging.is_step_major ? words : words / 4;
  if (schedule.unit == Unit::Tf32) demand.instructions += kInstructionsOfASplit * words;
}

Demand demand_of(const Schedule& schedule, const FoldShape& shape) {
  Demand demand;
  const double terms = 1.0 * schedule.totals() * schedule.slab;
  if (schedule.unit == Unit::Scalar) {
    demand.instructions += terms * instructions_of_a_step(shape);
  } else if (schedule.unit != Unit::Tf32) {
    demand.products = schedule.unit == Unit::Half ? terms : terms / 2;
    if (!schedule.has_panel) demand.instructions += demand.products / 64;
  } else {
    demand.products = kTf32Products * terms;
    demand.instructions += (schedule.has_panel ? 0 : demand.products / 32) + schedule.totals();
  }
  for (size_t side = 0; side < 2; ++side) {
    add_staging(demand, schedule, shape, side);
    add_reads(demand, schedule, side);
  }
  return demand;
}

Estimate time_of_a_slab(const Schedule& schedule, const FoldShape& shape, const GpuRates& rates) {
  const Demand demand = demand_of(schedule, shape);
  const double products = (schedule.unit == Unit::Tf32 ? rates.tf32_products : rates.half_products) *
                          (schedule.has_panel ? rates.panel_gain : 1);
  const std::array<Estimate, 4> parts = {{
      {demand.instructions / kWarp / rates.instructions, "instructions"},
      {demand.products / products, "the tensor cores"},
      {demand.local_bytes / rates.local_bytes, "local memory"},
      {demand.cache_bytes / rates.cache_bytes, "memory traffic"},
  }};
  Estimate slowest = std::ranges::max(parts, {}, &Estimate::cycles);
  slowest.cycles *= 1 - kOverlapMissed;
  for (const Estimate& part : parts) slowest.cycles += kOverlapMissed * part.cycles;
  return {slowest.cycles * schedule.items(), slowest.limit};
}

int resident_groups(const Schedule& schedule, const FoldShape& shape, const DeviceTraits& device) {
  const GpuRates rates = rates_of(device.gpu_kind);
  const int by_memory = std::max(rates.local_memory_bytes, device.local_memory_bytes) / schedule.local_bytes();
  const int items = std::min(rates.registers / registers_of(schedule, shape), rates.most_items);
  return std::max(std::min(by_memory, items / schedule.items()), 1);
}

}  // namespace

int instructions_of_a_step(const FoldShape& shape) {
  if (shape.multiplies_halves()) return 1;
  const auto cost = [&](const Node* node) {
    if (node->results().empty() || shape.product.sides_of(node->result()) != Product::kBoth) return 0;
    const bool is_fused = node->op == Op::Mul && (node->attributes.relaxed || is_integer(node->result()->type));
    return is_fused ? 0 : words_of(node->results()) + cost_of(*node);
  };
  if (shape.term) return cost(shape.term->product) + cost(shape.term->step.node);
  int instructions = 0;
  for (const Node* node : shape.fold().body().nodes()) instructions += cost(node);
  return instructions;
}

int registers_of(const Schedule& schedule, const FoldShape& shape) {
  int words = kRegistersForIndices + schedule.totals() * words_of(shape.fold().node->results());
  if (schedule.unit == Unit::Tf32) words += schedule.totals();
  for (size_t side = 0; side < 2; ++side) {
    const int values = words_of(schedule.stagings[side].values);
    const int copies = schedule.axes[side].copies;
    int of_fragments = copies * schedule.lanes(side) / 2;
    // The tensor cores may need the other side's fragments until the slab ends.
    if (schedule.has_panel) of_fragments *= side == 0 ? 0 : schedule.unit == Unit::Tf32 ? 4 : 2;
    words += schedule.unit == Unit::Scalar ? copies * values : of_fragments;
    if (!schedule.stagings[side].copies_async) words += static_cast<int>(std::ceil(share_of(schedule, side))) * values;
  }
  return words;
}

Estimate estimate(const Schedule& schedule, const FoldShape& shape, const Size& size, const DeviceTraits& device) {
  const GpuRates rates = rates_of(device.gpu_kind);
  const Estimate slab = time_of_a_slab(schedule, shape, rates);
  const double slabs = schedule.pads ? std::ceil(size.steps / schedule.slab) : std::floor(size.steps / schedule.slab);
  const double unstaged = std::max(size.steps - slabs * schedule.slab, 0.0);
  // A group with fewer warps than the unit has schedulers leaves some idle, and a lone warp waits for its own results.
  const double schedulers_per_warp = rates.instructions * kWarp / schedule.items();
  const double alone = slab.cycles * (std::max(schedulers_per_warp - 1, 0.0) + schedulers_per_warp / 4);
  const double late = std::max(rates.memory_latency / (schedule.depth - 1) - slab.cycles, 0.0);
  const double drain =
      (schedule.has_panel ? kCyclesToRestartPanels : 0) + (schedule.copies_one_side() ? kCyclesForLateCopies : 0);
  const double waits = slabs * (rates.barrier_latency + late + alone + drain) + (2 + unstaged) * rates.memory_latency;
  // Transposed, a warp writes shorter runs.
  const double ending =
      (schedule.is_transposed ? 1.5 : 1.0) * schedule.totals() * schedule.items() * sizeof(float) / rates.cache_bytes;
  const double work = (slabs + 2 * unstaged / schedule.slab) * slab.cycles + ending;

  double groups = size.batch;
  for (size_t side = 0; side < 2; ++side) groups *= std::ceil(size.sides[side] / schedule.axes[side].extent());
  const double on_a_unit = std::ceil(groups / device.compute_units);
  const double together = std::min<double>(on_a_unit, resident_groups(schedule, shape, device));
  const double waiting = std::ceil(on_a_unit / together) * waits / together;
  return {on_a_unit * work + waiting, waiting > on_a_unit * work ? "waiting" : slab.limit};
}

}  // namespace landspout::ir::products
