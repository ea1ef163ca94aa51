#pragma once
#include <optional>

#include "ir/graph.h"

namespace landspout::ir {

/// A load and a store of one element that an atomic could do: `a[k] += x + y`, or `if (x > a[k]) a[k] = x`.
struct Update {
  Node* load;
  Node* store;
  Op combiner;
  /// Other code uses the old or the new value. Then one operation makes the new one, from an operand that is known
  /// before the load.
  bool is_observed = false;
};

bool is_same_place(const Node* access, const Node* other);

std::optional<Update> match_update(Node* store);

/// Whether one atomic gives the very bits of the source. `a[k] = a[k] + x + y` on floats rounds twice.
bool is_one_operation(const Update& update);

}  // namespace landspout::ir
