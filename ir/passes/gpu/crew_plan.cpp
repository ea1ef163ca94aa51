#include "ir/passes/gpu/crew_plan.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/analysis/accumulation.h"
#include "ir/analysis/cost.h"
#include "ir/analysis/producer.h"
#include "ir/passes/gpu/alignment.h"
#include "ir/passes/gpu/rates.h"
#include "ir/passes/gpu/step_order.h"
#include "ir/transform/rewrite.h"
#include "ir/transform/scan.h"

namespace landspout::ir {
namespace {

using Kind = SharedLoop::Kind;

constexpr double kUnknownTrips = 16;
constexpr int kMostCopies = 8;
constexpr int kCopiesOfAPart = 4;
constexpr int kMostRoundCost = 512;
constexpr double kCyclesOfAnOperation = 4;  // If the next one needs it.
constexpr double kSectorBytes = 32;
/// The steps of an inner loop whose loads are on their way together.
constexpr double kStepsPerWait = 8;
constexpr int kScanLaunches = 3;
constexpr int kCellBytes = sizeof(Bits);

bool needs_the_host(const Node* node) {
  const bool is_effect = class_of(node->op) == OpClass::Effect && node->op != Op::Guard;
  return is_effect || node->op == Op::Grid || node->op == Op::Sort || node->op == Op::Copy || node->attributes.ordered;
}

}  // namespace

void CrewCost::add(const CrewCost& other, double times) {
  alone += times * other.alone;
  latency += times * other.latency;
  load += times * other.load;
  apart += times * other.apart;
  shared_loops += other.shared_loops;
  local_bytes += other.local_bytes;
  repeats |= other.repeats;
  is_bounded &= other.is_bounded;
  is_possible &= other.is_possible;
}

const SharedLoop* CrewPlan::find(const Node* node) const {
  const auto found = shared_.find(node);
  return found != shared_.end() ? &found->second : nullptr;
}

std::optional<double> CrewPlan::most_trips(Node* loop) {
  if (loop->op != Op::For) return std::nullopt;
  Value* trips = Builder(loop).trip_count(loop->operand(0), loop->operand(1), loop->operand(2));
  const int64_t most = context_.speculation.peek(trips, loop).high;
  if (most > most_trips_) return std::nullopt;
  magnitude(trips, 1, 2 * most_trips_, loop, context_.speculation);
  return static_cast<double>(std::max<int64_t>(most, 0));
}

CrewPlan::Work CrewPlan::work_of(const Region& region, const Variance& variance, const Value* index) {
  Work work;
  bool loads = false;
  for (Node* node : region.nodes()) {
    work.operations += own_cost(*node);
    loads |= node->op == Op::Load;
    if (is_access(node->op)) {
      int64_t stride = node->op == Op::Atomic ? INT32_MAX : stream_stride(*node, index, variance);
      if (stride > kMostStreamStride && node->op != Op::Atomic && stays_close(node->operand(1), index, variance))
        stride = 1;
      work.bytes += std::min(static_cast<double>(stride) * size_of(node->operand(0)->buffer.element), kSectorBytes);
    }
    const std::optional<double> trips = is_loop(node->op) ? most_trips(node) : 1;
    work.is_known &= trips.has_value();
    for (const Region* inner : node->regions()) {
      const Work within = work_of(*inner, variance, index);
      work.operations += trips.value_or(1) * within.operations;
      work.bytes += trips.value_or(1) * within.bytes;
      work.waits += std::ceil(trips.value_or(1) / kStepsPerWait) * within.waits;
      work.is_known &= within.is_known;
    }
  }
  work.waits += loads ? 1 : 0;
  return work;
}

std::optional<SharedLoop> CrewPlan::classify(ForLoop loop) {
  Node* node = loop.node;
  if (escapes(*node) || loop.body().last()->op != Op::Yield) return std::nullopt;
  if (is_parallel_for(node)) {
    std::vector<ForLoop> loops = perfect_nest(node);
    const auto varies = [&](const Value* value) { return node->defines_inside(value); };
    const auto is_ragged = [&](ForLoop inner) { return std::ranges::any_of(inner.node->operands(), varies); };
    loops.erase(std::find_if(loops.begin() + 1, loops.end(), is_ragged), loops.end());
    return SharedLoop{Kind::Spread, loops, node->attributes.combiners};
  }
  if (any_within(loop.body(), is_launched)) return std::nullopt;
  const Effects effects = effects_of(*node);
  const std::optional<std::vector<Op>> combiners = free_combiners(loop);
  if (combiners)
    return has_free_steps(loop, context_) ? std::optional<SharedLoop>({Kind::Spread, {loop}, *combiners})
                                          : std::nullopt;
  if (effects.is_harmless() && !contains(*node, Op::Loop) &&
      can_scan(loop, find_accumulations(loop, context_.options.fast_math)))
    return SharedLoop{Kind::Parts, {loop}};
  if (effects.may_throw || node->attributes.role == Role::Accumulating) return std::nullopt;
  std::optional<RowLoop> row = as_row_loop(node, Variance(*node, {loop.index()}), loop.index(), context_);
  return row ? std::optional<SharedLoop>({Kind::Ordered, {loop}, {}, row}) : std::nullopt;
}

std::optional<CrewCost> CrewPlan::share(ForLoop loop) {
  std::optional<SharedLoop> shared = classify(loop);
  if (!shared) return std::nullopt;
  double count = 1;
  for (const ForLoop level : shared->loops) {
    // A fold may be of any length.
    const bool is_long_fold = shared->row && shared->row->length > 0;
    const std::optional<double> trips = most_trips(level.node);
    if (!trips && !is_long_fold) return std::nullopt;
    count *= trips.value_or(static_cast<double>(most_trips_));
  }
  const ForLoop innermost = shared->loops.back();
  const Work each = work_of(innermost.body(), Variance(*loop.node, {innermost.index()}), innermost.index());
  if (!each.is_known || count > static_cast<double>(most_trips_)) return std::nullopt;

  const int staged_bytes = shared->row ? static_cast<int>(shared->row->staged.size()) * kCellBytes : 0;
  // Side by side, a later iteration could fail one check before an earlier one fails another.
  const std::vector<Node*> guards = collect(*loop.node, Op::Guard);
  const bool has_ordered_checks = guards.size() > 1 || (!guards.empty() && has_loop(innermost.body()));
  const int most_copies = has_ordered_checks            ? 1
                          : shared->kind == Kind::Parts ? kCopiesOfAPart
                          : shared->row                 ? std::max(1, 4 * kCellBytes / staged_bytes)
                                                        : kMostCopies;
  const int wanted = static_cast<int>(std::ceil(count / lanes_));
  shared->copies = std::max(1, std::min({most_copies, wanted, kMostRoundCost / (ir::cost_of(*loop.node) + 1)}));

  const GpuRates rates = rates_of(context_.device.gpu_kind);
  const double wait = rates.memory_latency / 2;  // It is in the cache.
  const double iteration = each.operations * kCyclesOfAnOperation + each.waits * wait;
  const bool combines = loop.carried_count() > 0;
  CrewCost cost{
      .alone = count * (each.operations * kCyclesOfAnOperation + each.waits * wait / kStepsPerWait),
      .latency = std::ceil(count / lanes_ / shared->copies) * iteration +
                 rates.barrier_latency * (combines ? std::bit_width<unsigned>(lanes_) : 1),
      .load = count * std::max(each.operations / (rates.instructions * kWarp), each.bytes / rates.cache_bytes),
      .shared_loops = 1,
      .local_bytes =
          (lanes_ + 4) * (2 * static_cast<int>(loop.carried_count()) * kCellBytes + shared->copies * staged_bytes)};
  if (shared->row) cost.latency += count * static_cast<double>(shared->row->fold.size()) * kCyclesOfAnOperation;
  if (is_launched(loop.node)) {
    const int launches = is_parallel_for(loop.node) ? 1 : kScanLaunches;
    cost.apart = launches * rates.launch + std::min(iteration, 4 * wait) + cost.load / context_.device.compute_units;
  } else if (cost.together() < cost.alone) {
    cost.apart = cost.alone;
  } else {
    return std::nullopt;
  }
  shared_.emplace(loop.node, std::move(*shared));
  return cost;
}

CrewCost CrewPlan::weigh(Node* node) {
  if (node->regions().empty()) {
    const double wait =
        node->op == Op::Load ? rates_of(context_.device.gpu_kind).memory_latency / 2 / kStepsPerWait : 0;
    const double cycles = own_cost(*node) * kCyclesOfAnOperation + wait;
    return {.alone = cycles,
            .latency = cycles,
            .load = 1.0 * lanes_ / (4 * kWarp),
            .apart = cycles,
            .is_possible = !needs_the_host(node)};
  }
  if (node->op == Op::For && !any_within(*node, needs_the_host)) {
    if (const std::optional<CrewCost> cost = share({node})) return *cost;
  }
  CrewCost cost{.is_possible = !is_launched(node)};
  if (!cost.is_possible) return cost;
  const std::optional<double> trips = is_loop(node->op) ? most_trips(node) : 1;
  for (const Region* region : node->regions()) cost.add(cost_of(region->nodes()), trips.value_or(kUnknownTrips));
  cost.is_bounded &= trips.has_value();
  cost.repeats |= is_loop(node->op) && cost.shared_loops > 0;
  return cost;
}

const CrewCost& CrewPlan::cost_of(Node* node) {
  if (!costs_.contains(node)) {
    const CrewCost cost = weigh(node);
    costs_.emplace(node, cost);
  }
  return costs_.at(node);
}

CrewCost CrewPlan::cost_of(const std::vector<Node*>& nodes) {
  CrewCost cost;
  int serial_kernels = 0;
  bool is_in_kernel = false;
  bool has_launch = false;
  for (Node* node : nodes) {
    cost.add(cost_of(node));
    const bool launches = any_within(*node, is_launched);
    const bool needs_kernel = !launches && (has_loop(*node) || !effects_of(*node).writes.empty());
    serial_kernels += needs_kernel && !is_in_kernel;
    is_in_kernel = needs_kernel || (is_in_kernel && !launches);
    has_launch |= launches;
  }
  if (has_launch) cost.apart += serial_kernels * rates_of(context_.device.gpu_kind).launch;
  return cost;
}

}  // namespace landspout::ir
