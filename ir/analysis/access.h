#pragma once
#include "ir/graph.h"

namespace landspout::ir {

/// A Load or Store of one element, which is not volatile.
inline bool is_single_access(const Node& node) {
  const bool is_single =
      (node.op == Op::Load && node.results().size() == 1) || (node.op == Op::Store && node.operands().size() == 3);
  return is_single && !node.attributes.ordered;
}

}  // namespace landspout::ir
