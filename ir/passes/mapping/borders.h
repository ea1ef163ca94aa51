#pragma once
#include "ir/passes/mapping/tiling.h"

namespace landspout::ir {

/// The comparisons, minima and maxima in a nest that only matter near its borders, as in `max(i - 1, 0)` or `j < n - 1`.
/// A tile in the interior can do without them, which leaves plain addresses and no branches.
class Borders {
 public:
  Borders(const Nest& nest, Speculation& speculation);

  /// Tells `jam`, whose indices are bound, the usual outcomes. Returns the condition under which they hold.
  Value* assume_interior(Builder& builder, Jam& jam) const;

 private:
  struct Test {
    Node* node;
    Op comparison;
    std::array<Polynomial, 2> sides;
    Value* index;
    bool outcome;
  };
  std::optional<Test> as_test(Node* node, const Nest& nest, Speculation& speculation) const;
  Polynomial in_interior(Value* value) const;

  std::vector<Test> tests_;
};

}  // namespace landspout::ir
