// The arrays that hold the tiles of a TileContext task.
#pragma once
#include <optional>
#include <string_view>
#include <utility>

#include "ir/analysis/speculation.h"

namespace landspout::ir {

/// The `symbol` of an Alloc that holds a tile: an intermediate result, which the user did not ask to keep in memory.
constexpr std::string_view kTileSymbol = "tile";

bool is_tile_allocation(const Node* node);
/// Whether the node allocates a tile that is more than a scalar.
bool keeps_elements(const Node* node);

/// The number of iterations of a For from 0 to a constant, in steps of 1.
std::optional<int64_t> fixed_trips(const Node* loop);

/// Splits the index of an access, which is in bounds, into a quotient and a remainder: term by term where that is
/// exact.
std::pair<Value*, Value*> divide_index(Node* access, Value* index, int64_t divisor, Speculation& speculation);

}  // namespace landspout::ir
