// What is true of the memory accesses in a loop, and the one question that passes ask about them.
#pragma once
#include <unordered_map>

#include "ir/analysis/accumulation.h"
#include "ir/analysis/affine.h"
#include "ir/analysis/speculation.h"
#include "ir/analysis/witness.h"
#include "ir/walk.h"

namespace landspout::ir {

/// Whether two accesses can touch one element in different iterations.
struct Dependence {
  enum class Kind : uint8_t {
    Independent,
    Carried,  ///< They do, as far as the subscripts, the bounds and the tests around them show.
    /// It hangs on values that the loop does not change, but that the arguments do not fix either.
    Conditional,
    Unknown,  ///< A subscript comes from data, or is not linear.
  };
  Kind kind = Kind::Unknown;
  /// For Carried: it was decided, and not only seen in a sample.
  bool is_linear = true;
  /// For Conditional: they are independent if only each subscript keeps to its row.
  bool is_likely_independent = false;
  /// For Independent: only if no subscript passes through overflow into its array.
  bool assumes_no_overflow = false;

  bool is_ruled_out() const { return kind == Kind::Independent && !assumes_no_overflow; }
};

/// The iterations to compare: those in which the indices of two loops, one around each access, differ.
struct Iterations {
  ForLoop first;
  ForLoop second;
  Value* except = nullptr;  ///< Leaves out the iterations with this index.
  /// Keeps only the pairs in which this index of an inner loop, plus `lean` times the loop's own, is lower in the
  /// later.
  Value* falling = nullptr;
  int lean = 0;
};

/// One subscript of each of two accesses.
using Subscripts = std::pair<Polynomial, Polynomial>;

/// Subscripts that are linear in the loop indices are decided exactly, for the arguments at hand, and each answer
/// joins the test before launch. Linear includes division, remainders and masks by fixed numbers, min, max and `?:`.
/// The graph must not change while it is in use, but for new nodes outside the loops.
class LoopNest {
 public:
  /// Two roots are neighbours, as for fusion.
  LoopNest(std::vector<Node*> roots, Speculation& speculation);
  LoopNest(ForLoop loop, Speculation& speculation) : LoopNest(std::vector{loop.node}, speculation) {}

  /// The accesses to each array that is written and that iterations share, in order. Buffers that may alias are one.
  const std::vector<std::vector<Node*>>& arrays() const { return arrays_; }
  Node* root() const { return roots_.front(); }
  const Effects& effects() const { return effects_; }
  /// Whether something other than its accesses keeps the iterations of the first root in order.
  bool needs_order() const;

  Dependence dependence(const Node* a, const Node* b, const Iterations& iterations);
  /// Among the iterations of the first root.
  Dependence dependence(const Node* a, const Node* b) { return dependence(a, b, {{roots_[0]}, {roots_[0]}}); }
  /// Whether it is ruled out for all pairs of an access in the first loop and one in the second, unless both read.
  bool are_independent(const Iterations& iterations);
  /// The same for one of arrays().
  bool are_independent(std::span<Node* const> accesses, const Iterations& iterations);

  /// What must be equal for the accesses to meet: the column, then the row of a nested array, and so on outwards.
  /// Parts that both have and that the loop does not change are left out. Empty if they lie in different rows.
  std::vector<Subscripts> subscripts(const Node* a, const Node* b);
  /// Whether the index of the first root is a term of one of its subscripts.
  bool steps_with_loop(const Node* access);
  /// Whether its subscripts neither step with the loop nor can be computed.
  bool is_all_data(const Node* access) { return !steps_with_loop(access) && !witnesses_.knows(access); }
  /// Whether the value is the same in all iterations, of inner loops too.
  bool is_invariant(const Value* value);
  /// Whether the arguments alone decide it.
  bool is_fixed(const Value* value);
  /// Whether it depends on a carried value of the first root.
  bool is_carried(const Value* value);
  /// The chain of a carried integer of the first root that never falls, if `value` is one of its versions.
  const Accumulation* counter_of(const Value* value);

  Speculation& speculation() const { return speculation_; }

 private:
  struct Address {
    std::vector<Polynomial> subscripts;
    Values tables;  // Where the rows begin, for each subscript after the first.
    int shape = 0;  // Equal for accesses that differ in the column's constant, or in the tests around them.
  };
  const Address& address_of(const Node* access);
  int shape_of(const Node* access, const Address& address);
  bool meet_despite_data(const Node* a, const Node* b, const Iterations& iterations);
  Dependence decide(const Node* a, const Node* b, const Iterations& iterations);

  std::vector<Node*> roots_;
  Speculation& speculation_;
  Effects effects_;
  Witnesses witnesses_;
  std::vector<std::vector<Node*>> arrays_;
  std::unordered_map<const Node*, Address> addresses_;
  std::unordered_map<const Value*, bool> invariant_;
  std::unordered_map<const Value*, bool> fixed_;
  std::optional<Influence> carried_;
  std::optional<std::vector<Accumulation>> counters_;
  std::map<std::vector<int64_t>, int> shapes_;
  std::map<std::tuple<int, int, int64_t, Node*, Node*, Value*, Value*, int>, std::optional<Dependence>> without_tests_;
};

/// Whether it is proved that no iteration touches memory that another writes, and nothing else needs their order.
bool has_disjoint_iterations(ForLoop loop, Speculation& speculation);

/// Whether an iteration that Java never reaches, because an earlier one throws, could run for ever.
bool may_not_end_after_failure(const Node& loop);

}  // namespace landspout::ir
