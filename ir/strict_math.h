// Java fixes every bit of StrictMath's results, so `--fast-math` leaves its code alone. That code is known by its
// position, which every rewrite hands on.
#pragma once
#include <string_view>

#include "ir/graph.h"

namespace landspout::ir {

constexpr std::string_view kStrictMath = "java.lang.StrictMath";

inline bool is_strict_math(const Node& node) { return node.position && node.position->class_name == kStrictMath; }

}  // namespace landspout::ir
