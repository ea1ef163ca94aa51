// Lays out the leaves that a kernel reaches through one buffer, such as the rows of a float[][].
#pragma once
#include "vm/taskgraph/memory/residency.h"

namespace landspout::taskgraph {

/// Leaves that any Rows operand lists together share an arena, in which they lie end to end.
class RowLayout {
 public:
  struct Location {
    size_t arena = 0;
    size_t offset = 0;  ///< In bytes.
  };

  RowLayout(std::span<const BoundTask> tasks, const Residency& data);

  /// Null for a leaf that is in no arena.
  const Location* find(const Leaf& leaf) const;
  /// Null if the operand lists no leaf that is in one.
  const Location* find_first(const Operand& operand) const;
  /// The table of a Starts operand.
  std::vector<int32_t> starts_of(const Operand& operand) const;
  size_t bytes_of(size_t arena) const { return arena_bytes_[arena]; }

 private:
  const Residency& data_;
  std::unordered_map<const Buffer*, Location> locations_;  // Mapping can give one buffer several leaves.
  std::vector<size_t> arena_bytes_;
};

}  // namespace landspout::taskgraph
