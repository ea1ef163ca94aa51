#include "ir/passes/gpu/products/choose.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/analysis/cost.h"
#include "ir/passes/gpu/products/cost.h"
#include "ir/passes/gpu/products/group.h"
#include "ir/warp_operations.h"

namespace landspout::ir::products {
namespace {

constexpr int kNarrowestSide = 8;
constexpr int kShortestSlab = 8;
constexpr int kLongestSlab = 128;
/// Long slabs spare scalar code barriers and waits, which matter only if its steps are light.
constexpr int kMostTermsOfALongSlab = 256;
constexpr int kMostUnrolledInstructions = 1024;
constexpr int kMostScalarRegisters = 136;
constexpr int kMostTensorRegisters = 232;
constexpr int kMostPanelRegisters = 240;
constexpr int kMostNodesInAStep = 1024;
constexpr int kMostNodes = 4096;
/// Stands for a count that the arguments do not bound.
constexpr double kUsualCount = 1024;

/// Along side 0 and side 1.
using Pair = std::array<int, 2>;

/// The schedules of a unit are all combinations of these.
struct Choices {
  std::vector<Pair> items;
  std::vector<Pair> copies;
  std::vector<int> slabs;
  std::vector<int> async_depths;
};

Choices choices_of(Unit unit) {
  if (unit == Unit::Scalar) {
    return {{{16, 16}, {32, 8}, {8, 32}, {16, 8}, {8, 16}, {8, 8}},
            {{8, 8}, {8, 4}, {4, 8}, {8, 2}, {2, 8}, {4, 4}, {4, 2}, {2, 4}, {2, 2}, {2, 1}, {1, 2}, {1, 1}},
            {64, 32, 16, 8},
            {3}};
  }
  const std::vector<Pair> warps = {{8, 32}, {16, 16}, {8, 16}, {16, 8}, {4, 32}};
  if (unit == Unit::Byte) return {warps, {{16, 8}, {8, 8}, {8, 4}, {4, 2}}, {128, 64, 32}, {3, 4}};
  if (unit == Unit::Half) return {warps, {{16, 8}, {8, 8}, {16, 4}, {8, 4}, {4, 2}}, {64, 32}, {3, 4}};
  return {warps, {{8, 8}, {8, 4}, {4, 2}}, {32, 16}, {3, 4}};
}

/// Each warp takes all columns, and a slab fills the lines of the panel.
Choices choices_with_panel(Unit unit) {
  const std::vector<Pair> warps = {{4, 32}, {4, 64}};
  if (unit == Unit::Tf32) return {warps, {{32, 2}, {16, 2}, {16, 4}}, {kPanelLineBytes / 4}, {}};
  return {warps, {{64, 2}, {32, 4}, {32, 2}, {16, 2}}, {kPanelLineBytes / (unit == Unit::Half ? 2 : 1)}, {3, 4}};
}

struct Candidate {
  Schedule schedule;
  Estimate estimate;
};

class Chooser {
 public:
  Chooser(const Nest& nest, const FoldShape& shape, PassContext& context)
      : nest_(nest),
        shape_(shape),
        transposed_(shape.transposed()),
        context_(context),
        speculation_(context.speculation),
        nodes_(cost_of(*nest.root()) - (shape.term ? cost_of(*shape.fold().node) : 0)),
        nodes_in_a_step_(cost_of(*shape.fold().node)) {}

  std::optional<Schedule> choose() {
    if (const std::string_view obstacle = measure(); !obstacle.empty()) return decline(obstacle);
    add_candidates(shape_, Unit::Scalar, false);
    if (const std::optional<Unit> unit = tensor_unit()) {
      add_candidates(shape_, *unit, false);
      if (context_.device.has_panel_products) {
        add_candidates(shape_, *unit, true);
        add_candidates(transposed_, *unit, true);
      }
    }
    std::ranges::sort(candidates_, {}, [](const Candidate& candidate) { return candidate.estimate.cycles; });
    if (candidates_.empty()) return decline("its shared values do not fit in local memory");
    const Schedule& best = candidates_.front().schedule;
    if (!speculation_.is_at_most(Group::count(nest_, best.is_transposed ? transposed_ : shape_, best),
                                 std::min<int64_t>(context_.device.max_group_count[0], Nest::kMaxNarrowCount),
                                 nest_.root()))
      return decline("the tiles exceed the device's limits");
    explain();
    return best;
  }

 private:
  std::nullopt_t decline(std::string_view why) const {
    context_.declined(shape_.fold().node, std::string(why));
    return std::nullopt;
  }

  double sample(Value* count) const {
    const int64_t most = speculation_.peek(count, nest_.root()).high;
    return most < Nest::kMaxNarrowCount ? static_cast<double>(most) : kUsualCount;
  }

