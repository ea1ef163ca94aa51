// The unit that is mapped to a device: Parallel loops in host code, one directly within the other.
#pragma once
#include "ir/analysis/speculation.h"
#include "ir/analysis/variance.h"

namespace landspout::ir {

/// After form_nests(), each loop runs from 0 in steps of 1 to a positive count that is known before the nest, and
/// reductions start from their identities.
struct Nest {
  /// A count is an I32 only up to here, so that an index rounded up to whole groups cannot overflow.
  static constexpr int64_t kMaxNarrowCount = INT32_MAX - (1 << 24);

  std::vector<ForLoop> loops;  ///< Outermost first.

  Node* root() const { return loops.front().node; }
  Region& body() const { return loops.back().body(); }
  size_t depth() const { return loops.size(); }
  Value* index(size_t dimension) const { return loops[dimension].index(); }
  Value* count(size_t dimension) const { return loops[dimension].high(); }
  Values indices() const;
  bool reduces() const { return !root()->results().empty(); }
  /// Whether every index is an I32.
  bool is_narrow() const;
};

/// The Parallel loops that lie in no Grid and no other Parallel loop.
std::vector<Node*> host_parallel_loops(const Function& function);
/// The nests that start at those loops.
std::vector<Nest> host_nests(const Function& function);

/// Whether `inner` comes last in `outer`, over a range that does not depend on `root`, and continues its reductions.
bool ends_loop(ForLoop inner, ForLoop outer, const Node& root);

/// Whether the loop runs at least this often, given what holds at `at`.
bool has_trips(ForLoop loop, int64_t least, const Node* at, Speculation& speculation);
/// Whether it has that many at its longest, as over the rows of a triangle. False if data decides.
bool reaches_trips(ForLoop loop, int64_t least, Speculation& speculation);

/// An I64 count as an I32, if it is small enough for that.
Value* narrow_count(Builder& builder, Value* count, const Node* at, Speculation& speculation);
/// The number of iterations of the whole nest, built before it.
Value* total_count(const Nest& nest, Speculation& speculation);

/// The dimensions by how much scattered memory traffic there is between neighbouring iterations, least first.
std::vector<size_t> dimensions_by_stride(const Nest& nest, const Variance& variance);

/// Replaces the nest by one loop, in which the dimensions vary in the given order, fastest first.
Nest collapse(const Nest& nest, const std::vector<size_t>& order, Speculation& speculation);
/// As above, in the order of dimensions_by_stride().
Nest collapse(const Nest& nest, Speculation& speculation);

/// The least power of two in `least`..`most` that `value` does not exceed, else `most`. Only for choosing a shape:
/// it records the choice, so that arguments of another magnitude get another program.
int64_t magnitude(Value* value, int64_t least, int64_t most, const Node* at, Speculation& speculation);

}  // namespace landspout::ir
