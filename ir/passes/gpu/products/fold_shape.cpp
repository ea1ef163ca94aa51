#include "ir/passes/gpu/products/fold_shape.h"

#include <algorithm>
#include <unordered_set>

#include "ir/passes/gpu/alignment.h"
#include "ir/passes/lower/lower_guards.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir::products {
namespace {

using Sides = Product::Sides;

bool only_reads(const Node* node) {
  const Effects effects = effects_of(*node);
  return effects.writes.empty() && !effects.opaque && !effects.synchronizes &&
         !any_within(*node, [](const Node* n) { return n->op == Op::Alloc; });
}

/// For `0 <= x` the x, and else null.
Value* natural_in(const Condition& condition) {
  const Node* test = condition.test->defined_by(condition.truth ? Op::Le : Op::Lt);
  const size_t zero = condition.truth ? 0 : 1;
  const bool matches = test != nullptr && test->operand(zero)->is_constant(0) && is_integer(test->operand(0)->type);
  return matches ? test->operand(1 - zero) : nullptr;
}

/// All of the conditions as one Bool; null if there are none. `0 <= x && x < n` takes one comparison.
Value* conjunction(Builder builder, std::vector<Condition> conditions, Speculation& speculation) {
  for (Condition& upper : conditions) {
    const Node* test = upper.test->defined_by(upper.truth ? Op::Lt : Op::Le);
    if (test == nullptr) continue;
    Value* limit = test->operand(upper.truth ? 1 : 0);
    const auto lower = std::ranges::find(conditions, test->operand(upper.truth ? 0 : 1), natural_in);
    if (lower == conditions.end() || !speculation.is_at_least(limit, 0, nullptr)) continue;
    upper = {builder.op(Op::ULt, {natural_in(*lower), limit}), true};
    *lower = {builder.boolean(true), true};
  }
  Value* all = builder.boolean(true);
  for (const auto [test, truth] : conditions) all = builder.both(all, truth ? test : builder.negate(test));
  return conditions.empty() ? nullptr : all;
}

class FoldMatcher {
 public:
  FoldMatcher(const Nest& nest, const Product& product, PassContext& context)
      : nest_(nest),
        fold_(product.fold),
        shape_{.product = product,
               .before = nodes_before(*fold_.node, *nest.loops.back().node),
               .guards = conditions_of(*fold_.node, *nest.loops.back().node)},
        context_(context),
        speculation_(context.speculation) {}

  std::optional<FoldShape> match() {
    if (!is_plain_fold() || !may_leave_guards()) return std::nullopt;
    const auto may_throw = [](const Node* node) { return effects_of(*node).may_throw; };
    if (std::ranges::none_of(shape_.before, may_throw)) shape_.term = product().term();
    if (!find_steps() || !(shape_.term ? find_factors() : find_shared_values())) return std::nullopt;
    for (size_t side = 0; side < 2; ++side) {
      if (!find_count(side)) return std::nullopt;
      find_stream(side);
    }
    return shape_;
  }

 private:
  const Product& product() const { return shape_.product; }

  bool is_plain_fold() const {
    return fold_.step()->is_constant(1) && fold_.step()->type == Type::I32 && only_reads(fold_.node) &&
           std::ranges::all_of(shape_.before, only_reads) &&
           commutes(effects_of(*fold_.node), effects_of(*nest_.root()));
  }

  bool may_leave_guards() const {
    if (may_leave_branches(*fold_.node, *nest_.loops.back().node, speculation_)) return true;
    context_.declined(fold_.node, "only the branch around this product keeps its indices within their arrays");
    return false;
  }

  int run_that_divides(const Values& counts) const {
    int run = kLongestRun;
    while (!std::ranges::all_of(counts, [&](Value* count) { return speculation_.is_multiple(count, run); })) run /= 2;
    return run;
  }

  bool find_steps() {
    shape_.steps = {fold_.low(), fold_.high()};
    if (product().sides_of_range() != 0) {
      const std::optional<Extremes::Range> hull = hull_of(fold_, nest_.loops, speculation_);
      if (!shape_.term || !hull || !is_covered_by_proofs(fold_, *hull, speculation_)) return false;
      shape_.steps = *hull;
    }
    shape_.step_run = run_that_divides({shape_.steps.least, shape_.steps.greatest});
    return true;
  }

  bool find_count(size_t side) {
    Builder builder(nest_.root());
    Value* count = builder.i32(1);
    for (const size_t dimension : product().dimensions[side]) {
      if (!speculation_.is_exact(Op::Mul, count, nest_.count(dimension), nest_.root())) return false;
      count = builder.mul(count, nest_.count(dimension));
    }
    shape_.operands[side].count = count;
    shape_.operands[side].side_run = run_that_divides({nest_.count(product().dimensions[side][0])});
    return speculation_.is_at_most(count, Nest::kMaxNarrowCount, nest_.root());
  }

