#include "ir/passes/cpu/blocked_fold.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/passes/cpu/blocks.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kLargestBody = 200;
constexpr int kShortestSide = 16;
/// A block needs this many rows to repay its panel.
constexpr int kLeastRows = 32;
/// Steps that repay putting the totals aside.
constexpr int kShortestSlab = 256;
/// A fold that cannot be cut into slabs, and has more steps, gets no panel.
constexpr int kLongestWholeFold = 8192;
constexpr int kLargestPanelBytes = 512 * 1024;
constexpr int kMostPackedValues = 4;
/// Up to here, slabs and packed rows cost more time to compile than many runs get back.
constexpr int kMostTermsOfASmallProduct = 1 << 28;
/// Cores differ in speed, and blocks in their work.
constexpr int kBlocksPerThread = 4;
/// In the search for a last round that is full.
constexpr int kMostBlocksAlongASide = 1 << 14;
constexpr Interval kSafeSteps{-(1 << 29), 1 << 29};

class Planner {
 public:
  Planner(const Nest& nest, const Product& product, Extremes::Range steps, PassContext& context)
      : nest_(nest),
        product_(product),
        device_(context.device),
        speculation_(context.speculation),
        effects_(effects_of(*nest.root())),
        host_(nest.root()),
        plan_{.loop = product.fold,
              .rows = product.dimensions[1][0],
              .columns = product.dimensions[0][0],
              .steps = steps,
              .guards = conditions_of(*product.fold.node, *nest.loops.back().node),
              .has_uneven_rows = product.sides_of_range() != 0} {}

  std::optional<BlockedFold> plan() {
    const std::optional<Product::Term> term = product_.term();
    const bool has_fma = device_.vector_bytes > 16;
    const bool fuses_halves = has_fma && term && term->multiplies_halves();
    choose_tile(fuses_halves || (has_fma && term && term->product->attributes.relaxed));
    if (plan_.vectors == 0 || size_of(*nest_.root()) > kLargestBody || !is_long(nest_.count(plan_.rows)) ||
        !(join_dimensions(nest_, product_.dimensions[0], kShortestSide, plan_.tile, speculation_) ||
          is_long(nest_.count(plan_.columns))))
      return std::nullopt;
    const int even = plan_.strip == 4 ? 4 : 2;
    plan_.last_strip = speculation_.is_multiple(nest_.count(plan_.rows), even) ? even : 1;
    plan_.has_whole_tiles = speculation_.is_multiple(nest_.count(plan_.columns), plan_.tile);
    leave_branches();
    if (fuses_halves) fuse(*term);
    choose_panels();
    choose_blocks();
    if (!plan_.packed[0].empty()) find_own_steps();
    return plan_;
  }

 private:
  bool is_long(Value* count) const { return speculation_.is_at_least(count, kShortestSide, nest_.root()); }

  /// Four rows of totals take half of the vector registers, of which there are 32 with 64 bytes and else 16. Fused
  /// multiply-adds would then outrun the cache, so they get six rows.
  void choose_tile(bool is_fused) {
    int words = 0;
    for (const Value* total : plan_.loop.node->results()) words += std::max(1, bit_width(total->type) / 32);
    plan_.strip = is_fused ? 6 : 4;
    plan_.vectors = static_cast<int>(std::bit_floor<unsigned>((device_.vector_bytes == 64 ? 4 : 2) / words));
    plan_.tile = plan_.vectors * lane_count(device_);
  }

  /// Moves the fold, and what precedes it, before the branches around it.
  void leave_branches() const {
    Node* statement = plan_.loop.node;
    while (statement->parent() != &nest_.body()) statement = statement->owner();
    if (statement == plan_.loop.node) return;
    for (Node* node : nodes_before(*plan_.loop.node->next(), *statement)) node->move_before(statement);
  }

  void fuse(const Product::Term& term) const {
    Builder builder(term.step.node);
    Value* weight = term.step.node->op == Op::Sub ? builder.op(Op::Neg, {term.factors[1]}) : term.factors[1];
    term.step.node->replace_with({builder.op(Op::Fma, {term.factors[0], weight, plan_.loop.carried(0)})});
    if (term.product->result()->uses.empty()) term.product->erase();
  }

  /// What the load, or the branch around it, is turned into before it meets the other side.
  Value* outcome_of(const Node* load, Product::Sides side) const {
    while (load->owner()->op == Op::If) load = load->owner();
    if (load->results().size() != 1) return nullptr;
    Value* value = load->result();
    while (value->uses.size() == 1 && is_pure(value->uses[0].node->op) &&
           value->uses[0].node->parent() == load->parent() && product_.sides_of(value->uses[0].node->result()) == side)
      value = value->uses[0].node->result();
    return load->owner() == plan_.loop.node && product_.sides_of(value) == side ? value : nullptr;
  }

