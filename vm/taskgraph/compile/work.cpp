#include "vm/taskgraph/compile/work.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ir/fold.h"
#include "ir/walk.h"

namespace landspout::taskgraph {
namespace {

using ir::Op;

constexpr double kOperationsPerAccess = 8;

/// Follows the scalars that it can, with each loop's index at the middle of its range and the first work-item's ids.
class Estimator {
 public:
  Estimator(const ir::Module& module, double unknown_trips, double inner_trips)
      : module_(module), unknown_trips_(unknown_trips), inner_trips_(inner_trips) {}

  Work run(std::span<const ir::Bits> scalars) {
    for (size_t i = 0; i < scalars.size(); ++i) known_[module_.entry().parameters()[i]] = scalars[i];
    visit(module_.entry().body(), {});
    return work_;
  }

 private:
  enum class Place : uint8_t { Host, OneItem, ManyItems };
  struct Context {
    Place place = Place::Host;
    double times = 1;
  };

  std::optional<ir::Bits> value_of(const ir::Value* value) const {
    if (value->is_constant()) return value->bits;
    const auto found = known_.find(value);
    return found != known_.end() ? found->second : std::nullopt;
  }

  void visit(const ir::Region& region, Context context) {
    for (const ir::Node* node = region.first(); node != nullptr; node = node->next()) {
      const double operations = context.times * (ir::is_access(node->op) ? kOperationsPerAccess : 1);
      if (context.place != Place::Host) (context.place == Place::OneItem ? work_.serial : work_.parallel) += operations;
      if (ir::is_pure(node->op)) {
        known_[node->result()] = compute(*node);
      } else if (node->op == Op::Launch) {
        visit_launch(*node, context);
      } else if (ir::is_loop(node->op)) {
        visit_loop(*node, context);
      } else {
        visit_branches(*node, context);
      }
    }
  }

  std::optional<ir::Bits> compute(const ir::Node& node) const {
    if (node.op == Op::GroupId || node.op == Op::LocalId) return 0;
    std::vector<ir::Bits> operands;
    for (const ir::Value* operand : node.operands()) {
      const std::optional<ir::Bits> value = value_of(operand);
      if (!value) return std::nullopt;
      operands.push_back(*value);
    }
    return operands.empty() ? std::nullopt : ir::fold(node.op, node.result()->type, node.operand(0)->type, operands);
  }

  void visit_branches(const ir::Node& node, Context context) {
    const std::optional<ir::Bits> condition = node.op == Op::If ? value_of(node.operand(0)) : std::nullopt;
    if (condition) return visit(node.region(*condition != 0 ? 0 : 1), context);
    const double before = work_.serial;
    for (const ir::Region* region : node.regions())
      visit(*region, {context.place, context.times / static_cast<double>(node.regions().size())});
    // A loop that data may skip, such as the ordered copy of a parallel one, is of unknown length too.
    const bool may_skip_loop =
        node.op == Op::If && work_.serial > before && (ir::has_loop(node) || ir::contains(node, Op::Launch));
    work_.has_unknown_loop |= may_skip_loop;
    if (may_skip_loop && unknown_trips_ == 1) work_.serial = before;
  }

  /// Nothing if that depends on data.
  std::optional<double> count_trips(const ir::Node& loop) {
    if (loop.op != Op::For) return std::nullopt;
    const std::optional<ir::Bits> low = value_of(loop.operand(0));
    const std::optional<ir::Bits> high = value_of(loop.operand(1));
    const std::optional<ir::Bits> step = value_of(loop.operand(2));
    if (!low || !high || !step || *step <= 0) return std::nullopt;
    known_[loop.region().argument(0)] = *low / 2 + *high / 2;
    return std::max(0.0,
                    std::ceil((static_cast<double>(*high) - static_cast<double>(*low)) / static_cast<double>(*step)));
  }

  void visit_loop(const ir::Node& loop, Context context) {
    const std::optional<double> trips = count_trips(loop);
    work_.has_unknown_loop |= !trips && context.place == Place::OneItem;
    work_.has_unknown_inner_loop |= !trips && context.place == Place::ManyItems;
    const bool is_inner = context.place == Place::ManyItems || context.times * inner_trips_ > unknown_trips_;
    context.times *= trips.value_or(is_inner ? inner_trips_ : unknown_trips_ / context.times);
    if (loop.op == Op::For && loop.attributes.loop != ir::LoopKind::Sequential) context.place = Place::ManyItems;
    visit(loop.region(), context);
  }

  void visit_launch(const ir::Node& launch, Context context) {
    constexpr int kDimensions = 3;
    const ir::Function& kernel = *module_.find(launch.attributes.symbol);
    double items = 1;
    for (int d = 0; d < kDimensions; ++d) {
      const std::optional<ir::Bits> groups = value_of(launch.operand(d));
      items *= (groups ? static_cast<double>(std::max<ir::Bits>(*groups, 0)) : std::max(2.0, unknown_trips_)) *
               kernel.group_size[d];
    }
    for (const ir::Value* parameter : kernel.parameters())
      known_[parameter] = value_of(launch.operand(kDimensions + parameter->index));
    work_.has_parallel_part |= items > 1;
    const double before = work_.serial + work_.parallel;
    visit(kernel.body(), {items > 1 ? Place::ManyItems : Place::OneItem, context.times * items});
    work_.span += (work_.serial + work_.parallel - before) / std::max(items, 1.0);
  }

  const ir::Module& module_;
  double unknown_trips_;
  double inner_trips_;
  std::unordered_map<const ir::Value*, std::optional<ir::Bits>> known_;
  Work work_;
};

}  // namespace

Work work_of(const ir::Program& program, std::span<const ir::Bits> scalars, double unknown_trips, double inner_trips) {
  return Estimator(program.module, unknown_trips, inner_trips).run(scalars);
}

}  // namespace landspout::taskgraph
