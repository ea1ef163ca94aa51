// Intermediate arrays that a step stores only when someone asks for them. It keeps its inputs until then.
#pragma once
#include "vm/taskgraph/compile/schedule.h"

namespace landspout::taskgraph {

/// Marks the arrays that a step reads and writes, and that neither another step nor a declaration mentions.
class Intermediates {
 public:
  explicit Intermediates(const GraphState& state);
  void mark(Step& step) const;

 private:
  /// The tasks that use an entry, and what they do with it.
  struct Users {
    size_t first = SIZE_MAX;
    size_t last = 0;
    bool read = false;
  };

  const GraphState& state_;
  std::unordered_map<const Entry*, Users> users_;
};

bool defers(const Step& step);

/// Whether the step's remainder needs what is in the entry.
bool remainder_reads(const GraphState& state, const Step& step, const Entry& entry);

/// Whether every execution gets to its end, and leaves each remainder its inputs.
bool deferrals_hold(const GraphState& state, std::span<const Step> steps);

}  // namespace landspout::taskgraph
