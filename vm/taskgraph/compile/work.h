// Estimates how long a program takes with given scalars on some kind of machine.
#pragma once
#include "ir/program.h"

namespace landspout::taskgraph {

/// In nanoseconds.
struct Rates {
  double operation = 0;  ///< One after the other. An access to memory counts as several.
  double width = 1;      ///< How many iterations of a parallel loop, or work-items, run at once.
  double lanes = 1;      ///< How much faster vectors make a parallel loop that holds no other.
  double gather = 0;     ///< How many operations longer an iteration waits for a load whose index comes from data.
  double meeting = 0;    ///< The same for a barrier, and for what the others have stored before it.
  double launch = 0;
  double waking = 0;      ///< Of the threads that share a loop. A short one does without them.
  double round_trip = 0;  ///< The host waits for a value.
};

/// Stands for what depends on data.
struct Guess {
  double trips = 1;  ///< Of a sequential loop, with those around it. At 1, loops that data may skip are skipped.
  double width = 1;  ///< Of a parallel loop. Above 1, data takes the way with the most parallel work.
  /// If set, of each sequential loop in parallel code instead.
  std::optional<double> inner_trips;
};

struct Work {
  double time = 0;
  // In operations.
  double serial = 0;
  double parallel = 0;
  double span = 0;  ///< What one work-item of each launch does, together.

  bool is_guessed = false;
  bool has_parallel_part = false;
  bool has_unknown_loop = false;        ///< In serial code, a loop whose length depends on data.
  bool has_unknown_inner_loop = false;  ///< The same in parallel code.
};

/// The module is either a program with its kernels, or a task whose parallel loops are still loops.
Work work_of(const ir::Module& module, std::span<const ir::Bits> scalars, const Rates& rates, Guess guess);

/// Only counts the operations of a program's kernels.
Work work_of(const ir::Program& program, std::span<const ir::Bits> scalars, double unknown_trips,
             double inner_trips = 4);

}  // namespace landspout::taskgraph
