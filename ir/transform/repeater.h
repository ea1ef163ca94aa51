#pragma once
#include <utility>

#include "ir/clone.h"

namespace landspout::ir {

/// Computes values from within a loop again for other indices, and copies each node when it is first needed.
class Repeater {
 public:
  /// `known` has the indices, and whatever else must not be copied.
  Repeater(Builder& builder, const Node& loop, Cloner known)
      : cloner(std::move(known)), builder_(builder), loop_(loop) {}

  Cloner cloner;

  Value* operator()(Value* value) {
    if (cloner.lookup(builder_, value) == value && loop_.defines_inside(value)) {
      for (Value* operand : value->node->operands()) (*this)(operand);
      cloner.clone(builder_, *value->node);
    }
    return cloner.lookup(builder_, value);
  }

 private:
  Builder& builder_;
  const Node& loop_;
};

}  // namespace landspout::ir
