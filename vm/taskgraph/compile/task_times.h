// How long a task would take on its GPU, on the CPU device and as plain Java.
#pragma once
#include "vm/taskgraph/compile/schedule.h"
#include "vm/taskgraph/compile/work.h"

namespace landspout::taskgraph {

/// In nanoseconds, as are all times here. It is about what any execution costs on a GPU.
constexpr double kNegligibleTime = 10'000;
/// Stands for a loop whose length has nothing to do with that of the data.
constexpr double kManyTrips = 1 << 20;

struct TaskTimes {
  double gpu = 0;
  double cpu = 0;
  double java = 0;

  /// The estimates are rough, so this leaves the contract's factor of two as a margin.
  bool is_cliff() const { return gpu > java + kNegligibleTime; }
};

/// For a step that is specialized for a GPU.
Work work_on_gpu(const Step& step, Guess guess);
TaskTimes times_of(const Step& step, Guess guess);
/// With the guess that explains the time that the step has taken.
TaskTimes times_given(const Step& step, double gpu_time);

/// False for a step that keeps its GPU busy or is short, whatever the data. It is much cheaper than times_of().
bool may_be_cliff(const Step& step);

/// Whether the step has a float reduction, whose result depends on the device.
bool reorders_floats(const Step& step);

}  // namespace landspout::taskgraph
