// Estimates how much a program does with given scalars, and how much of that one work-item does alone.
#pragma once
#include "ir/program.h"

namespace landspout::taskgraph {

/// In operations, where an access to memory counts as several.
struct Work {
  double serial = 0;
  double parallel = 0;
  double span = 0;                      ///< What one work-item of each launch does, together.
  bool has_unknown_inner_loop = false;  ///< In parallel code.
  bool has_parallel_part = false;
  bool has_unknown_loop = false;  ///< In serial code, a loop whose length depends on data.
};

/// `unknown_trips` stands for the length of such a loop, unless it lies within a long one, as a row of a sparse matrix
/// does.
Work work_of(const ir::Program& program, std::span<const ir::Bits> scalars, double unknown_trips,
             double inner_trips = 4);

}  // namespace landspout::taskgraph
