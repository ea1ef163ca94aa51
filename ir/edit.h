// Changes of structure that several passes make.
#pragma once
#include "ir/builder.h"

namespace landspout::ir {

/// Erases what follows `node` in its region, the terminator too.
void erase_after(Node* node);

/// Moves what follows `node` in its region, the terminator too, to the end of `region`.
void move_rest(Node* node, Region& region);

/// Replaces the owner of `region` by the region's nodes. Nothing may still use its arguments or break to its owner.
void inline_region(Region& region);

/// Removes one result of a structured node, with what is yielded for it. For a For, its carried value goes too.
void remove_result(Node* node, size_t result);

/// Removes one argument of a Loop, with its initial and yielded values.
void remove_loop_argument(Node* loop, size_t argument);

/// The number of nodes within `node`.
int size_of(const Node& node);

}  // namespace landspout::ir
