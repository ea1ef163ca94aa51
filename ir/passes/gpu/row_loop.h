// Recognizes the loops that stage_rows() and balance_rows() can share among several work-items.
#pragma once
#include "ir/builder.h"
#include "ir/passes/pass.h"
#include "ir/transform/nest.h"

namespace landspout::ir {

/// An inner loop, split into what its iterations can do at once and what they must do in order.
struct RowLoop {
  ForLoop loop;
  bool has_uniform_range = false;  ///< The same for all iterations of the nest.
  int64_t length = 0;              ///< Its rough number of iterations; 0 if unknown.
  bool streams_along_row = false;  ///< Some access is scattered from row to row, and not from step to step.
  bool streams_across_rows = false;
  /// Whether rows are alike, or long like those of a triangle, so that most rounds of a team are whole.
  bool fills_rounds() const { return has_uniform_range || length >= 512; }

  /// Set if any order gives the same bits, or the user allowed any.
  std::optional<std::vector<Op>> combiners;

  // Otherwise:
  std::vector<Node*> terms;  ///< What does not depend on the carried values.
  std::vector<Node*> fold;   ///< What does.
  Values staged;             ///< What the terms give to the fold.

  /// Whether it walks along memory for a length that comes from data.
  bool is_ragged() const { return !has_uniform_range && length == 0 && streams_along_row && !streams_across_rows; }
  /// Builds one iteration of the fold, from the `values` of what is staged.
  Values fold_step(Builder& builder, Value* index, const Values& values, const Values& carried) const;
};

/// `by_row` tells the rows apart, and `across` is the index in which neighbouring work-items would differ.
std::optional<RowLoop> as_row_loop(Node* node, const Variance& by_row, const Value* across, PassContext& context);

}  // namespace landspout::ir
