#pragma once
#include <string>

#include "ir/analysis/speculation.h"
#include "ir/analysis/update.h"

namespace landspout::ir {

/// What can be seen of how a loop's iterations meet in memory. What cannot be seen is trusted not to happen.
struct Dependences {
  std::vector<Update> updates;     ///< Several iterations may make these at one place, in any order.
  const Node* conflict = nullptr;  ///< A store that needs the iterations in order.
  std::string reason;
};

/// May leave unused arithmetic before the loop.
Dependences find_dependences(ForLoop loop, Speculation& speculation);

}  // namespace landspout::ir
