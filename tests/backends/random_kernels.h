#pragma once
#include <string>

#include "ir/graph.h"

namespace landspout::backends::testing {

/// A race-free task with nested branches, loops and exits, accesses of every pattern, private arrays and atomics.
struct RandomKernel {
  enum class Shape : uint8_t { ParallelLoop, WorkGroups };
  RandomKernel(Shape shape, unsigned seed);

  ir::Module sketch;
  std::string run_line;
};

}  // namespace landspout::backends::testing
