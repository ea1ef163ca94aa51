// What the passes that spare a Grid its atomic updates have in common. They run when groups have one item.
#pragma once
#include "ir/device_traits.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {

/// Up to this many elements, each thread can afford a copy of an array.
constexpr int64_t kLargestTable = 1 << 18;

/// The Grids that have atomics, and whose groups can run one after the other in a loop.
std::vector<Node*> grids_with_atomics(const Function& function, const DeviceTraits& device);

/// The Grid's accesses to a buffer, if all are Atomics with one combiner and unused results; otherwise none.
std::vector<Node*> blind_updates(Grid grid, const Value* buffer);

/// Builds the Grid's number of groups, as an I64.
Value* count_groups(Builder& builder, Grid grid);

/// Moves the Grid's body to the builder, as the group with this number.
void run_as_group(Builder& builder, Grid grid, Value* number);

}  // namespace landspout::ir
