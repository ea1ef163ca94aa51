// What makes a loop a matrix product or its like: each step loads values that all rows of a nest share, and values that
// all its columns share. The passes for the GPU, for the CPU and for any device all ask here.
#pragma once
#include <optional>
#include <unordered_map>

#include "ir/analysis/speculation.h"

namespace landspout::ir {

/// Nests with more nodes are left alone, which bounds the depth and the cost of the search.
constexpr int kLargestProductNest = 1500;

/// Which of some loops' indices a value is computed from. Unlike Variance, it ignores what decides whether it is.
class Sources {
 public:
  using Mask = uint32_t;  ///< Bit k stands for `indices[k]`.
  /// Any other index or carried value of a loop within the root.
  static constexpr Mask kOther = Mask{1} << 31;

  Sources(const Node& root, Values indices) : root_(&root), indices_(std::move(indices)) {}
  Mask of(const Value* value) const;

 private:
  const Node* root_;
  Values indices_;
  mutable std::unordered_map<const Value*, Mask> known_;
};

struct Condition {
  Value* test;
  bool truth;
};

/// What the branches between `outer` and `node` have found when `node` runs, outermost first.
std::vector<Condition> conditions_of(const Node& node, const Node& outer);

/// The nodes that run before `node` within `outer`, without the branches that hold it.
std::vector<Node*> nodes_before(const Node& node, const Node& outer);

/// How a loop with one total changes it: to the result of `node` if all conditions hold, and else not at all.
/// Nothing else in the loop depends on the total.
struct FoldStep {
  Node* node = nullptr;
  std::vector<Condition> conditions;
};
std::optional<FoldStep> step_of(ForLoop fold);

/// Whether the node only reads, and stays within its arrays in any iteration of the loops around it, even in those
/// that a branch keeps from running it.
bool may_run_anywhere(const Node& node, Speculation& speculation);

/// Whether `node`, and what precedes it in the branches between `outer` and it, may run before those branches.
bool may_leave_branches(const Node& node, const Node& outer, Speculation& speculation);

/// A fold within a nest, seen from two of the nest's dimensions. Side 0 is the columns and side 1 the rows.
class Product {
 public:
  /// Bit 0 and bit 1 stand for the sides. What depends on a total belongs to both.
  using Sides = uint32_t;
  static constexpr Sides kBoth = 3;

  /// A step that adds or subtracts the product of one factor from each side, if conditions on either side hold.
  struct Term {
    FoldStep step;
    Node* product;
    std::array<Value*, 2> factors;

    /// Then the product is exact as a float, and fusing it with the sum keeps Java's bits.
    bool multiplies_halves() const;
  };

  /// `loops` lie one within the other, around the fold.
  Product(const std::vector<ForLoop>& loops, ForLoop loop, size_t columns, size_t rows);

  ForLoop fold;
  /// For each side, the given dimension and then those that the other side's loads ignore too, innermost first.
  std::array<std::vector<size_t>, 2> dimensions;
  std::vector<size_t> batch;  ///< The other dimensions.
  /// Those that change within the fold, and depend on the side's first dimension, and not on the other side's.
  std::array<std::vector<Node*>, 2> loads;

  bool is_two_sided() const { return !loads[0].empty() && !loads[1].empty(); }
  Sides sides_of(const Value* value) const;
  /// The sides on which the fold's range depends.
  Sides sides_of_range() const { return sides_of(fold.low()) | sides_of(fold.high()); }
  bool changes_with_step(const Value* value) const;
  bool changes_with(const Value* value, size_t dimension) const { return (sources_.of(value) >> dimension & 1) != 0; }
  std::optional<Term> term() const;

 private:
  size_t depth_;
  Sources sources_;
};

/// Whether each step of `fold` loads a value that all rows share, and one that all columns share. Either of the last
/// two loops may hold the other.
bool is_product(ForLoop rows, ForLoop columns, ForLoop fold);

/// For each fold that only branches separate from the innermost body, and each choice of rows, the product if the
/// columns load something that the rows share. The columns are `order[0]`, and rows are tried in the order of the rest.
std::vector<Product> products_in(const std::vector<ForLoop>& loops, const std::vector<size_t>& order);

}  // namespace landspout::ir
