#pragma once
#include <functional>

#include "ir/analysis/accumulation.h"

namespace landspout::ir {

/// Builds, beside each version of a chain, a value that takes the same way through choices, branches and inner loops.
class Shadow {
 public:
  /// The shadow of a value that is no version.
  using Outside = std::function<Value*(const Value*)>;
  /// The shadow of an operation's result.
  using Through = std::function<Value*(Shadow&, Node*)>;

  Shadow(const Chain& chain, Outside outside, Through through)
      : chain_(chain), outside_(std::move(outside)), through_(std::move(through)) {}

  void start(const Value* version, Value* shadow) { shadows_[version] = shadow; }
  Value* of(const Value* version);

 private:
  void carry_through(Node* loop, int position, Type type);

  const Chain& chain_;
  Outside outside_;
  Through through_;
  std::unordered_map<const Value*, Value*> shadows_;
};

}  // namespace landspout::ir
