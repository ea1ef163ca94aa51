// A launch takes as long as its longest work-item, or as all of them shared among the machine's width. The walk follows
// the scalars that it can, with each loop's index at the middle of its range and the ids of the first work-item.
#include "vm/taskgraph/compile/work.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ir/fold.h"
#include "ir/walk.h"

namespace landspout::taskgraph {
namespace {

using ir::Op;

/// For an unknown loop within a long one, such as a row of a sparse matrix.
constexpr double kInnerTrips = 4;
/// Enough for any loop that halves or doubles a number.
constexpr size_t kMostRehearsedTrips = 64;
constexpr int kMostPhases = 3;
constexpr int kMostWalks = 36;

double operations_of(Op op) {
  if (ir::is_math(op)) return 32;
  if (ir::is_access(op) || op == Op::Barrier || op == Op::Shuffle || op == Op::Sqrt) return 8;
  return op >= Op::Div && op <= Op::URem ? 8 : 1;
}

/// The side of a branch that only one work-item of a group takes, such as the code that follows a reduction.
std::optional<size_t> side_for_one(const ir::Value* condition) {
  const ir::Node* test = condition->node;
  if (test != nullptr && test->op == Op::And)
    return side_for_one(test->operand(0)) == 0 || side_for_one(test->operand(1)) == 0 ? std::optional(0) : std::nullopt;
  if (test == nullptr || (test->op != Op::Eq && test->op != Op::Ne)) return std::nullopt;
  const bool picks_one = test->operand(0)->defined_by(Op::LocalId) != nullptr && test->operand(1)->is_constant();
  return picks_one ? std::optional(test->op == Op::Eq ? 0 : 1) : std::nullopt;
}

struct Cost {
  double operations = 0;  // Of a usual iteration.
  double span = 0;        // Of the longest.
  double time = 0;        // Only of host code.
  double launches = 0;
  double serial = 0;      // The operations that are in no parallel code.
  double usual_span = 0;  // Those of one usual iteration of each launch.

  void add(const Cost& other, double times = 1) {
    operations += times * other.operations;
    span += times * other.span;
    time += times * other.time;
    launches += times * other.launches;
    serial += times * other.serial;
    usual_span += times * other.usual_span;
  }
};

class Estimator {
 public:
  Estimator(const ir::Module& module, const Rates& rates, Guess guess)
      : module_(module), rates_(rates), guess_(guess) {}

  Work run(std::span<const ir::Bits> scalars) {
    for (size_t i = 0; i < scalars.size(); ++i) known(module_.entry().parameters()[i]) = {scalars[i]};
    const Cost cost = visit(module_.entry().body(), {});
    work_.time = cost.time;
    work_.serial = cost.serial;
    work_.parallel = std::max(cost.operations - cost.serial, 0.0);
    work_.span = cost.usual_span;
    return work_;
  }

 private:
  struct Sample {
    std::optional<ir::Bits> bits;
    bool varies = false;  // Other iterations have other bits.
  };
  /// The first arguments of a loop in each of its trips.
  using Trips = std::vector<std::vector<Sample>>;
  struct Context {
    bool is_host = true;
    double trips = 1;  // Of the sequential loops around it.
    bool is_parallel = false;
    int walks = 1;  // How often it is visited.
  };

  Sample& known(const ir::Value* value) {
    const ir::Function& function = value->scope()->function();
    return samples_.try_emplace(&function, function.value_count()).first->second[value->id];
  }
  Sample sample_of(const ir::Value* value) { return value->is_constant() ? Sample{value->bits} : known(value); }
  double number_or_guess(const ir::Value* value, double guess) {
    const std::optional<ir::Bits> bits = sample_of(value).bits;
    work_.is_guessed |= !bits;
    return bits ? static_cast<double>(std::max<ir::Bits>(*bits, 0)) : guess;
  }

  Cost in_order(double operations) const {
    return {.operations = operations, .span = operations, .time = operations * rates_.operation, .serial = operations};
  }

  Cost visit(const ir::Region& region, Context context) {
    Cost cost;
    for (const ir::Node* node = region.first(); node != nullptr; node = node->next()) cost.add(visit(*node, context));
    return cost;
  }

  Cost visit(const ir::Node& node, Context context) {
    constexpr double kOperationsPerComparison = 32;
    if (ir::is_pure(node.op)) compute(node);
    if (ir::is_loop(node.op)) return visit_loop(node, context);
    if (node.op == Op::If) return visit_branches(node, context);
    if (node.op == Op::Launch) return visit_launch(node, context);
    if (!node.regions().empty()) return visit(node.region(), context);
    if (node.op == Op::Copy) return in_order(number_or_guess(node.operand(4), guess_.trips));
    if (node.op == Op::Sort) {
      const double count = number_or_guess(node.operand(2), guess_.trips);
      return in_order(count * std::log2(count + 1) * kOperationsPerComparison);
    }
    if (context.is_host && rates_.round_trip > 0) return {.time = ir::is_access(node.op) ? rates_.round_trip : 0};
    Cost cost = in_order(operations_of(node.op));
    if (node.op == Op::Load && node.operand(0)->buffer.space != ir::Space::Local && !sample_of(node.operand(1)).bits)
      cost.span += rates_.gather;
    if (node.op == Op::Barrier) cost.span += rates_.meeting;
    return cost;
  }

