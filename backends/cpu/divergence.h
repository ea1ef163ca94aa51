// Where the lanes of a Lanes loop part ways.
#pragma once
#include <unordered_set>

#include "ir/analysis/variance.h"

namespace landspout::backends::cpu {

/// A Return in the loop follows a failed check, and of several failures the earliest iteration's counts. So a Return
/// *aborts* the whole vector only if no lower lane can still fail. Otherwise its lanes leave the loop's body, as by a
/// Break, and the function returns once the other lanes are through.
class Divergence {
 public:
  explicit Divergence(ir::ForLoop loop);

  bool varies(const ir::Value* value) const { return variance_.of(value) != 0; }
  /// Whether the lanes that enter a structured node together may leave it by different ways or at different times.
  bool diverges(const ir::Node& node) const { return divergent_.contains(&node); }
  /// Whether some lanes may skip what follows the node, while others go on.
  bool drops_lanes(const ir::Node& node) const { return dropping_.contains(&node); }
  bool aborts(const ir::Node& terminator) const;
  /// The structured node that a terminator leaves, if it does not abort.
  const ir::Node& left_by(const ir::Node& terminator) const;
  /// The region of an If that always aborts, if it has one.
  std::optional<size_t> aborting_side(const ir::Node& branch) const;
  /// Whether a buffer is allocated anew in each iteration.
  bool is_per_lane(const ir::Value* buffer) const;
  /// Whether an access is best done as row_walk.h describes.
  bool is_row_walk(const ir::Node& access) const { return row_walks_.contains(&access); }
  /// Whether an access needs a gather or a scatter: its lanes are far apart, or go where the data sends them.
  bool is_scattered(const ir::Node& access) const;
  bool has_row_walks() const { return !row_walks_.empty(); }

 private:
  void trace_data(const ir::Node& node);
  void classify(const ir::Region& region);
  std::vector<const ir::Node*> crossed_by(const ir::Node& jump) const;
  bool is_jump(const ir::Node& node) const;
  bool splits_lanes(const ir::Node& node) const;
  bool is_far_apart(ir::Value* index) const;

  ir::ForLoop loop_;
  ir::Variance variance_;
  const ir::Node* last_return_ = nullptr;  // Unless an inner loop holds it.
  std::unordered_set<const ir::Node*> divergent_;
  std::unordered_set<const ir::Node*> dropping_;
  std::unordered_set<const ir::Node*> row_walks_;
  std::unordered_set<const ir::Value*> from_data_;  // They differ between lanes by what was loaded.
};

}  // namespace landspout::backends::cpu
