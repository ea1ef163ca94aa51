// The facts about a product that its schedules are chosen from and built with.
#pragma once
#include "ir/analysis/product.h"
#include "ir/passes/pass.h"
#include "ir/transform/extremes.h"
#include "ir/transform/nest.h"

namespace landspout::ir::products {

/// The most neighbouring values that one access takes.
constexpr int kLongestRun = 16;

/// The part of a fold that depends on just one side. A group computes it once, into local memory.
struct Operand {
  Value* count = nullptr;  ///< The side's dimensions, taken as one. Built before the nest.
  Values values;           ///< What it gives to the rest of the fold.
  /// A Bool, or null for "always". Where it is false the step has no term, and zero stands in for the value.
  Value* is_present = nullptr;
  std::vector<Node*> prepare;  ///< The nodes before the loop that it needs.
  std::vector<Node*> step;     ///< Its nodes within the loop, taken out of their branches.
  /// For those of them that may run only where the source runs them, a Bool that says where.
  std::unordered_map<const Node*, Value*> conditions;

  bool streams_along_fold = false;  ///< Its loads step through memory with the loop, not with the side.
  int side_run = 1;                 ///< The power of two, up to kLongestRun, that divides the side's first dimension.
  int aligned_run = 1;              ///< So many neighbours in the stream can be read with one access.
  Node* only_load = nullptr;        ///< Set if the value is just this load's, or that half as a float.
};

struct FoldShape {
  Product product;
  std::optional<Product::Term> term;
  std::vector<Node*> before;      ///< What runs before the fold, taken out of the branches around it.
  std::vector<Condition> guards;  ///< Those branches. The fold and `before` may run where they fail.
  Extremes::Range steps{};        ///< The first step of any iteration, and one beyond the last.
  int step_run = 1;               ///< The power of two, up to kLongestRun, that divides both of those.
  std::array<Operand, 2> operands;
  bool is_transposed = false;  ///< Side 0 is the rows of the result, and side 1 its columns.

  ForLoop fold() const { return product.fold; }
  bool has_gaps() const { return operands[0].is_present != nullptr || operands[1].is_present != nullptr; }
  FoldShape transposed() const;
  bool multiplies_halves() const;
  bool multiplies_bytes() const;
};

std::optional<FoldShape> find_fold(const Nest& nest, PassContext& context);

}  // namespace landspout::ir::products
