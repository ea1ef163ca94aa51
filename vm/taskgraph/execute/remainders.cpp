#include "vm/taskgraph/execute/remainders.h"

#include <algorithm>
#include <utility>

#include "backends/large_stack.h"
#include "ir/clone.h"
#include "vm/taskgraph/execute/launch.h"

namespace landspout::taskgraph {
namespace {

void run_remainder(GraphState& state, const Step& step) {
  Step rest{.first_task = step.first_task,
            .task_count = step.task_count,
            .device = step.device,
            .code = std::make_shared<Code>(frontend::Sketch{.module = ir::clone(*step.variant->program.remainder)}),
            .operands = step.operands,
            .arguments = step.arguments,
            .tables = step.tables};
  for (ir::BufferFacts& facts : rest.arguments.buffers) facts.is_deferrable = false;
  backends::run_on_large_stacks(1, [&](size_t /*job*/) {
    rest.variant = rest.code->specialize(*step.device, step.variant->options, rest.arguments);
  });
  Variant* const variant = rest.variant.get();
  state.runtime.code.load_kernels({&variant, 1});
  std::vector<backends::Slice> buffers;
  for (const Place& place : step.places)
    buffers.push_back(place.allocation ? place.allocation->slice(place.offset) : backends::Slice{});
  Lanes lanes(state.runtime.channels);
  Progress progress;
  add_kernels(state, rest, rest.arguments.scalars, std::move(buffers), lanes, progress);
  lanes.flush();
}

}  // namespace

bool is_owed(const Schedule& schedule, const Entry* entry) {
  return std::ranges::any_of(schedule.steps, [&](const Step& step) {
    const auto lacks_stores = [&](const DataUse& use) {
      return use.entry == entry && step.use_of(use.parameter).is_deferred;
    };
    return step.owes_remainder && (entry == nullptr || std::ranges::any_of(step.data, lacks_stores));
  });
}

void run_remainders(GraphState& state, Schedule& schedule) {
  for (Step& step : schedule.steps) {
    if (!step.owes_remainder) continue;
    run_remainder(state, step);
    step.owes_remainder = false;
  }
}

}  // namespace landspout::taskgraph
