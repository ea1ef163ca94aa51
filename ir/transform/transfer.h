#pragma once
#include "ir/analysis/accumulation.h"
#include "ir/builder.h"

namespace landspout::ir {

/// What some iterations make of whichever values a recurrence has before them. The loop gains carried values that say
/// so, in rows with one for each member: how much it gains from each old member, or where it ends from each state.
class Transfer {
 public:
  Transfer(ForLoop loop, const Accumulation& recurrence);

  /// Turns the loop's initial values into the summary of no iterations, as far as this recurrence goes.
  void make_blank(Values& initials) const;
  /// Takes the recurrence's values in `state` through the iterations that `summary` sums up.
  void apply(Builder& builder, Values& state, const Values& summary) const;

 private:
  using Row = std::vector<size_t>;  // Positions among the carried values.

  Values add_row(const Values& initials);
  void end_row(const Values& nexts) const;
  void track_coefficients(const Chain& chain);
  void track_states();
  Values multiply(Builder& builder, const Values& factors, const Values& summary) const;
  Values look_up(Builder& builder, const Values& state, const Values& summary) const;

  ForLoop loop_;
  Row members_;
  std::vector<std::vector<Bits>> states_;  // Empty if it is linear.
  std::optional<Bits> mask_;
  std::vector<Row> rows_;
};

}  // namespace landspout::ir
