// Runs a plain call for `--offload-calls`. Unlike a task of a plan, it works on the program's own data.
#pragma once
#include "vm/taskgraph/calls/parcel.h"
#include "vm/taskgraph/calls/resident_arrays.h"
#include "vm/taskgraph/compile/schedule.h"

namespace landspout::taskgraph {

/// Thread-safe, and never destroyed. It needs Landspout's VM.
class DirectCalls {
 public:
  DirectCalls(Runtime& runtime, const std::atomic<int>& excuses);

  /// Answers in `order`. Only an exception of a class's initializer passes.
  void serve(system::CallOrder& order, ObjectRef code, std::vector<ObjectRef> arguments);

 private:
  class Call;

  Device& device_for(const system::CallOrder& order);

  Runtime& runtime_;
  std::array<std::shared_ptr<const Settings>, 2> settings_;  // By CallOrder::is_unasked.
  std::atomic<Device*> default_device_ = nullptr;
  BlockPool blocks_;
  ResidentArrays residents_;
};

}  // namespace landspout::taskgraph