  void compute(const ir::Node& node) {
    Sample result{.varies = node.op == Op::GroupId || node.op == Op::LocalId};
    if (result.varies) result.bits = 0;
    operands_.clear();
    for (const ir::Value* operand : node.operands()) {
      const Sample sample = sample_of(operand);
      if (sample.bits) operands_.push_back(*sample.bits);
      result.varies |= sample.varies;
    }
    if (!operands_.empty() && operands_.size() == node.operands().size())
      result.bits = ir::fold(node.op, node.result()->type, node.operand(0)->type, operands_);
    known(node.result()) = result;
  }

  Cost visit_branches(const ir::Node& branch, Context context) {
    const Sample condition = sample_of(branch.operand(0));
    const auto visit_side = [&](size_t side) {
      // This is how a kernel reports a failed check.
      const ir::Region& region = branch.region(side);
      return region.last()->op == Op::Return && !ir::has_loop(region) ? Cost() : visit(region, context);
    };
    if (const std::optional<size_t> side = context.is_parallel ? side_for_one(branch.operand(0)) : std::nullopt) {
      Cost usual = visit_side(1 - *side);
      usual.span = std::max(usual.span, visit_side(*side).span);
      return usual;
    }
    if (condition.bits) {
      Cost taken = visit_side(*condition.bits != 0 ? 0 : 1);
      if (condition.varies && !context.is_host) taken.span = std::max(taken.span, visit_side(*condition.bits & 1).span);
      return taken;
    }
    Cost less = visit_side(0);
    Cost more = visit_side(1);
    if (std::pair(less.time, less.span) > std::pair(more.time, more.span)) std::swap(less, more);
    // A loop that data may skip, such as the ordered copy of a parallel one, is of unknown length too.
    const bool has_loop = ir::has_loop(branch) || more.launches > 0;
    work_.is_guessed |= has_loop;
    work_.has_unknown_loop |= has_loop && more.serial > 0 && !context.is_parallel;
    if (has_loop && guess_.trips == 1 && !guess_.inner_trips) {
      const auto shared = [&](const Cost& side) { return side.operations - (context.is_parallel ? 0 : side.serial); };
      return guess_.width > 1 && shared(more) > shared(less) ? more : less;
    }
    if (has_loop && guess_.trips == 1 && !context.is_parallel) return less;
    Cost mean;
    mean.add(less, 0.5);
    mean.add(more, 0.5);
    if (!context.is_host) mean.span = more.span;
    return mean;
  }

  /// Nothing if that depends on data.
  std::optional<double> count_trips(ir::ForLoop loop) {
    const std::optional<ir::Bits> low = sample_of(loop.low()).bits;
    const std::optional<ir::Bits> high = sample_of(loop.high()).bits;
    const std::optional<ir::Bits> step = sample_of(loop.step()).bits;
    known(loop.index()) = {};
    if (!low || !high || !step || *step <= 0) return std::nullopt;
    known(loop.index()) = {*low / 2 + *high / 2, loop.kind() != ir::LoopKind::Sequential};
    const double length = static_cast<double>(*high) - static_cast<double>(*low);
    return std::max(0.0, std::ceil(length / static_cast<double>(*step)));
  }

  void enter(const ir::Node& loop, const std::vector<Sample>& arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) known(loop.region().argument(i)) = arguments[i];
  }

  /// Runs the scalars of one trip, and returns whether it leaves the loop.
  bool rehearse(const ir::Node& loop, std::vector<Sample>& carried) {
    enter(loop, carried);
    for (const ir::Node* node = loop.region().first(); node != nullptr; node = node->next()) {
      if (ir::is_pure(node->op)) compute(*node);
      const std::optional<ir::Bits> condition = node->op == Op::If ? sample_of(node->operand(0)).bits : std::nullopt;
      if (condition && node->region(*condition != 0 ? 0 : 1).last()->op == Op::Break) return true;
      if (node->op != Op::Yield) continue;
      for (size_t i = 0; i < carried.size(); ++i) carried[i] = sample_of(node->operand(i));
    }
    return loop.region().last()->op != Op::Yield;
  }

  /// The same for a loop that does not count, such as `for (step = n; step > 0; step /= 2)`.
  std::optional<double> rehearse_trips(const ir::Node& loop, Trips& trips) {
    std::vector<Sample> carried;
    for (const ir::Value* initial : loop.operands()) carried.push_back(sample_of(initial));
    const auto is_known = [](const Sample& sample) { return sample.bits.has_value(); };
    while (trips.size() < kMostRehearsedTrips && std::ranges::any_of(carried, is_known)) {
      trips.push_back(carried);
      if (!rehearse(loop, carried)) continue;
      if (trips.size() > 1) trips.pop_back();
      enter(loop, trips[trips.size() / 2]);
      return trips.size();
    }
    trips.clear();
    enter(loop, std::vector<Sample>(carried.size()));
    return std::nullopt;
  }