  /// A panel also holds steps that some of the block's rows lack.
  bool may_compute_ahead(const std::vector<Node*>& nodes) const {
    const bool is_even = plan_.steps.least == plan_.loop.low() && plan_.steps.greatest == plan_.loop.high();
    return (is_even || is_covered_by_proofs(plan_.loop, plan_.steps, speculation_)) &&
           std::ranges::all_of(nodes, [&](const Node* node) {
             const Effects own = effects_of(*node);
             return own.is_harmless() && commutes(own, effects_) && !escapes(*node) && !contains(*node, Op::Alloc) &&
                    node->op != Op::Alloc && (is_even || may_run_anywhere(*node, speculation_));
           });
  }

  void find_packed(size_t side) {
    Value* across = nest_.index(side == 0 ? plan_.columns : plan_.rows);
    std::vector<Packed>& all = plan_.packed[side];
    for (const Node* load : product_.loads[side]) {
      Value* value = outcome_of(load, 1U << side);
      if (value == nullptr || std::ranges::count(all, value, &Packed::value) != 0 || all.size() == kMostPackedValues)
        continue;
      const auto moves_by_one = [&](Value* index) {
        return load->owner() == plan_.loop.node &&
               Variance(*nest_.root(), {index}).stride(load->operand(1), index) == Polynomial(1);
      };
      const bool is_loaded = value->node == load;
      Packed packed{value, is_loaded ? load->operand(0)->buffer.element : cell_of(value->type),
                    slice(nodes_before(*value->node->next(), *nest_.loops.back().node), {value},
                          [](const Node*) { return false; }),
                    moves_by_one(across), Polynomial::of(load->operand(1)).stride(plan_.loop.index()) == Polynomial(1)};
      // A strip reads rows that lie along the fold from where they are.
      const bool is_regular = packed.lies_along_side || (packed.lies_along_fold && !is_loaded);
      const bool gains =
          side == 0 || (is_regular && (is_large_ || plan_.has_slabs || value->defined_by(Op::HalfToFloat) != nullptr));
      if (gains && may_compute_ahead(packed.computation)) all.push_back(std::move(packed));
    }
  }

  /// Each slab computes again what comes before the fold.
  bool may_cut_into_slabs() const {
    const auto is_light = [&](const Node* node) {
      return effects_of(*node).is_harmless() && !escapes(*node) && (node == plan_.loop.node || !has_loop(*node)) &&
             !any_within(*node, [](const Node* inner) { return inner->op == Op::Alloc; });
    };
    return std::ranges::all_of(nodes_before(*plan_.loop.node->next(), *nest_.loops.back().node), is_light);
  }

  void choose_panels() {
    const auto is_safe = [&](Value* step) { return speculation_.is_within(step, kSafeSteps, nest_.root()); };
    if (!plan_.loop.step()->is_constant(1) || plan_.loop.index()->type != Type::I32 || !is_safe(plan_.steps.least) ||
        !is_safe(plan_.steps.greatest))
      return;
    find_packed(0);
    if (plan_.packed[0].empty()) return;
    int bytes = 0;
    for (const Packed& packed : plan_.packed[0]) bytes += size_of(packed.cell);
    cached_cells_ =
        static_cast<int>(std::bit_floor<unsigned>(std::min(device_.cache_bytes / 2, kLargestPanelBytes) / bytes));
    cached_cells_ = std::max(cached_cells_, kShortestSlab * plan_.tile);
    steps_ = host_.max(host_.sub(plan_.steps.greatest, plan_.steps.least), host_.i32(1));
    Value* terms =
        host_.mul(host_.convert(total_count(nest_, speculation_), Type::I64), host_.convert(steps_, Type::I64));
    is_large_ = !speculation_.is_at_most(terms, kMostTermsOfASmallProduct, nest_.root());
    plan_.longest_slab = std::max(cached_cells_ / plan_.tile, 2 * kShortestSlab);
    const bool is_short =
        speculation_.is_at_most(steps_, is_large_ ? 2 * kShortestSlab : plan_.longest_slab, nest_.root());
    plan_.has_slabs = !is_short && may_cut_into_slabs();
    if (is_short || plan_.has_slabs) {
      find_packed(1);
    } else {
      plan_.longest_slab = kLongestWholeFold;
      if (!speculation_.is_at_most(steps_, kLongestWholeFold, nest_.root())) plan_.packed = {};
    }
    plan_.panel_cells = plan_.longest_slab * plan_.tile;
    if (scratch_bytes() > device_.local_memory_bytes) {
      plan_.packed = {};
      plan_.has_slabs = false;
    }
  }

  int64_t scratch_bytes() const {
    int64_t bytes = 0;
    for (size_t side = 0; side < 2; ++side) {
      for (const Packed& packed : plan_.packed[side]) bytes += int64_t{plan_.packed_cells(side)} * size_of(packed.cell);
    }
    for (const Value* total : plan_.has_slabs ? plan_.loop.node->results() : Values())
      bytes += int64_t{BlockedFold::kMostTotals} * size_of(cell_of(total->type));
    return bytes;
  }

  Value* share(Value* count, Value* parts) { return host_.divide_rounding_up(count, parts); }
  Value* share(Value* count, int parts) { return share(count, host_.i32(parts)); }
  Value* clamp(Value* value, int least, int most) {
    return host_.min(host_.max(value, host_.i32(least)), host_.i32(most));
  }
  Value* quotient(Value* count, Value* divisor) { return host_.op(Op::UDiv, {count, divisor}); }

