#include <fmt/format.h>

#include <bit>

#include "ir/analysis/accumulation.h"
#include "ir/fold.h"
#include "ir/passes/loops/product_site.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// For each compute unit: two large tiles.
constexpr int64_t kTotalsToFill = int64_t{2} * 128 * 128;
constexpr int64_t kFewestParts = 8;
constexpr int64_t kShortestPart = 256;
constexpr int64_t kTeamsToFill = 4;
constexpr int64_t kLongSum = 1 << 14;

/// The steps of a part, a power of two; 0 if the product is better off whole.
int64_t choose_part(const ProductSite& site, PassContext& context) {
  Builder builder(site.root());
  Value* totals = count_iterations(builder, site.loops());
  Value* steps = count_iterations(builder, {site.fold});
  const auto fill = static_cast<int64_t>(std::bit_floor<uint64_t>(kTotalsToFill * context.device.compute_units));
  Speculation& speculation = context.speculation;
  if (!speculation.is_within(steps, {kFewestParts * kShortestPart, Nest::kMaxNarrowCount}, nullptr) ||
      !speculation.is_at_most(totals, fill / kFewestParts, nullptr))
    return 0;
  // Without tiles, a team of work-items shares each total's steps anyway.
  ProductSite tried = site;
  for (tried.row = 0; tried.row < site.rows.size() && !tried.product().is_two_sided();) ++tried.row;
  const bool is_tiled = tried.row < site.rows.size();
  if (!is_tiled && !(speculation.is_at_least(steps, kLongSum, nullptr) &&
                     speculation.is_at_most(totals, kTeamsToFill * context.device.compute_units, nullptr)))
    return 0;
  const int64_t parts = fill / magnitude(totals, 1, fill, nullptr, speculation);
  return std::max(magnitude(steps, 1, int64_t{1} << 30, nullptr, speculation) / parts, kShortestPart);
}

}  // namespace

bool split_steps(const ProductSite& site, PassContext& context) {
  const ForLoop fold = site.fold;
  if (!site.is_fixed(fold) || !site.is_fixed(site.columns) ||
      !may_leave_branches(*fold.node, *site.columns.node, context.speculation))
    return false;
  const std::optional<std::vector<Op>> combiners = find_accumulations(fold, context.options.fast_math).combiners();
  const int64_t length = combiners ? choose_part(site, context) : 0;
  const std::optional<std::vector<Node*>> inputs = site.computation(captures_of(*fold.node), *fold.node);
  if (!combiners || length == 0 || !inputs || !commutes(effects_of(*fold.node), effects_of(*site.root()))) return false;
  Builder builder(site.root());
  Value* part_length = builder.i32(static_cast<int32_t>(length));
  Value* parts = builder.op(Op::UDiv, {builder.sub(fold.high(), fold.low()), part_length});
  std::vector<Scratch::Range> ranges = site.row_ranges();
  ranges.emplace_back(site.columns.low(), site.columns.high());
  ranges.insert(ranges.begin(), {builder.i32(0), parts});
  const Scratch table(site.root(), ranges);
  if (!table.has_room(fold.node->results(), context.speculation)) return false;

  Values arrays;
  Values identities;
  for (const Value* total : fold.node->results()) {
    arrays.push_back(table.allocate(total->type));
    identities.push_back(builder.constant(total->type, identity_of(combiners->at(total->index), total->type)));
  }
  Values indices = Nest{site.loops()}.indices();
  for_all(builder, ranges, [&](const Values& chosen) {
    Cloner cloner;
    cloner.map(indices, {chosen.begin() + 1, chosen.end()});
    for (const Node* node : *inputs) cloner.clone(builder, *node);
    Value* first = builder.add(fold.low(), builder.mul(chosen[0], part_length));
    const ForLoop part =
        builder.for_loop(builder.i32(0), part_length, builder.i32(1), identities, [&](Value* step, Values carried) {
          carried.insert(carried.begin(), builder.add(first, step));
          cloner.map(fold.body().arguments(), carried);
          return cloner.clone_body(builder, fold.body());
        });
    for (size_t i = 0; i < arrays.size(); ++i)
      builder.store(arrays[i], table.place(builder, chosen), to_cell(builder, part.node->result(i)));
  });

  Value* rest = builder.add(fold.low(), builder.mul(parts, part_length));
  builder.move_before(fold.node);
  const ForLoop sum =
      builder.for_loop(builder.i32(0), parts, builder.i32(1), fold.initials(), [&](Value* part, Values totals) {
        indices.insert(indices.begin(), part);
        for (size_t i = 0; i < totals.size(); ++i) {
          Value* partial = from_cell(builder, builder.load(arrays[i], table.place(builder, indices)), totals[i]->type);
          totals[i] = builder.op(combiners->at(i), {totals[i], partial});
        }
        return totals;
      });
  context.applied(fold.node, fmt::format("the totals are few, so parts of {} steps are summed side by side", length));
  fold.node->set_operand(0, rest);
  for (size_t i = 0; i < arrays.size(); ++i) fold.node->set_operand(ForLoop::kFirstInitial + i, sum.node->result(i));
  return true;
}

}  // namespace landspout::ir
