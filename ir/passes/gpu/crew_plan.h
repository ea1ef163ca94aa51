// Which loops the work-items of one group share when they run a piece of code together, and how long that takes.
#pragma once
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/passes/gpu/row_loop.h"

namespace landspout::ir {

struct SharedLoop {
  enum class Kind : uint8_t {
    Spread,   ///< In any order; its carried values are reductions.
    Parts,    ///< Each work-item sums up a part, as of an argmax, and the parts are joined in order.
    Ordered,  ///< All compute the terms, and one folds them.
  };
  Kind kind = Kind::Spread;
  std::vector<ForLoop> loops;  ///< One within the other. Only Spread has several.
  std::vector<Op> combiners;
  std::optional<RowLoop> row;  ///< For Ordered.
  int copies = 1;              ///< The iterations that a work-item takes at a time.
};

/// In cycles of a compute unit.
struct CrewCost {
  double alone = 0;    ///< In one work-item.
  double latency = 0;  ///< In a group, along the longest path.
  double load = 0;     ///< How long a group keeps the unit busy.
  double apart = 0;    ///< With each parallel loop, and the code between them, in a kernel of its own.
  int shared_loops = 0;
  int local_bytes = 0;
  bool repeats = false;    ///< A sequential loop holds a shared one.
  bool is_bounded = true;  ///< Otherwise a loop of unknown length has counted as a short one.
  bool is_possible = true;

  double together() const { return latency > load ? latency : load; }
  void add(const CrewCost& other, double times = 1);
};

class CrewPlan {
 public:
  /// Loops with more iterations than `most_trips` count as of unknown length.
  CrewPlan(int lanes, int64_t most_trips, PassContext& context)
      : lanes_(lanes), most_trips_(most_trips), context_(context) {}

  /// Decides on the loops in the node, the first time.
  const CrewCost& cost_of(Node* node);
  CrewCost cost_of(const std::vector<Node*>& nodes);

  int lanes() const { return lanes_; }
  /// Null unless cost_of() has chosen to share the node.
  const SharedLoop* find(const Node* node) const;

 private:
  /// Of one iteration.
  struct Work {
    double operations = 0;
    double bytes = 0;
    double waits = 0;  ///< For memory, one after the other.
    bool is_known = true;
  };

  std::optional<double> most_trips(Node* loop);
  Work work_of(const Region& region, const Variance& variance, const Value* index);
  std::optional<SharedLoop> classify(ForLoop loop);
  std::optional<CrewCost> share(ForLoop loop);
  CrewCost weigh(Node* node);

  int lanes_;
  int64_t most_trips_;
  PassContext& context_;
  std::unordered_map<const Node*, CrewCost> costs_;
  std::unordered_map<const Node*, SharedLoop> shared_;
};

}  // namespace landspout::ir
