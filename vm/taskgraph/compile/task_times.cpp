#include "vm/taskgraph/compile/task_times.h"

#include <algorithm>

#include "backends/large_stack.h"
#include "ir/passes/pipeline.h"
#include "ir/walk.h"

namespace landspout::taskgraph {
namespace {

// Fitted to the benchmark `Awkward` on an H200 and its host.
constexpr Rates kGpuUnit = {
    .operation = 1.5, .width = 128, .gather = 32, .meeting = 128, .launch = 900, .round_trip = 18'000};
constexpr Rates kJava = {.operation = 0.08, .lanes = 4};
constexpr double kTimeToWakeThreads = 4000;
/// Idle work-items, and the bookkeeping of scans and reductions, make kernels do at most so much more than the source.
constexpr double kMostInflation = 64;

/// The task with its parallel loops marked, before they are shaped for the CPU.
const ir::Module& loops_of(const Step& step) {
  Variant& variant = *step.variant;
  std::call_once(variant.has_loops, [&] {
    backends::run_on_large_stacks(1, [&](size_t /*job*/) {
      variant.loops = ir::run_through("summarize", step.code->sketch().module, cpu_device().traits(), step.arguments,
                                      variant.options)
                          .module;
    });
  });
  return variant.loops;
}

}  // namespace

Work work_on_gpu(const Step& step, Guess guess) {
  Rates rates = kGpuUnit;
  rates.width *= step.device->traits().compute_units;
  return work_of(step.variant->program.module, step.arguments.scalars, rates, guess);
}

TaskTimes times_of(const Step& step, Guess guess) {
  Rates cores = kJava;
  cores.width = cpu_device().traits().compute_units;
  cores.waking = kTimeToWakeThreads;
  const auto time_with = [&](const Rates& rates) {
    return work_of(loops_of(step), step.arguments.scalars, rates, guess).time;
  };
  return {work_on_gpu(step, guess).time, time_with(cores), time_with(kJava)};
}

TaskTimes times_given(const Step& step, double gpu_time) {
  Guess guess;
  while (guess.trips < INT32_MAX && work_on_gpu(step, guess).time < gpu_time) guess.trips *= 2;
  const TaskTimes times = times_of(step, guess);
  const double scale = std::min(1.0, gpu_time / times.gpu);
  const TaskTimes least = times_of(step, {});
  return {gpu_time, std::max(times.cpu * scale, least.cpu), std::max(times.java * scale, least.java)};
}

bool may_be_cliff(const Step& step) {
  const auto is_suspect = [](const Work& work) {
    return TaskTimes{.gpu = work.time, .java = (work.serial + work.parallel) / kMostInflation * kJava.operation}
        .is_cliff();
  };
  const Work least = work_on_gpu(step, {});
  return is_suspect(least) || (least.is_guessed && is_suspect(work_on_gpu(step, {.trips = kManyTrips})));
}

bool reorders_floats(const Step& step) {
  const auto is_float = [](const ir::Value* value) { return ir::is_float(value->type); };
  return ir::any_within(loops_of(step).entry().body(), [&](const ir::Node* node) {
    const bool is_free =
        ir::is_parallel_for(node) || node->attributes.role == ir::Role::Accumulating || step.variant->options.fast_math;
    return node->attributes.reassociable ||
           (node->op == ir::Op::For && is_free && std::ranges::any_of(node->results(), is_float));
  });
}

}  // namespace landspout::taskgraph