  /// Ranks by the present sizes, and leaves those of another magnitude to another program. Returns what rules out
  /// tiles.
  std::string_view measure() {
    Builder builder(shape_.fold().node);
    Value* steps = builder.trip_count(shape_.steps.least, shape_.steps.greatest, builder.i32(1));
    for (longest_slab_ = kLongestSlab; longest_slab_ >= kShortestSlab; longest_slab_ /= 2) {
      if (speculation_.is_within(steps, {longest_slab_, Nest::kMaxNarrowCount}, nest_.root())) break;
    }
    if (longest_slab_ < kShortestSlab) return "the loop is too short to tile";
    if (!speculation_.is_at_most(shape_.steps.greatest, Nest::kMaxNarrowCount, nest_.root()))
      return "the loop's index is too large";
    size_.steps = shape_.product.sides_of_range() != 0 ? sample(steps) / 2 : sample(steps);
    size_.batch = 1;
    for (const size_t dimension : shape_.product.batch) size_.batch *= sample(nest_.count(dimension));
    for (size_t side = 0; side < 2; ++side) {
      Value* count = shape_.operands[side].count;
      if (!speculation_.is_at_least(count, kNarrowestSide, nest_.root())) return "the nest is too narrow to tile";
      magnitude(count, 2 * kNarrowestSide, 16 * kNarrowestSide, nest_.root(), speculation_);
      size_.sides[side] = sample(count);
    }
    const auto fill = static_cast<int64_t>(std::bit_ceil<uint64_t>(items_to_fill(context_.device)));
    magnitude(total_count(nest_, speculation_), fill / 4, 16 * fill, nest_.root(), speculation_);
    return "";
  }

  std::optional<Unit> tensor_unit() const {
    if (!context_.device.has_matrix_pipeline || !shape_.term) return std::nullopt;
    if (shape_.multiplies_bytes()) return Unit::Byte;
    if (shape_.term->product->result()->type != Type::F32) return std::nullopt;
    if (shape_.term->step.node->attributes.relaxed) return shape_.multiplies_halves() ? Unit::Half : Unit::Tf32;
    context_.declined(shape_.fold().node, "tensor cores round in their own way, so they need --fast-math");
    return std::nullopt;
  }

  bool fits(const Schedule& schedule, const FoldShape& shape) const {
    const DeviceTraits& device = context_.device;
    const bool is_scalar = schedule.unit == Unit::Scalar;
    const bool is_small = schedule.totals() * nodes_ <= kMostNodes * (is_scalar ? 1 : 2) &&
                          (shape_.term || schedule.totals() * nodes_in_a_step_ <= kMostNodesInAStep) &&
                          registers_of(schedule, shape) <= (is_scalar            ? kMostScalarRegisters
                                                            : schedule.has_panel ? kMostPanelRegisters
                                                                                 : kMostTensorRegisters);
    if (is_scalar && schedule.slab > 2 * kShortestSlab && schedule.slab * schedule.totals() > kMostTermsOfALongSlab)
      return false;
    // A few bytes are kept for what later passes add.
    return (is_small || schedule.totals() == 1) && schedule.local_bytes() + 64 <= device.local_memory_bytes &&
           schedule.items() <= std::min(device.max_group_size, device.max_group_extent[0]);
  }

  void consider(Schedule schedule, const FoldShape& shape) {
    if (schedule.slab > longest_slab_ || !complete(schedule, shape) || !fits(schedule, shape)) return;
    const bool is_light =
        2 * kShortestSlab * schedule.totals() * instructions_of_a_step(shape_) <= kMostUnrolledInstructions;
    schedule.unroll = std::min(schedule.slab, is_light ? 2 * kShortestSlab : kShortestSlab);
    Size size = size_;
    if (shape.is_transposed) std::swap(size.sides[0], size.sides[1]);
    const Estimate cost = estimate(schedule, shape, size, context_.device);
    candidates_.push_back({std::move(schedule), cost});
  }

  void add_candidates(const FoldShape& shape, Unit unit, bool has_panel) {
    const Choices choices = has_panel ? choices_with_panel(unit) : choices_of(unit);
    for (const Pair items : choices.items) {
      for (const Pair copies : choices.copies) {
        for (const int slab : choices.slabs) {
          Schedule schedule{.unit = unit, .has_panel = has_panel, .slab = slab};
          for (size_t side = 0; side < 2; ++side) schedule.axes[side] = {.items = items[side], .copies = copies[side]};
          consider(schedule, shape);
          schedule.stagings[1].copies_async = true;
          if (has_panel) consider(schedule, shape);
          schedule.stagings[0].copies_async = true;
          for (const int depth : choices.async_depths) {
            schedule.depth = depth;
            if (context_.device.has_matrix_pipeline) consider(schedule, shape);
          }
        }
      }
    }
  }

  /// The rivals are the best with another tile, and the best with another unit.
  void explain() const {
    const Candidate& best = candidates_.front();
    context_.applied(shape_.fold().node, "folds " + describe(best.schedule));
    const auto remark_on_first = [&](const auto& differs) {
      const auto rival = std::ranges::find_if(candidates_, differs, &Candidate::schedule);
      if (rival == candidates_.end()) return;
      context_.declined(shape_.fold().node,
                        fmt::format("{} would take {:.2f} times as long, mostly for {}", describe(rival->schedule),
                                    rival->estimate.cycles / best.estimate.cycles, rival->estimate.limit));
    };
    const auto tile = [](const Schedule& schedule) {
      return Pair{schedule.axes[0].extent(), schedule.axes[1].extent()};
    };
    remark_on_first([&](const Schedule& s) { return s.unit == best.schedule.unit && tile(s) != tile(best.schedule); });
    remark_on_first([&](const Schedule& s) { return s.unit != best.schedule.unit; });
  }

  const Nest& nest_;
  const FoldShape& shape_;
  FoldShape transposed_;  // Either side may become the panel.
  PassContext& context_;
  Speculation& speculation_;
  int nodes_;
  int nodes_in_a_step_;
  int longest_slab_ = 0;
  Size size_{};
  std::vector<Candidate> candidates_;
};

}  // namespace

std::optional<Schedule> choose_schedule(const Nest& nest, const FoldShape& shape, PassContext& context) {
  return Chooser(nest, shape, context).choose();
}

}  // namespace landspout::ir::products
