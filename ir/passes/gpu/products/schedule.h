#pragma once
#include "ir/passes/gpu/products/fold_shape.h"
#include "ir/passes/gpu/tiling.h"

namespace landspout::ir::products {

/// What multiplies.
enum class Unit : uint8_t {
  Scalar,  ///< Each work-item folds its own totals, in the order of the source.
  Half,    ///< Tensor cores.
  Byte,    ///< Tensor cores, whose sums of ints are exact.
  Tf32,    ///< Tensor cores, with each float as the sum of two shorter ones.
};

/// How one side's values for a slab of the loop get into local memory, and how they lie there.
struct Staging {
  Values values;               ///< Of the source.
  std::vector<Element> cells;  ///< For each of them.
  int run = 1;                 ///< The neighbours in the stream that one work-item fetches.
  bool is_step_major = true;   ///< A line holds one step of all places. Otherwise all steps of one place.
  int pitch = 0;               ///< From one line to the next.
  int size = 0;                ///< Of a slab, in cells.
  bool copies_async = false;   ///< Otherwise a later slab waits in registers.
  bool is_panel = false;       ///< It lies as MultiplyPanel wants it.
  bool is_split = false;       ///< The slab's first half has TF32s, and its second what those leave of the floats.
  /// A run goes along the fold although the stream goes along the side, so each of its values takes a load.
  bool gathers_runs = false;

  int bytes_per_place() const;
};

/// All that is decided about the kernel of a product. A group takes a tile of the totals through all steps.
struct Schedule {
  Unit unit = Unit::Scalar;
  /// The tensor cores read side 0 from local memory themselves, for four warps at once, while those go on.
  bool has_panel = false;
  bool is_transposed = false;  ///< As the FoldShape that it is for.
  std::array<Axis, 2> axes;    ///< For each side, the work-items and the totals that each holds.
  int slab = 0;                ///< The steps that are staged at once.
  int unroll = 1;              ///< Of those, the steps that scalar code takes without a branch.
  int depth = 2;               ///< The slabs that local memory holds.
  /// Zeros fill the last slab and the gaps. Otherwise the steps beyond whole slabs are not staged.
  bool pads = false;
  std::array<Staging, 2> stagings;

  bool copies_async() const { return stagings[0].copies_async && stagings[1].copies_async; }
  /// Only side 1, beside a panel that passes through registers.
  bool copies_one_side() const { return stagings[0].copies_async != stagings[1].copies_async; }
  int items() const { return axes[0].items * axes[1].items; }
  int totals() const { return axes[0].copies * axes[1].copies; }
  /// The work-items of a warp along a side.
  int lanes(size_t side) const { return (unit == Unit::Scalar) == (side == 0) ? 8 : 4; }
  int local_bytes() const;
};

/// Fills in what follows from the unit, the axes' sizes and the pipeline; false if the shape does not allow those.
bool complete(Schedule& schedule, const FoldShape& shape);

/// "128 x 64 totals for each group, ...", for remarks.
std::string describe(const Schedule& schedule);

}  // namespace landspout::ir::products