  /// Divides the nodes that the operand needs into those before the loop and those within it.
  void take_nodes(Operand& operand, const std::vector<Node*>& steps, const Values& values,
                  const std::function<bool(const Node*)>& is_wanted) const {
    std::vector<Node*> all = shape_.before;
    all.insert(all.end(), steps.begin(), steps.end());
    operand.prepare.clear();
    operand.step.clear();
    for (Node* node : slice(all, values, is_wanted))
      (fold_.node->contains(node) ? operand.step : operand.prepare).push_back(node);
  }

  // A sum of products.

  /// The ends of the range that depend on a side, as tests in the loop.
  std::vector<Condition> range_conditions() const {
    Builder builder(fold_.body().first());
    std::vector<Condition> conditions;
    if (fold_.low() != shape_.steps.least) conditions.push_back({builder.le(fold_.low(), fold_.index()), true});
    if (fold_.high() != shape_.steps.greatest) conditions.push_back({builder.lt(fold_.index(), fold_.high()), true});
    return conditions;
  }

  /// Those that the side can decide.
  std::vector<Condition> own(std::vector<Condition> conditions, size_t side) const {
    std::erase_if(conditions, [&](const Condition& c) { return (product().sides_of(c.test) & ~(1U << side)) != 0; });
    return conditions;
  }

  bool find_factors() {
    const std::vector<Condition> range = range_conditions();
    const auto needs_both = [&](const Condition& c) { return product().sides_of(c.test) == Product::kBoth; };
    return std::ranges::none_of(range, needs_both) && find_factor(0, range) && find_factor(1, range);
  }

  bool find_factor(size_t side, const std::vector<Condition>& range) {
    const auto within_range = [&](std::vector<Condition> conditions) {
      conditions.insert(conditions.begin(), range.begin(), range.end());
      return conditions;
    };
    Operand& operand = shape_.operands[side];
    const FoldStep& step = shape_.term->step;
    Node* end = step.node->parent()->last();
    operand.values = {shape_.term->factors[side]};
    operand.is_present = conjunction(Builder(end), own(within_range(step.conditions), side), speculation_);
    Values needed = operand.values;
    if (operand.is_present != nullptr) needed.push_back(operand.is_present);
    const auto is_unneeded = [](const Node*) { return false; };
    take_nodes(operand, nodes_before(*end, *fold_.node), needed, is_unneeded);
    for (Node* node : operand.step) {
      const std::vector<Condition> conditions = within_range(conditions_of(*node, *fold_.node));
      if (conditions.empty() || may_run_anywhere(*node, speculation_)) continue;
      if (own(conditions, side).size() < conditions.size()) return false;
      needed.push_back(operand.conditions[node] = conjunction(Builder(node), conditions, speculation_));
    }
    take_nodes(operand, nodes_before(*end, *fold_.node), needed, is_unneeded);
    return true;
  }

  // Any other fold.

  Sides sides_of(const Node& node) const {
    Values inputs = inputs_of(node);
    if (rank_of(node) != nullptr) inputs.pop_back();
    Sides sides = node.op == Op::Yield ? Product::kBoth : 0;
    for (const Value* input : inputs) sides |= product().sides_of(input);
    return sides;
  }

  bool is_used_by_both(const Value* value) const {
    return std::ranges::any_of(value->uses, [&](const Use& use) {
      const Node* user = use.node;
      while (user->owner() != fold_.node) user = user->owner();
      return sides_of(*user) == Product::kBoth;
    });
  }

  bool find_shared_values() {
    const std::vector<Node*> steps = fold_.body().nodes();
    // A side runs in other work-items than the rest, so no guard of the rest could protect it.
    const auto guards_both = [&](const Node* node) {
      return effects_of(*node).may_throw && sides_of(*node) == Product::kBoth;
    };
    if (std::ranges::any_of(shape_.before, guards_both) || std::ranges::any_of(steps, guards_both)) return false;
    std::unordered_set<const Node*> loading;
    size_t unshared_loads = 0;
    for (const Node* node : steps) {
      const auto is_loaded = [&](const Value* value) { return loading.contains(value->node); };
      if (effects_of(*node).reads.empty() && std::ranges::none_of(inputs_of(*node), is_loaded)) continue;
      loading.insert(node);
      const Sides sides = sides_of(*node);
      if (sides == Product::kBoth) unshared_loads += collect(*node, Op::Load).size();
      for (Value* result : node->results()) {
        if (std::has_single_bit(sides) && product().changes_with_step(result) && is_used_by_both(result))
          shape_.operands[sides - 1].values.push_back(result);
      }
    }
    for (size_t side = 0; side < 2; ++side) {
      Operand& operand = shape_.operands[side];
      if (operand.values.empty()) return false;
      take_nodes(operand, steps, operand.values, [&](const Node* node) {
        return effects_of(*node).may_throw && (sides_of(*node) & ~(1U << side)) == 0;
      });
    }
    return unshared_loads <= shape_.operands[0].values.size() + shape_.operands[1].values.size();
  }

