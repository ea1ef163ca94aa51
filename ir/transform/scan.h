// A loop whose carried values are accumulations runs in parts: each part is summed up, the summaries give the values
// with which each part starts, and then the parts run side by side. The emitters for GPUs and CPUs share this.
#pragma once
#include "ir/analysis/accumulation.h"
#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/transform/transfer.h"

namespace landspout::ir {

/// Whether a Scan can be made of the loop. Its memory accesses are the caller's concern.
bool can_scan(ForLoop loop, const Accumulations& accumulations);

class Scan {
 public:
  /// The loop counts from 0 in steps of 1. It gains a carried flag for each accumulation that can restart, and a
  /// Transfer for each recurrence.
  Scan(ForLoop loop, Accumulations accumulations);

  /// The loop itself. A summary has a value for each of its carried values, and so has the state between iterations.
  ForLoop loop() const { return loop_; }
  /// Whether the iterations do something with the carried values, and so have to run again once those are known.
  bool replays() const { return replays_; }
  bool has_recurrence() const { return !transfers_.empty(); }
  /// The loop to sum a part up with, starting from blank(): a rehearsal if replays(), else the loop itself.
  ForLoop first_pass() const { return first_pass_; }
  /// One for each carried value, if join() is the same in either order.
  const std::optional<std::vector<Op>>& combiners() const { return combiners_; }

  /// The summary of no iterations.
  const Values& blank() const { return blank_; }
  /// What comes of a summary or a state `before`, and then the iterations that `after` sums up.
  Values join(Builder& builder, Values before, const Values& after) const;

  /// The loads that an iteration surely makes in both passes: each result in loop(), with that in first_pass().
  const std::vector<std::pair<Value*, Value*>>& shared_loads() const { return shared_loads_; }

  /// Scratch for `count` summaries.
  Values allocate(Builder& builder, Space space, Value* count) const;
  Values read(Builder& builder, const Values& scratch, Value* slot) const;
  static void write(Builder& builder, const Values& scratch, Value* slot, const Values& summary);

  /// Replaces the loop, once the emitter has copied what it needs.
  void finish(const Values& results);

 private:
  void rehearse();

  ForLoop loop_;
  ForLoop first_pass_;
  std::vector<Accumulation> accumulations_;
  std::vector<std::optional<size_t>> flags_;  // For each accumulation.
  std::vector<Transfer> transfers_;
  std::optional<std::vector<Op>> combiners_;
  bool replays_;
  Values blank_;
  std::vector<std::pair<Value*, Value*>> shared_loads_;
};

}  // namespace landspout::ir
