// What linking and interpreting a graph both work on.
#pragma once
#include "vm/taskgraph/memory/residency.h"
#include "vm/taskgraph/report/figures.h"
#include "vm/taskgraph/runtime.h"

namespace landspout::taskgraph {

/// What compile/serial_tasks.h knows of a task. Times are in nanoseconds.
struct Weighing {
  std::shared_ptr<const Variant> variant;  ///< The last that was weighed,
  Device* device = nullptr;                ///< and where that put the task.
  std::vector<uint64_t> magnitudes;        ///< For each scalar, a bit for each length in bits that it has had there.
  bool is_uncertain = false;               ///< Only running it tells where it belongs.
  bool wants_timing = false;
  double gpu_time = 0;  ///< When it was last timed there, or else the highest estimate.
  double cpu_time = 0;
};

/// Of a graph's executions, once it has an uncertain task.
struct Timings {
  bool are_wanted = false;
  uint64_t executions = 0;
  double spent = 0;
  double spent_when_timed = 0;
};

/// Where a task runs. Null stands for plain Java.
struct Placement {
  Device* wanted = nullptr;
  Device* device = nullptr;
  std::vector<ir::Obstacle> causes;  ///< Why those differ.
  bool is_reported = false;
  bool is_compiled = false;
  std::shared_ptr<const Variant> variant;  ///< The latest that it was given.

  Weighing weighing;
  std::string reason_to_move;  ///< Set if it has left a GPU because the CPU is faster.
};

struct GraphState {
  Runtime& runtime;
  Definition definition;
  std::shared_ptr<const Settings> settings;

  // One for each task.
  std::vector<BoundTask> tasks;
  std::vector<Placement> placements;
  std::vector<Grid> grids;

  Residency data;
  Profile profile;
  Timings timings;
  uint64_t batch_bytes = 0;  ///< The settings', or what a full device has forced.
  Audience audience = Audience::Host;
  bool has_run = false;
  bool stores_everything = false;  ///< Deferring stores has not paid.
  uint64_t execution = 0;          ///< Counts them, but not their repetitions.
};

}  // namespace landspout::taskgraph