  // How the operands lie in memory.

  /// The distance between the elements of neighbours in `index`; the greatest I64 if it is not constant.
  int64_t stride_of(const Node& load, Value* index) const {
    const Sources sources(*nest_.root(), {index});
    const Polynomial address = Polynomial::of(load.operand(1));
    const bool is_hidden = address.has_factor([&](Value* v) { return v != index && (sources.of(v) & 1) != 0; });
    const std::optional<Polynomial> stride = is_hidden ? std::nullopt : address.stride(index);
    return stride && stride->as_constant() ? *stride->as_constant() : INT64_MAX;
  }

  int widest_run(const BufferInfo& buffer) const {
    return std::max(std::min(buffer.alignment, context_.device.vector_bytes) / size_of(buffer.element), 1);
  }

  void find_stream(size_t side) {
    Operand& operand = shape_.operands[side];
    Value* across = nest_.index(product().dimensions[side][0]);
    std::vector<Node*> reads = operand.step;
    std::erase_if(reads, [](const Node* node) { return is_pure(node->op); });
    operand.streams_along_fold = std::ranges::any_of(reads, [&](const Node* node) {
      return node->op == Op::Load && std::abs(stride_of(*node, across)) > kMostStreamStride &&
             std::abs(stride_of(*node, fold_.index())) <= kMostStreamStride;
    });
    Value* along = operand.streams_along_fold ? fold_.index() : across;
    operand.aligned_run = operand.streams_along_fold ? shape_.step_run : operand.side_run;
    for (const Node* node : reads) {
      const bool streams = node->op == Op::Load && !operand.conditions.contains(node) && stride_of(*node, along) == 1;
      int& run = operand.aligned_run;
      run = streams ? std::min(run, widest_run(node->operand(0)->buffer)) : 1;
      while (run > 1 && residue(Polynomial::of(node->operand(1)).without(along), run, speculation_) != 0) run /= 2;
    }
    const Node* widening = operand.values[0]->defined_by(Op::HalfToFloat);
    Node* load = (widening != nullptr ? widening->operand(0) : operand.values[0])->defined_by(Op::Load);
    const bool is_tested = operand.is_present != nullptr && load != nullptr &&
                           (Sources(*nest_.root(), {load->result()}).of(operand.is_present) & 1) != 0;
    if (operand.values.size() == 1 && reads == std::vector{load} && !is_tested &&
        load->operand(0)->buffer.space == Space::Global)
      operand.only_load = load;
  }

  const Nest& nest_;
  ForLoop fold_;
  FoldShape shape_;
  PassContext& context_;
  Speculation& speculation_;
};

}  // namespace

FoldShape FoldShape::transposed() const {
  FoldShape other = *this;
  const auto turn = [](auto& sides) { std::swap(sides[0], sides[1]); };
  turn(other.product.dimensions);
  turn(other.product.loads);
  turn(other.operands);
  if (other.term) turn(other.term->factors);
  other.is_transposed = !is_transposed;
  return other;
}

bool FoldShape::multiplies_halves() const { return term && term->multiplies_halves(); }

bool FoldShape::multiplies_bytes() const {
  return term && std::ranges::all_of(term->factors, [](const Value* factor) {
           return factor->defined_by(Op::Load) && factor->node->operand(0)->buffer.element == Element::I8;
         });
}

std::optional<FoldShape> find_fold(const Nest& nest, PassContext& context) {
  if (nest.depth() < 2 || nest.reduces() || !nest.is_narrow()) return std::nullopt;
  const std::vector<size_t> order = dimensions_by_stride(nest, Variance(*nest.root(), nest.indices()));
  for (const Product& product : products_in(nest.loops, order)) {
    if (!product.is_two_sided()) continue;
    if (std::optional<FoldShape> shape = FoldMatcher(nest, product, context).match()) return shape;
  }
  return std::nullopt;
}

}  // namespace landspout::ir::products
