#pragma once
#include <optional>
#include <unordered_map>

#include "ir/analysis/assumptions.h"
#include "ir/graph.h"

namespace landspout::ir {

/// Turns a value into an interval expression over the function's parameters, narrowed by the conditions that hold
/// where it is used. Passes reach it through Speculation.
class RangeDeriver {
 public:
  using TermId = Assumptions::TermId;

  RangeDeriver(const Function& function, AssumptionsBuilder& terms) : function_(function), terms_(terms) {}

  /// `at` may be null, for what holds wherever the value is defined.
  TermId term_of(Value* value, const Node* at);
  void forget();

 private:
  struct Query {
    const Node* at;
    int budget;  ///< How many more values may be looked at in this context, before their general terms have to do.
    std::vector<std::pair<const Value*, bool>> assumed;  ///< Conditions of the Selects on the way here.
  };

  TermId in_context(Value* value, Query& query);
  TermId general(Value* value);
  TermId derive(Value* value, Query& query);
  TermId derive_operation(const Node& node, Query& query);
  TermId derive_argument(Value* argument, Query& query);
  TermId derive_carried(Value* argument, Value* initial, Use end);
  std::optional<TermId> derive_closing_in(Value* argument, Value* opponent);
  TermId derive_result(const Value* result);

  TermId narrow(TermId term, const Value* value, const Query& query, bool through_offsets);
  std::optional<bool> outcome(const Value* condition, const Query& query, int depth);
  bool is_reliable(const Node* guard) const;
  bool precedes(const Node* node, const Node* at);

  TermId unknown(Type type) { return terms_.fixed(type, Interval::of(type)); }
  TermId either(Type type, TermId a, TermId b);

  const Function& function_;
  AssumptionsBuilder& terms_;
  std::unordered_map<const Value*, TermId> general_;
  std::vector<const Value*> derived_;  // The keys of `general_` in order, to take back what a wrong guess led to.
  std::unordered_map<const Node*, int> order_;
  std::vector<const Node*> unchecked_loops_;  // Those for whose carried values a guess is being tried.
  int depth_ = 0;
};

}  // namespace landspout::ir
