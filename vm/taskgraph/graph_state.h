// What linking and interpreting a graph both work on.
#pragma once
#include "vm/taskgraph/memory/residency.h"
#include "vm/taskgraph/report/figures.h"
#include "vm/taskgraph/runtime.h"

namespace landspout::taskgraph {

/// Where a task runs. Null stands for plain Java.
struct Placement {
  Device* wanted = nullptr;
  Device* device = nullptr;
  std::vector<ir::Obstacle> causes;  ///< Why those differ.
  bool is_reported = false;
  bool is_compiled = false;
  std::shared_ptr<const Variant> variant;  ///< The latest that it was given.

  // For serial_tasks.h.
  std::shared_ptr<const Variant> weighed;
  bool wants_timing = false;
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
  uint64_t batch_bytes = 0;  ///< The settings', or what a full device has forced.
  Audience audience = Audience::Host;
  bool has_run = false;
  bool stores_everything = false;  ///< Deferring stores has not paid.
  uint64_t execution = 0;          ///< Counts them, but not their repetitions.
};

}  // namespace landspout::taskgraph
