// A loop whose iterations meet only if they have the same key, as in `sums[group[i]] += x[i]`. Each key then needs
// its own iterations in order, and nothing of the others.
#pragma once
#include "ir/analysis/loop_nest.h"

namespace landspout::ir {

struct KeyedUpdates {
  /// The accesses to one element of a key.
  struct Place {
    std::vector<Node*> accesses;
    /// One that runs whenever `home` does. Null if there is none, and then all are stores.
    Node* certain = nullptr;
  };
  /// Elements whose values depend on each other, and on no others.
  struct Family {
    std::vector<Place> places;
    Node* columns = nullptr;  ///< The inner loop around all its accesses, if any. Each step has elements of its own.
  };

  std::vector<Node*> accesses;
  std::vector<Family> families;
  Region* home = nullptr;  ///< Holds all accesses, and runs at most once in an iteration.
  /// What could be the key, latest first: with the columns, each decides all indices. Whether different keys have
  /// different elements is still to be shown.
  Values keys;
};

/// Nothing unless all else in the loop can run first, and without a look at those elements.
std::optional<KeyedUpdates> find_keyed_updates(LoopNest& nest);

/// The nodes within `loop` that compute `value` from the `given` values and those outside, operands first. Nothing if
/// it needs others, or a load where `may_load` is false.
std::optional<std::vector<Node*>> derivation_of(Value* value, const Values& given, const Node& loop, bool may_load);

}  // namespace landspout::ir
