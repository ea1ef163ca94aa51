// A sequential loop each of whose steps updates a whole matrix from one row and one column, as an elimination does.
#pragma once
#include <optional>
#include <vector>

#include "ir/analysis/product.h"

namespace landspout::ir {

struct MatrixUpdate {
  ForLoop steps;
  ForLoop rows;     ///< Directly within the steps.
  ForLoop columns;  ///< It ends the rows, and holds no loop.
  /// One access that always runs for each element that the columns store to, which no step changes.
  std::vector<Node*> elements;
  /// What the update reads of memory that the steps change, beside those.
  std::vector<Node*> row_loads;     ///< Within the columns, and the same for all of them.
  std::vector<Node*> column_loads;  ///< Within the columns, and the same for all rows.
  Values row_values;                ///< Computed before the columns.
  /// The rows, and the columns, start at the step or just after it.
  bool rows_shrink = false;
  bool columns_shrink = false;
};

/// Whether one row has the columns of all others: any of a rectangle, or the base of a triangle. They then run from the
/// start of the first row to the end of the last, unless a bound overflows.
bool has_longest_row(ForLoop rows, ForLoop columns);

/// Nothing if anything in the steps can fail or leave.
std::optional<MatrixUpdate> update_in(ForLoop steps, Speculation& speculation);

}  // namespace landspout::ir
