// Where a product stands within a parallel loop, and the ways in which isolate_products() gives it a nest of its own.
#pragma once
#include "ir/analysis/product.h"
#include "ir/clone.h"
#include "ir/passes/pass.h"
#include "ir/transform/distribute.h"

namespace landspout::ir {

/// Fewer rows, columns or steps do not repay a nest of their own.
constexpr int kShortestProductSide = 32;

struct ProductSite {
  std::vector<ForLoop> rows;  ///< Outermost first. Their iterations are independent, and their ranges fixed.
  size_t row = 0;             ///< The one of them that makes it a product.
  ForLoop columns{};          ///< Of any kind.
  ForLoop fold{};             ///< Only branches lie between it and the columns.

  Node* root() const { return rows.empty() ? columns.node : rows.front().node; }
  bool is_fixed(const Value* value) const { return !root()->defines_inside(value); }
  bool is_fixed(ForLoop loop) const { return is_fixed(loop.low()) && is_fixed(loop.high()); }
  /// The rows, then the columns.
  std::vector<ForLoop> loops() const;
  std::vector<Scratch::Range> row_ranges() const;
  Product product() const { return {loops(), fold, rows.size(), row}; }

  /// What computes `values` before `end`, in order; nothing if that cannot run before the nest does.
  std::optional<std::vector<Node*>> computation(const Values& values, const Node& end) const;
};

/// The site of a fold within `root`, with the first of the rows. It has none if `root` is its columns.
std::optional<ProductSite> site_of(Node* root, Node* fold, Speculation& speculation);

/// Whether the loop counts in ones, and nothing leaves it early.
bool is_plain_loop(const Node* node);

/// Of loops with fixed ranges, one within the other: an I64, which stops growing beyond the ints.
Value* count_iterations(Builder& builder, const std::vector<ForLoop>& loops);

/// Builds Parallel loops over the ranges, one within the other.
void for_all(Builder& builder, const std::vector<Scratch::Range>& ranges,
             const std::function<void(const Values& indices)>& body, const Values& outer = {});

/// Computes all totals into a table before the nest, which then only reads them.
bool tabulate_totals(const ProductSite& site, PassContext& context);

/// If the columns only look for the best of their totals, or reduce them exactly: does that for each row in a nest
/// before, which needs no table of all totals.
bool search_first(const ProductSite& site, PassContext& context);

/// If the totals are too few to fill a GPU, and their steps many and free in order: sums parts of the steps into a
/// table before the nest, which then adds those and what is left.
bool split_steps(const ProductSite& site, PassContext& context);

/// If the fold only passes its total through loops within it, as over the channels and the window of a convolution:
/// makes them one loop, with the same steps in the same order.
bool join_folds(ProductSite site, PassContext& context);

}  // namespace landspout::ir