  Trips list_trips(ir::ForLoop loop, int count) {
    Trips trips;
    for (int trip = 0; trip < count; ++trip)
      trips.push_back({{*sample_of(loop.low()).bits + trip * *sample_of(loop.step()).bits}});
    return trips;
  }

  /// The few trips of a loop may be quite unlike: those before, at and after a pivot, or the levels of a merge sort.
  Cost visit_each(const ir::Node& loop, const Trips& trips, Context context) {
    context.trips *= static_cast<double>(trips.size());
    context.walks *= static_cast<int>(trips.size());
    Cost cost;
    for (const std::vector<Sample>& arguments : trips) {
      enter(loop, arguments);
      cost.add(visit(loop.region(), context));
    }
    return cost;
  }

  Cost visit_loop(const ir::Node& loop, Context context) {
    const bool is_parallel = loop.op == Op::For && loop.attributes.loop != ir::LoopKind::Sequential;
    const ir::ForLoop counted{const_cast<ir::Node*>(&loop)};
    Trips rehearsed;
    const std::optional<double> most = loop.op == Op::For ? count_trips(counted) : rehearse_trips(loop, rehearsed);
    const auto leaves = [&](const ir::Node* node) { return node->op == Op::Break && !loop.contains(node->target); };
    const bool is_exact = most && (loop.op != Op::For || !ir::any_within(loop, leaves));
    work_.is_guessed |= !is_exact;
    if (!most && !context.is_host) (context.is_parallel ? work_.has_unknown_inner_loop : work_.has_unknown_loop) = true;
    double share = std::max(guess_.trips / context.trips, std::min(guess_.trips, kInnerTrips));
    if (guess_.inner_trips && context.is_parallel) share = most.value_or(*guess_.inner_trips);
    const double trips = is_exact ? *most : std::min(is_parallel ? guess_.width : share, most.value_or(HUGE_VAL));
    if (is_exact && !is_parallel && context.walks * trips <= kMostWalks) {
      if (loop.op == Op::Loop && !context.is_parallel) return visit_each(loop, rehearsed, context);
      if (loop.op == Op::For && trips <= kMostPhases)
        return visit_each(loop, list_trips(counted, static_cast<int>(trips)), context);
    }
    if (!is_parallel) {
      Cost cost;
      cost.add(visit(loop.region(),
                     {context.is_host, context.trips * std::max(trips, 1.0), context.is_parallel, context.walks}),
               trips);
      return cost;
    }
    Cost each = visit(loop.region(), {false, context.trips, true, context.walks});
    if (!ir::has_loop(loop.region())) each.operations /= rates_.lanes;
    return side_by_side(each, trips);
  }

  Cost visit_launch(const ir::Node& launch, Context context) {
    constexpr int kDimensions = 3;
    const ir::Function& kernel = *module_.find(launch.attributes.symbol);
    double items = 1;
    for (int d = 0; d < kDimensions; ++d) {
      const double size = kernel.group_size[d];
      items *= size * number_or_guess(launch.operand(d), std::ceil(guess_.width / items / size));
    }
    for (const ir::Value* parameter : kernel.parameters())
      known(parameter) = sample_of(launch.operand(kDimensions + parameter->index));
    work_.has_parallel_part |= items > 1;
    const Cost each = visit(kernel.body(), {false, context.trips, items > 1, context.walks});
    Cost cost = side_by_side(each, items);
    if (items == 1) cost.serial = each.serial;
    return cost;
  }

  Cost side_by_side(const Cost& each, double count) const {
    if (count == 0) return {};
    const double operations = std::max(each.operations * count, each.span);
    const double shared = rates_.waking + rates_.operation * std::max(each.span, operations / rates_.width);
    return {.operations = operations,
            .span = each.span,
            .time = rates_.launch + std::min(shared, rates_.operation * operations),
            .launches = 1,
            .usual_span = each.operations};
  }

  const ir::Module& module_;
  const Rates& rates_;
  Guess guess_;
  std::unordered_map<const ir::Function*, std::vector<Sample>> samples_;
  std::vector<ir::Bits> operands_;
  Work work_;
};

}  // namespace

Work work_of(const ir::Module& module, std::span<const ir::Bits> scalars, const Rates& rates, Guess guess) {
  return Estimator(module, rates, guess).run(scalars);
}

Work work_of(const ir::Program& program, std::span<const ir::Bits> scalars, double unknown_trips, double inner_trips) {
  // With a round trip, host code counts as no operations. The time goes unused.
  return work_of(program.module, scalars, {.round_trip = 1},
                 {unknown_trips, std::max(2.0, unknown_trips), inner_trips});
}

}  // namespace landspout::taskgraph