  /// Blocks are as large as the panel and the number of threads allow, since each packs its own sides.
  void choose_blocks() {
    const int threads = device_.compute_units;
    Value* round = host_.i32(threads);  // The blocks of one product that give each thread one.
    for (size_t d = 0; d < nest_.depth(); ++d) {
      if (d != plan_.rows && d != plan_.columns) round = share(round, nest_.count(d));
    }
    round = host_.max(round, host_.i32(1));
    Value* wanted = host_.mul(round, kBlocksPerThread);
    Value* rows = nest_.count(plan_.rows);
    Value* tiles = share(nest_.count(plan_.columns), plan_.tile);

    // Tiles side by side share the rows, which the cache of a small product holds anyway.
    const bool is_wide = !plan_.packed[0].empty() && (is_large_ || plan_.has_slabs || !plan_.packed[1].empty());
    Value* most_tiles = host_.i32(1);
    if (is_wide) {
      most_tiles =
          clamp(quotient(host_.i32(cached_cells_ / plan_.tile), plan_.has_slabs ? host_.i32(kShortestSlab) : steps_), 1,
                BlockedFold::kMostColumns / plan_.tile);
    }
    const auto square =
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::ceil(std::sqrt(kBlocksPerThread * threads)))));
    Value* across =
        host_.max(host_.min(round, host_.i32(square)), share(wanted, host_.max(share(rows, kLeastRows), host_.i32(1))));
    across = host_.max(host_.max(across, share(tiles, most_tiles)), host_.i32(1));
    Value* tiles_of_a_block =
        !is_wide ? most_tiles : clamp(share(tiles, across), 1, BlockedFold::kMostColumns / plan_.tile);
    plan_.width = host_.mul(tiles_of_a_block, plan_.tile);

    // More blocks cost little if they fill the last round.
    across = clamp(share(tiles, tiles_of_a_block), 1, kMostBlocksAlongASide);
    Value* down =
        clamp(host_.max(share(wanted, across), share(rows, BlockedFold::kMostRows)), 1, kMostBlocksAlongASide);
    down = host_.max(quotient(host_.mul(share(host_.mul(across, down), round), round), across), down);
    Value* strips = share(share(rows, down), plan_.strip);
    plan_.height =
        host_.mul(clamp(strips, kLeastRows / plan_.strip, BlockedFold::kMostRows / plan_.strip), plan_.strip);

    if (plan_.packed[0].empty()) return;
    plan_.slab =
        plan_.has_slabs ? share(steps_, share(steps_, quotient(host_.i32(cached_cells_), plan_.width))) : steps_;
  }

  void find_own_steps() {
    Region& formula = *(plan_.own_steps = &host_.node(Op::Block)->add_region());
    for (int i = 0; i < 4; ++i) formula.add_argument(Type::I32);
    Builder builder(formula);
    Extremes extremes(builder, speculation_, [&](Value* value) -> std::optional<Extremes::Range> {
      if (value == nest_.index(plan_.columns)) return {{formula.argument(0), formula.argument(1)}};
      if (value == nest_.index(plan_.rows)) return {{formula.argument(2), formula.argument(3)}};
      if (nest_.root()->defines_inside(value) && std::ranges::count(nest_.indices(), value) == 0) return std::nullopt;
      return {{value, value}};
    });
    Value* least = extremes.of(plan_.loop.low()).value_or(plan_.steps).least;
    Value* greatest = extremes.of(plan_.loop.high()).value_or(plan_.steps).greatest;
    Value* has_work = builder.lt(least, greatest);
    for (const Condition& guard : plan_.guards) has_work = builder.both(has_work, extremes.may_hold(guard));
    builder.yield({least, builder.select(has_work, greatest, least)});
  }

  const Nest& nest_;
  const Product& product_;
  const DeviceTraits& device_;
  Speculation& speculation_;
  Effects effects_;
  Builder host_;
  BlockedFold plan_;
  Value* steps_ = nullptr;
  bool is_large_ = false;
  int cached_cells_ = 0;  // Of each value of the columns.
};

}  // namespace

std::optional<BlockedFold> plan_blocks(const Nest& nest, PassContext& context) {
  const std::vector<size_t> order = dimensions_by_stride(nest, Variance(*nest.root(), nest.indices()));
  for (const Product& product : products_in(nest.loops, order)) {
    const ForLoop loop = product.fold;
    const bool is_plain = loop.node->parent() == &nest.body() && !nest.root()->defines_inside(loop.low()) &&
                          !nest.root()->defines_inside(loop.high());
    if (nest.root()->defines_inside(loop.step()) || (product.sides_of_range() & 1) != 0 ||
        (!is_plain && !product.is_two_sided()))
      continue;
    const std::optional<Extremes::Range> steps = hull_of(loop, nest.loops, context.speculation);
    if (steps && (is_plain || loop.step()->is_constant(1)) &&
        may_leave_branches(*loop.node, *nest.loops.back().node, context.speculation))
      return Planner(nest, product, *steps, context).plan();
  }
  return std::nullopt;
}

}  // namespace landspout::ir
