#pragma once
#include "ir/passes/gpu/row_loop.h"
#include "ir/passes/gpu/tiling.h"

namespace landspout::ir {

/// How the work-items of a group divide into teams, one for each row: an iteration of the nest.
struct TeamShape {
  int lanes = 1;  ///< The work-items of a team.
  int teams = 1;
  bool interleaved = false;  ///< Neighbouring work-items belong to neighbouring teams, not to the same.
};

/// The team of one work-item, and the code in which it works together. Teams beyond the last row repeat that row's
/// reads, so that all reach the barriers, and write nothing.
class Team {
 public:
  Team(Builder& builder, TeamShape shape, Value* rows, Value* group, Value* item);

  Value* row() const { return row_; }
  Value* lane() const { return lane_; }
  int lanes() const { return shape_.lanes; }
  /// Whether an integer that one work-item computed has reached another.
  bool shares_integers() const { return shares_integers_; }

  // These build at the builder, and return the node's results, in every lane.
  Values broadcast(const Values& values);  ///< Those of the first lane.
  Values run_in_one_lane(const Node& node);
  /// The lanes take `steps.copies` iterations each at a time. An ordered fold then goes through their terms.
  Values share(const RowLoop& row, const Axis& steps);

  /// The cells of local memory for each staged value.
  static int tile_cells(TeamShape shape, const Axis& steps);

 private:
  /// The iterations that the team takes at a time.
  struct Round {
    const RowLoop& row;
    const Axis& steps;
    Value* first;
    Value* length;  ///< Of the whole loop, unsigned.
  };

  Value* local_buffer(const Value* like, int cells);
  Value* most_in_group(Value* count);
  Values combine_lanes(const RowLoop& row, const Values& partials);

  Value* is_in_range(const Round& round, Value* index);
  Values whole_or_part(const Round& round, const std::function<Values(bool is_whole)>& emit);
  Jam begin(const Round& round, bool is_whole, Values& active);
  Values accumulate(const Round& round, bool is_whole, const Values& identities, Values partials);
  void stage(const Round& round, bool is_whole, const Values& tiles);
  Values fold(const Round& round, bool is_whole, const Values& tiles, const Values& carried);
  Values fold_step(const Round& round, const Values& tiles, Value* column, const Values& carried);
  Value* cell(const Axis& steps, Value* column);

  Builder& builder_;
  TeamShape shape_;
  Value* team_;
  Value* lane_;
  Value* source_;  // The team whose row this one has: itself, unless it lies beyond the last.
  Value* row_;
  Value* is_real_;
  Value* leads_;
  bool shares_integers_ = false;
};

}  // namespace landspout::ir
