#pragma once
#include <memory>

#include "ir/graph.h"

namespace landspout::ir {

/// A copy of the function that makes only its stores to `buffers`, and gives the same if it runs after the function.
/// Those are parameters with one writer each, which does not read what it overwrites. It drops the ones whose stores
/// need memory that changes later, and returns null if none is left.
std::shared_ptr<const Module> split_off_remainder(const Function& function, Values& buffers);

}  // namespace landspout::ir
