// What nodes do to the Java heap, and where compiled code can leave for the interpreter.
#pragma once
#include <set>

#include "ir/builder.h"

namespace landspout::ir {

/// The alias class of an access that may touch anything.
constexpr int64_t kAnyMemory = 0;

/// The alias classes that may read differently after a node, with its contents, has run.
class HeapWrites {
 public:
  explicit HeapWrites(const Node& node);

  /// Then running the node again cannot be told from running it once.
  bool is_empty() const { return classes_.empty(); }
  bool includes(int64_t alias_class) const;

 private:
  void add(const Node& node);
  std::set<int64_t> classes_;
};

/// The frame state that the node leaves with, or null.
Value* state_of(const Node& node);

/// The Checkpoint that a loop follows with nothing written in between, or null.
const Node* checkpoint_before(const Node& loop);

/// Adds a guard that leaves at the checkpoint, and blames the checkpoint's guess.
void guess(Builder& builder, Value* condition, const Node& checkpoint);

}  // namespace landspout::ir
