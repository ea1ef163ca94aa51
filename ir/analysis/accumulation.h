// Accumulations: values that pass from iteration to iteration, yet let parts of the range be worked on apart.
#pragma once
#include <optional>
#include <unordered_map>

#include "ir/analysis/influence.h"

namespace landspout::ir {

/// How a value gets from a start to one use, through any branches and inner loops: terms are combined into it with one
/// operation, or it restarts from another value. Neither the terms nor the way taken depend on it.
struct Chain {
  std::optional<Op> combiner;  ///< None if it is only kept or replaced.
  std::vector<Use> terms;
  Values restarts;
  /// What it is along the way, each with the versions that it comes from.
  std::unordered_map<const Value*, Values> versions;
  bool is_observed = false;  ///< Something else looks at a version.
  bool rounds = false;       ///< It is a float sum or product, so its order shows, and no operation in it allows that.

  bool has_one_restart() const;
};

/// `influence` is that of `start`, and of whatever else the terms must not depend on.
std::optional<Chain> trace_chain(const Value* start, Use end, const Influence& influence);

/// The Selects and Ifs that choose, whatever by, between `start` and other values on the way to one use. Those values
/// are the chain's restarts, and its terms say where each is chosen.
Chain trace_choices(const Value* start, Use end);

/// Carried values of a For that a part of its range can be summed up in: the summaries of two parts give that of both.
struct Accumulation {
  /// `if (x > best) { best = x; at = i; }`
  struct Contest {
    Op comparison;     ///< Lt or Le.
    bool is_for_most;  ///< The newcomer wins if the holder compares below it; otherwise above it.
    bool operator==(const Contest&) const = default;
  };

  std::vector<size_t> carried;  ///< One position; a contest's key, then what goes with it; or a recurrence's members.
  Chain chain;                  ///< That of the last position. For a linear recurrence, the versions of all.
  std::optional<Contest> contest;
  bool is_linear = false;
  std::optional<Bits> mask;               ///< The low bits that a linear recurrence is always cut down to.
  std::vector<std::vector<Bits>> states;  ///< Of a machine: all that its members can be together.

  bool is_recurrence() const { return is_linear || !states.empty(); }
  /// Whether its iterations may run in any order, and not only in parts.
  bool is_reduction() const { return chain.combiner && chain.restarts.empty() && !chain.is_observed; }
};

struct Accumulations {
  std::vector<Accumulation> found;
  std::optional<size_t> obstacle;  ///< The position of a carried value that is none.

  /// One combiner for each carried value, if all are reductions.
  std::optional<std::vector<Op>> combiners() const;
  bool has_recurrence() const;
};

/// A float sum or product counts with fast math, or where `@Reduce` is on its variable or the array that it goes to.
/// A linear recurrence of floats counts only with fast math.
Accumulations find_accumulations(ForLoop loop, bool fast_math = false);

/// Whether the value is on its way into a `@Reduce` array.
bool feeds_reduce_target(const Value* value);

/// One combiner for each carried value, if all are reductions whose order is free or does not change their bits.
std::optional<std::vector<Op>> free_combiners(ForLoop loop);

}  // namespace landspout::ir
