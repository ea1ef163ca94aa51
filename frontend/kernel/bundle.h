// Arguments, with the virtual objects that they reach, taken out of one state so that they can enter another.
#pragma once
#include <functional>

#include "frontend/bytecode/state.h"

namespace landspout::frontend {

using ValueMap = std::function<ir::Value*(ir::Value*)>;

struct Bundle {
  /// Its stack holds each of its objects, and then the arguments.
  State state;
  std::vector<int> origins;  ///< Where its objects are in the state that they came from.
  uint64_t signature = 0;    ///< Equal for bundles that differ only in their values.
};

/// Calls `map` on each value, in an order that depends only on the signature.
Bundle make_bundle(const State& state, std::span<const Slot> arguments, const ValueMap& map);

/// Brings back into `state` what a callee has made of the bundle's objects. The stack of `outcome` holds those, and
/// then perhaps a result, which this returns.
Slot unbundle(State& state, const Bundle& bundle, const State& outcome, const ValueMap& map);

}  // namespace landspout::frontend
