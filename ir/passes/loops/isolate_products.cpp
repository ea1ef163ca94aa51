#include "ir/passes/loops/isolate_products.h"

#include <algorithm>

#include "ir/analysis/loop_nest.h"
#include "ir/edit.h"
#include "ir/passes/loops/product_site.h"
#include "ir/transform/extremes.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kBytesForAnUpdate = 4096;

using Nests = std::vector<Node*>;

class Isolation {
 public:
  Isolation(ProductSite site, PassContext& context)
      : site_(std::move(site)),
        context_(context),
        speculation_(context.speculation),
        effects_(effects_of(*site_.root())),
        has_tiles_(context.device.has_work_groups) {}

  /// Returns the nests that may hold further products, or none if nothing has changed.
  Nests run() {
    Node* root = site_.root();
    if (!site_.rows.empty() && join_folds(site_, context_)) return {root};
    if (!find_row()) return split() ? Nests{root} : Nests();
    const bool is_rectangle = site_.fold.node->owner() == site_.columns.node && site_.is_fixed(site_.columns);
    if (site_.columns.carried_count() == 0 && rows_stand_alone() && (is_rectangle || can_fill_rectangle()) &&
        has_disjoint_iterations(site_.columns, speculation_)) {
      if (!is_long(site_.columns)) return {};
      if (has_work_before() || has_work_after()) {
        if (Nests nests = distribute(); !nests.empty()) return nests;
      } else if (!site_.is_fixed(site_.columns)) {
        return fill_rectangle();
      } else {
        return split() ? Nests{root} : Nests();
      }
    }
    if (!context_.options.may_tabulate) return {};
    return (repays_updates() && search_first(site_, context_)) || tabulate_totals(site_, context_) ? Nests{root}
                                                                                                   : Nests();
  }

 private:
  bool split() { return has_tiles_ && context_.options.may_tabulate && split_steps(site_, context_); }

  /// Whether the loop's indices span enough, over all iterations of the loops around it.
  bool is_long(ForLoop loop) const {
    const std::optional<Extremes::Range> hull = hull_of(loop, site_.loops(), speculation_);
    if (!hull) return false;
    Builder builder(site_.root());
    Value* trips = builder.trip_count(hull->least, hull->greatest, loop.step());
    return speculation_.is_at_least(trips, kShortestProductSide, nullptr);
  }

  /// A search updates each row once for each tile. A CPU's tiles are narrow, so they need steps to make up for that.
  bool repays_updates() const {
    return has_tiles_ ||
           (site_.is_fixed(site_.fold) &&
            has_trips(site_.fold, kBytesForAnUpdate / context_.device.vector_bytes, nullptr, speculation_));
  }

  bool find_row() {
    while (site_.row < site_.rows.size() && !(site_.product().is_two_sided() && is_long(site_.rows[site_.row])))
      ++site_.row;
    return site_.row < site_.rows.size() && is_long(site_.fold);
  }

  /// Whether the nodes from `first` up to `end` do more than what any nest may repeat.
  bool has_work(const Node* first, const Node* end) const {
    for (const Node* node = first; node != end; node = node->next()) {
      if (!is_repeatable(*node, effects_)) return true;
    }
    return false;
  }
  bool has_work_before() const { return has_work(site_.rows.back().body().first(), site_.columns.node); }
  bool has_work_after() const { return has_work(site_.columns.node->next(), site_.rows.back().body().last()); }

  bool rows_stand_alone() const {
    const auto shares_body = [&](ForLoop loop) {
      const Region& body = *loop.node->parent();
      return has_work(body.first(), loop.node) || has_work(loop.node->next(), body.last());
    };
    return std::ranges::none_of(site_.rows, &ForLoop::carried_count) &&
           std::none_of(site_.rows.begin() + 1, site_.rows.end(), shares_body);
  }

  Nests distribute() {
    if (!context_.options.may_tabulate) return {};
    Node* cut = has_work_before() ? site_.columns.node : site_.columns.node->next();
    Node* first = distribute_before(cut, site_.rows, speculation_);
    if (first == nullptr) return {};
    context_.applied(site_.fold.node, "the code around this product runs in loops of its own");
    return {first, site_.root()};
  }

  /// A tile or a block computes all its totals, also those that the columns' range or a branch leaves out.
  bool can_fill_rectangle() const {
    const auto may_run = [&](const Node* node) { return may_run_anywhere(*node, speculation_); };
    return is_long(site_.columns) &&
           std::ranges::all_of(nodes_before(*site_.fold.node->next(), *site_.columns.node), may_run);
  }

  /// Gives all rows the same columns, and each a test for its own.
  Nests fill_rectangle() {
    const ForLoop columns = site_.columns;
    const std::optional<Extremes::Range> hull = hull_of(columns, site_.loops(), speculation_);
    if (!hull) return {};
    std::vector<Node*> body = columns.body().nodes();
    Builder builder(body.back());
    body.pop_back();
    Value* is_own = builder.boolean(true);
    if (columns.low() != hull->least) is_own = builder.le(columns.low(), columns.index());
    if (columns.high() != hull->greatest) is_own = builder.both(is_own, builder.lt(columns.index(), columns.high()));
    builder.if_then(is_own, [&] {
      for (Node* node : body) builder.insert(node);
    });
    columns.node->set_operand(0, hull->least);
    columns.node->set_operand(1, hull->greatest);
    context_.applied(site_.fold.node, "all rows of this product get the same columns, and a test for their own");
    return {site_.root()};
  }

  ProductSite site_;
  PassContext& context_;
  Speculation& speculation_;
  Effects effects_;
  bool has_tiles_;  // Whether tile_folds() follows.
};

bool isolate_in(Node* root, PassContext& context) {
  const Effects effects = effects_of(*root);
  if (effects.may_throw || effects.opaque || effects.synchronizes || size_of(*root) > kLargestProductNest) return false;
  for (Node* fold :
       collect_if(*root, [](const Node* node) { return node->op == Op::For && !node->results().empty(); })) {
    const std::optional<ProductSite> site = site_of(root, fold, context.speculation);
    const Nests nests = site ? Isolation(*site, context).run() : Nests();
    if (nests.empty()) continue;
    context.speculation.forget();
    for (Node* nest : nests) isolate_in(nest, context);
    return true;
  }
  return false;
}

}  // namespace

bool isolate_products(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* root : host_parallel_loops(function)) changed |= isolate_in(root, context);
  return changed;
}

}  // namespace landspout::ir
