#include "ir/analysis/matrix_update.h"

#include <algorithm>

#include "ir/analysis/access.h"
#include "ir/analysis/affine.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr Sources::Mask kStep = 1;
constexpr Sources::Mask kRow = 2;
constexpr Sources::Mask kColumn = 4;
constexpr size_t kMostOperands = 4;

bool is_plain(const Node* node) {
  return node != nullptr && node->op == Op::For && node->results().empty() && !escapes(*node) &&
         node->operand(2) == node->function().constant(Type::I32, 1);
}

class Survey {
 public:
  Survey(MatrixUpdate& update, Speculation& speculation)
      : update_(update),
        speculation_(speculation),
        effects_(effects_of(*update.steps.node)),
        sources_(*update.steps.node, {update.steps.index(), update.rows.index(), update.columns.index()}) {}

  bool run() {
    const Region& body = update_.columns.body();
    if (!has_steady_range(update_.rows, update_.rows_shrink) ||
        !has_steady_range(update_.columns, update_.columns_shrink) ||
        !std::ranges::all_of(collect(body, Op::Store), [&](Node* store) { return add_element(store); }))
      return false;
    for (Node* node : collect_if(body, [](const Node* any) { return !is_pure(any->op); })) {
      if (node->op == Op::Load ? !add_load(node) : node->op != Op::Store && node->op != Op::If && node->op != Op::Yield)
        return false;
    }
    for (Value* value : inputs_of(*update_.columns.node)) add_input(value);
    const size_t row_operands = update_.row_loads.size() + update_.row_values.size();
    return !update_.elements.empty() && row_operands > 0 && !update_.column_loads.empty() &&
           row_operands + update_.column_loads.size() <= kMostOperands;
  }

 private:
  bool is_repeatable_value(const Value* value) const {
    if (!update_.steps.node->defines_inside(value) || value->node == nullptr)
      return (sources_.of(value) & Sources::kOther) == 0;
    return value->node->regions().empty() && is_repeatable(*value->node, effects_) &&
           std::ranges::all_of(value->node->operands(),
                               [&](const Value* operand) { return is_repeatable_value(operand); });
  }

  bool has_steady_range(ForLoop loop, bool& shrinks) const {
    const Polynomial lead = Polynomial::of(loop.low()) - Polynomial::of(update_.steps.index());
    shrinks = lead == Polynomial() || lead == Polynomial(1);
    return is_repeatable_value(loop.low()) && is_repeatable_value(loop.high()) &&
           (sources_.of(loop.high()) & kStep) == 0 && (shrinks || (sources_.of(loop.low()) & kStep) == 0);
  }

  static bool is_same_element(const Node* a, const Node* b) {
    return is_single_access(*a) && is_single_access(*b) && a->operand(0) == b->operand(0) &&
           Polynomial::of(a->operand(1)) == Polynomial::of(b->operand(1));
  }

  bool add_element(const Node* store) {
    if (std::ranges::any_of(update_.elements, [&](const Node* known) { return is_same_element(known, store); }))
      return true;
    const auto is_other = [&](const Node* known) { return may_alias(known->operand(0), store->operand(0)); };
    const std::vector<Node*> nodes = update_.columns.body().nodes();
    const auto certain = std::ranges::find_if(nodes, [&](const Node* node) { return is_same_element(node, store); });
    if (certain == nodes.end() || std::ranges::any_of(update_.elements, is_other) ||
        !is_repeatable_value((*certain)->operand(1)) || sources_.of((*certain)->operand(1)) != (kRow | kColumn))
      return false;
    update_.elements.push_back(*certain);
    return true;
  }

  bool add_load(Node* load) {
    if (std::ranges::any_of(update_.elements, [&](const Node* element) { return is_same_element(element, load); }))
      return true;
    const Sources::Mask mask = sources_.of(load->operand(1));
    const bool always_runs = load->parent() == &update_.columns.body();
    if (!is_single_access(*load) || !is_repeatable_value(load->operand(1)) ||
        (mask & (kRow | kColumn)) == (kRow | kColumn) || (!always_runs && !may_run_anywhere(*load, speculation_)))
      return false;
    ((mask & kColumn) == 0 ? update_.row_loads : update_.column_loads).push_back(load);
    return true;
  }

  void add_input(Value* value) {
    Node* node = value->node;
    if (!update_.steps.node->defines_inside(value) || node == nullptr) return;
    if (node->regions().empty() && is_repeatable(*node, effects_)) {
      for (Value* operand : node->operands()) add_input(operand);
    } else if (std::ranges::count(update_.row_values, value) == 0) {
      update_.row_values.push_back(value);
    }
  }

  MatrixUpdate& update_;
  Speculation& speculation_;
  Effects effects_;
  Sources sources_;
};

}  // namespace

bool has_longest_row(ForLoop rows, ForLoop columns) {
  int64_t slopes = 0;
  for (Value* end : {columns.low(), columns.high()}) {
    const Polynomial bound = Polynomial::of(end);
    const std::optional<Polynomial> slope = bound.stride(rows.index());
    const auto varies = [&](const Value* factor) { return rows.node->defines_inside(factor); };
    if (bound.without(rows.index()).has_factor(varies) || (slope != Polynomial() && slope != Polynomial(1)))
      return false;
    slopes += slope->constant_term();
  }
  return slopes <= 1;
}

std::optional<MatrixUpdate> update_in(ForLoop steps, Speculation& speculation) {
  if (!is_plain(steps.node) || steps.kind() != LoopKind::Sequential) return std::nullopt;
  const Effects effects = effects_of(*steps.node);
  if (effects.may_throw || effects.opaque || effects.synchronizes ||
      any_within(*steps.node, [](const Node* node) { return class_of(node->op) == OpClass::Effect; }))
    return std::nullopt;
  for (Node* rows : steps.body().nodes()) {
    Node* columns = is_plain(rows) ? rows->region().last()->previous() : nullptr;
    if (!is_plain(columns) || has_loop(columns->region())) continue;
    MatrixUpdate update{.steps = steps, .rows = {rows}, .columns = {columns}};
    if (Survey(update, speculation).run()) return update;
  }
  return std::nullopt;
}

}  // namespace landspout::ir
