#include "ir/passes/cpu/pad_terms.h"

#include <algorithm>

#include "ir/analysis/product.h"
#include "ir/clone.h"
#include "ir/transform/padding.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

class Padding {
 public:
  Padding(ForLoop fold, const Product::Term& term, Speculation& speculation)
      : fold_(fold),
        term_(term),
        speculation_(speculation),
        builder_(fold.node),
        nodes_(nodes_before(*term.step.node, *fold.node)) {}

  bool may_run_anywhere(Value* value) const {
    return std::ranges::all_of(computation(value),
                               [&](const Node* node) { return ir::may_run_anywhere(*node, speculation_); });
  }

  Node* pad() {
    const auto step = [&](Value* index, const Values& totals) {
      Cloner cloner;
      cloner.map(fold_.body().arguments(), {index, totals[0]});
      Value* factor = factor_or_zero(cloner, term_.step.conditions);
      compute(cloner, term_.factors[1]);
      cloner.map(term_.factors[0], factor);
      cloner.clone(builder_, *term_.product);
      return cloner.clone(builder_, *term_.step.node)->results();
    };
    Values padded = builder_.for_loop(fold_.low(), fold_.high(), fold_.step(), fold_.initials(), step).node->results();
    Value* is_in_doubt = builder_.either(has_negative_zero(builder_, fold_.initials()), has_nan(builder_, padded));
    const Values totals = builder_.if_else(
        is_in_doubt, [&] { return Cloner().clone(builder_, *fold_.node)->results(); }, [&] { return padded; });
    fold_.node->replace_with(totals);
    return totals[0]->node;
  }

 private:
  std::vector<Node*> computation(Value* value) const {
    return slice(nodes_, {value}, [](const Node*) { return false; });
  }

  Value* compute(Cloner& cloner, Value* value) {
    for (const Node* node : computation(value)) {
      if (cloner.lookup(builder_, node->result()) == node->result()) cloner.clone(builder_, *node);
    }
    return cloner.lookup(builder_, value);
  }

  /// Tests that need no protection from earlier ones share a branch with those.
  Value* factor_or_zero(Cloner cloner, std::span<const Condition> conditions) {
    if (conditions.empty()) return compute(cloner, term_.factors[0]);
    Value* all = builder_.boolean(true);
    do {
      Value* test = compute(cloner, conditions.front().test);
      all = builder_.both(all, conditions.front().truth ? test : builder_.negate(test));
      conditions = conditions.subspan(1);
    } while (!conditions.empty() && may_run_anywhere(conditions.front().test));
    return builder_.if_else(
        all, [&] { return Values{factor_or_zero(cloner, conditions)}; },
        [&] { return zeros_like(builder_, {term_.factors[0]}); })[0];
  }

  ForLoop fold_;
  const Product::Term& term_;
  Speculation& speculation_;
  Builder builder_;
  std::vector<Node*> nodes_;
};

}  // namespace

Node* pad_terms(const Nest& nest, PassContext& context) {
  const std::vector<size_t> order = dimensions_by_stride(nest, Variance(*nest.root(), nest.indices()));
  for (const Product& product : products_in(nest.loops, order)) {
    const std::optional<Product::Term> term = product.is_two_sided() ? product.term() : std::nullopt;
    const auto tests_rows = [&](const Condition& condition) { return (product.sides_of(condition.test) & 2) != 0; };
    if (!term || term->step.conditions.empty() || std::ranges::any_of(term->step.conditions, tests_rows)) continue;
    Padding padding(product.fold, *term, context.speculation);
    if (!padding.may_run_anywhere(term->factors[1])) continue;
    context.applied(product.fold.node, "zeros stand in for the terms that this product skips");
    Node* repair = padding.pad();
    context.speculation.forget();
    return repair;
  }
  return nullptr;
}

}  // namespace landspout::ir
