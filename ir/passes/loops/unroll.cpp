#include "ir/passes/loops/unroll.h"

#include <ranges>

#include "ir/analysis/affine.h"
#include "ir/analysis/product.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/transform/nest.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr int64_t kMaxRegisters = 64;
constexpr int64_t kMaxNodes = 768;
constexpr int64_t kFewestRounds = 1024;

bool is_leaf(const Node& loop) {
  return collect_if(loop,
                    [](const Node* node) { return is_loop(node->op) || node->op == Op::Alloc || is_math(node->op); })
      .empty();
}

/// Whether the loop walks an array of one work-item of a group. Only constant indices let that stay in registers.
bool walks_private_array(ForLoop loop, const DeviceTraits& device) {
  const auto walks = [&](const Node* node) {
    return is_access(node->op) && node->operand(0)->buffer.space == Space::Private && node->operand(1) == loop.index();
  };
  return device.has_work_groups && loop.low()->is_constant(0) && enclosing(loop.node, Op::Grid) != nullptr &&
         !collect_if(*loop.node, walks).empty();
}

/// Whether the loop reads the same row again in each round of the loop around it, as a search for the nearest point
/// does. Unrolled, it reads that row once.
bool rereads_row(ForLoop loop) {
  const ForLoop around{loop.node->owner()};
  if (around.node->op != Op::For || around.kind() != LoopKind::Sequential || around.carried_count() == 0) return false;
  Node* rows = around.node->owner();
  return rows != nullptr && is_parallel_for(rows) && is_product({rows}, around, loop);
}

/// The trip count of `for (i = item; i < length; i += size)`, if that is the same for every item below the size.
std::optional<int64_t> shared_trip_count(ForLoop loop, int64_t most, Speculation& speculation) {
  const int64_t step = loop.step()->bits;
  if (step <= 1 || !loop.high()->is_constant() || loop.high()->bits % step != 0) return std::nullopt;
  const int64_t trips = loop.high()->bits / step;
  const bool is_short = trips >= 1 && trips <= most;
  return is_short && speculation.is_within(loop.low(), {0, step - 1}, loop.node) ? std::optional(trips) : std::nullopt;
}

/// The trip count, if it is short and may be taken as a constant.
std::optional<int64_t> short_trip_count(ForLoop loop, int64_t most, const PassContext& context) {
  Speculation& speculation = context.speculation;
  if (!loop.step()->is_constant()) return std::nullopt;
  if (const std::optional<int64_t> trips = shared_trip_count(loop, most, speculation)) return trips;
  Builder builder(loop.node);
  // `i - r` to `i + r + 1` has a fixed length although neither end is fixed. The ends must not have wrapped, though.
  Value* span = (Polynomial::of(loop.high()) - Polynomial::of(loop.low())).build(builder, loop.low()->type);
  const Interval sample = speculation.peek(span, nullptr);
  if (!sample.is_point() || (!span->is_constant() && !context.options.may_bake)) return std::nullopt;
  if (!speculation.is_within(span, {1, most * std::min<int64_t>(loop.step()->bits, INT32_MAX)}, nullptr))
    return std::nullopt;
  if (!speculation.is_exact(Op::Add, loop.low(), span, loop.node)) return std::nullopt;
  return (*speculation.pin(span) - 1) / loop.step()->bits + 1;
}

void expand(ForLoop loop, int64_t trips, Speculation& speculation) {
  Builder builder(loop.node);
  Value* low = loop.low();
  if (speculation.peek(low, nullptr).is_within({-kMostUnrolledTrips, kMostUnrolledTrips})) {
    if (const std::optional<Bits> bits = speculation.pin(low)) low = builder.constant(low->type, *bits);
  }
  Values carried = loop.initials();
  for (int64_t trip = 0; trip < trips; ++trip) {
    Cloner cloner;
    cloner.map(loop.index(), builder.add(low, trip * loop.step()->bits));
    for (size_t i = 0; i < carried.size(); ++i) cloner.map(loop.carried(i), carried[i]);
    carried = cloner.clone_body(builder, loop.body());
  }
  loop.node->replace_with(carried);
}

/// Whether each round of the host's loop around it updates the same few elements, as in `least[d] = min(least[d], x)`.
bool walks_totals(ForLoop loop) {
  const Node* around = enclosing(loop.node, Op::For);
  const auto varies = [&](const Value* value) { return value != loop.index() && around->defines_inside(value); };
  const auto is_total = [&](const Node* node) {
    if (node->op != Op::Store || varies(node->operand(0))) return false;
    const Polynomial index = Polynomial::of(node->operand(1));
    return index != index.without(loop.index()) && !index.has_factor(varies);
  };
  return around != nullptr && !runs_on_device(around) && any_within(*loop.node, is_total);
}

bool unroll_if_short(ForLoop loop, int64_t most, PassContext& context) {
  if (!is_leaf(*loop.node) || loop.body().last()->op != Op::Yield) return false;
  const std::optional<int64_t> trips = short_trip_count(loop, std::min(most, kMaxNodes / size_of(*loop.node)), context);
  if (!trips) return false;
  context.applied(loop.node, "the loop is unrolled " + std::to_string(*trips) + " times");
  expand(loop, *trips, context.speculation);
  context.speculation.forget();
  return true;
}

}  // namespace

bool unroll_totals(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    const ForLoop loop{node};
    if (loop.kind() != LoopKind::Sequential || !walks_totals(loop)) continue;
    changed |= has_trips({enclosing(node, Op::For)}, kFewestRounds, node, context.speculation) &&
               unroll_if_short(loop, kMostUnrolledTrips, context);
  }
  return changed;
}

bool unroll(Function& function, PassContext& context) {
  const std::vector<Node*> loops = collect(function.body(), Op::For);
  bool changed = false;
  for (Node* node : std::views::reverse(loops)) {
    const ForLoop loop{node};
    if (loop.kind() != LoopKind::Sequential || !runs_on_device(node) || !is_leaf(*node)) continue;
    const bool fills_registers = walks_private_array(loop, context.device) || rereads_row(loop);
    changed |= unroll_if_short(loop, fills_registers ? kMaxRegisters : kMostUnrolledTrips, context);
  }
  return changed;
}

}  // namespace landspout::ir
