// How the iterations of a nest are dealt out to the groups and work-items of a Grid.
#pragma once
#include "ir/passes/pass.h"
#include "ir/transform/jam.h"
#include "ir/transform/nest.h"

namespace landspout::ir {

/// One dimension of a nest, along one axis of a Grid. A group covers `items * copies` consecutive indices.
struct Axis {
  size_t dimension = 0;
  int items = 1;   ///< The group's size.
  int copies = 1;  ///< The iterations that one work-item runs.
  int run = 1;     ///< How many of those are neighbours. Neighbouring work-items have neighbouring runs.
  int shift = 0;   ///< The first group starts this far below 0, to align the runs in memory.

  int extent() const { return items * copies; }
  /// The distance from a work-item's first index to that of its copy.
  int offset(int copy) const { return copy / run * items * run + copy % run; }
};

/// The axes x, y and z, as far as the nest has dimensions.
using Tiling = std::vector<Axis>;

/// One work-item for each iteration and one iteration in each group, with the dimensions in this order.
Tiling untiled(const std::vector<size_t>& dimensions);

/// The preferred size of a group on this device: a power of two.
int preferred_group_size(const DeviceTraits& device);
/// The local memory that a group should use at most, so that a compute unit can hold several.
int local_memory_budget(const DeviceTraits& device);
/// What the arrays of a Grid leave of that.
int free_local_bytes(Grid grid, const DeviceTraits& device);
/// The work-items that keep every compute unit of the device busy.
int64_t items_to_fill(const DeviceTraits& device);

/// Whether the device can launch the nest in this shape.
bool fits(const Nest& nest, const Tiling& tiling, PassContext& context);

/// Whether the nest has at least this many iterations.
bool has_iterations(const Nest& nest, int64_t least, Speculation& speculation);

/// The iterations of one work-item. Copies are numbered with x fastest.
class Tile {
 public:
  Tile(Builder& builder, const Nest& nest, const Tiling& tiling, const Values& group_ids, Values local_ids);

  size_t copies() const;
  /// Which of the axis's copies `copy` is.
  int step(size_t copy, size_t axis) const;
  Value* local_id(size_t axis) const { return local_ids_[axis]; }
  /// The first index of the group.
  Value* origin(size_t axis) const { return origins_[axis]; }
  Value* index(size_t axis, int step) const { return indices_[axis][step]; }
  /// `index`, or the last one of the axis if it is beyond that. With a `run`, which divides both the index and the
  /// count, the start of the last run.
  Value* clamp(size_t axis, Value* index, int run = 1) const;

  Value* is_inside(size_t copy) const;
  Value* is_wholly_inside() const;
  /// Gives each copy of `jam` its indices.
  void bind(Jam& jam) const;
  /// Keeps the copies outside the nest from doing anything.
  void restrict(Jam& jam) const;

 private:
  Value* is_inside(size_t axis, int step) const;

  Builder& builder_;
  const Nest& nest_;
  const Tiling& tiling_;
  Values local_ids_;
  Values origins_;
  std::vector<Values> indices_;
};

/// Replaces the nest, which has no reductions, by a Grid that `body` fills.
Node* replace_by_grid(const Nest& nest, const Tiling& tiling, const std::function<void(Builder&, const Tile&)>& body);

/// "32 x 8 work-items with 4 x 2 iterations each", for remarks.
std::string describe(const Tiling& tiling);

}  // namespace landspout::ir
