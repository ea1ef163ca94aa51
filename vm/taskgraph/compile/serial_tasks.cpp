#include "vm/taskgraph/compile/serial_tasks.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "vm/taskgraph/compile/handovers.h"
#include "vm/taskgraph/compile/task_times.h"

namespace landspout::taskgraph {
namespace {

/// Compiling a task for the other device, in nanoseconds.
constexpr double kTimeToCompile = 20e6;

using Tasks = std::vector<size_t>;

bool may_move(const GraphState& state, size_t task) {
  const Placement& placement = state.placements[task];
  const std::shared_ptr<Code>& code = state.tasks[task].code;
  // A task that takes a KernelContext was written for its device.
  return placement.wanted->info().is_gpu && placement.causes.empty() && code && !code->sketch().uses_grid &&
         std::ranges::count(state.settings->options.disabled, kMoveSerialTasks) == 0;
}

/// Returns whether one of the task's integers has a number of bits that it has not had in this place.
bool note_magnitudes(GraphState& state, size_t task, std::span<const ir::Bits> scalars) {
  std::vector<uint64_t>& seen = state.placements[task].weighing.magnitudes;
  const ir::Values& parameters = state.tasks[task].code->sketch().module.entry().parameters();
  seen.resize(parameters.size());
  bool is_news = false;
  for (size_t i = 0; i < seen.size(); ++i) {
    const ir::Bits size = ir::is_integer(parameters[i]->type) ? std::max(scalars[i], ~scalars[i]) : 0;
    const uint64_t bit = uint64_t{1} << std::bit_width(static_cast<uint64_t>(size));
    is_news |= (std::exchange(seen[i], seen[i] | bit) & bit) == 0;
  }
  return is_news;
}

void leave_gpu(Placement& placement, std::string reason) {
  placement.reason_to_move = std::move(reason);
  placement.device = &cpu_device();
}

void return_to_gpu(Placement& placement) {
  placement.reason_to_move.clear();
  placement.device = placement.wanted;
}

std::string compare(const Placement& placement, std::string_view verb, const TaskTimes& times, double moving) {
  return fmt::format(
      "it keeps few work-items of {} busy: it {} {:.3f} ms there, against {:.3f} ms on the CPU and "
      "{:.3f} ms to move its data",
      placement.wanted->info().name, verb, times.gpu / 1e6, times.cpu / 1e6, std::max(moving, 0.0) / 1e6);
}

/// Where the GPU does its job, the task is to stay: it gains nothing by leaving, and the CPU is not trusted to keep up.
double gain_from(const TaskTimes& times) {
  return times.is_cliff() ? times.gpu - times.cpu : std::min(0.0, times.gpu - 2 * times.cpu);
}

/// Chooses which of the tasks that are still on their GPUs leave.
class Chooser {
 public:
  Chooser(GraphState& state, std::span<const Step> steps) : state_(state), steps_(steps) {}

  bool run(const Tasks& movable) {
    Tasks cliffs;
    std::ranges::copy_if(movable, std::back_inserter(cliffs), [&](size_t task) {
      return may_be_cliff(steps_[task]) && std::ranges::any_of(times(task), &TaskTimes::is_cliff);
    });
    if (cliffs.empty()) return false;
    // Tasks that share data may gain only if they leave together.
    std::vector<Tasks> choices = {cliffs, movable};
    for (const size_t task : cliffs) choices.push_back({task});
    std::vector<double> gains;
    std::ranges::transform(choices, std::back_inserter(gains), [&](const Tasks& tasks) { return gain_of(tasks); });
    const auto best = std::ranges::max_element(gains);
    if (*best > kNegligibleTime) move(choices[best - gains.begin()]);
    return *best > kNegligibleTime;
  }

 private:
  static constexpr size_t kGuesses = 3;
  using Times = std::array<TaskTimes, kGuesses>;

  /// If the loops that depend on data are short, if the sequential ones are as long as the data, and if the parallel
  /// ones are.
  const Times& times(size_t task) {
    const auto [known, is_new] = times_.try_emplace(task);
    const double longest = is_new ? data_size_of(state_, task).longest : 0;
    const Step& step = steps_[task];
    if (is_new) known->second = {times_of(step, {}), times_of(step, {longest, 1}), times_of(step, {1, longest})};
    return known->second;
  }

  /// The most that leaving could gain, or zero if it could lose.
  double gain_of(const Tasks& tasks) {
    std::array<double, kGuesses> gains{};
    gains.fill(-cost_of_changing_sides(state_, tasks));
    for (const size_t task : tasks) {
      for (size_t guess = 0; guess < kGuesses; ++guess) gains[guess] += gain_from(times(task)[guess]);
    }
    return std::ranges::min(gains) < -kNegligibleTime ? 0 : std::ranges::max(gains);
  }

  void move(const Tasks& tasks) {
    const double moving = cost_of_changing_sides(state_, tasks);
    for (const size_t task : tasks) {
      Placement& placement = state_.placements[task];
      const TaskTimes worst = std::ranges::max(times(task), {}, [](const TaskTimes& t) { return t.gpu - t.java; });
      placement.weighing.gpu_time = std::ranges::max(times(task), {}, &TaskTimes::gpu).gpu;
      leave_gpu(placement, worst.is_cliff() ? compare(placement, "could take", worst, moving)
                                            : "another task of its graph is better off on the CPU, and it goes along");
    }
  }

  GraphState& state_;
  std::span<const Step> steps_;
  std::map<size_t, Times> times_;
};

/// A parallel reduction has to repeat exactly, so a task that has one never moves between executions.
bool is_uncertain(const Step& step) {
  return work_on_gpu(step, {}).is_guessed && may_be_cliff(step) && !reorders_floats(step) &&
         (times_of(step, {}).is_cliff() || times_of(step, {.trips = kManyTrips}).is_cliff());
}

}  // namespace

bool move_serial_tasks(GraphState& state, std::span<const Step> steps) {
  Tasks movable;
  bool is_news = false;
  for (const Step& step : steps) {
    if (!step.variant || !step.device->info().is_gpu || !may_move(state, step.first_task)) continue;
    movable.push_back(step.first_task);
    is_news |= state.placements[step.first_task].weighing.variant != step.variant;
  }
  if (!is_news) return false;
  const bool has_moved = Chooser(state, steps).run(movable);
  for (const size_t task : movable) {
    Placement& placement = state.placements[task];
    Weighing& weighing = placement.weighing;
    const bool stays = placement.device == placement.wanted;
    if (stays && has_moved) continue;  // It is weighed again beside those that have left.
    if (std::exchange(weighing.device, placement.device) != placement.device) weighing.magnitudes.clear();
    note_magnitudes(state, task, steps[task].arguments.scalars);
    weighing.variant = steps[task].variant;
    weighing.cpu_time = 0;
    weighing.is_uncertain = stays && is_uncertain(steps[task]);
    // One that has left is timed once, in case the estimate has overlooked most of its work.
    weighing.wants_timing = stays ? weighing.is_uncertain : !reorders_floats(steps[task]);
    state.timings.are_wanted |= weighing.is_uncertain;
  }
  return has_moved;
}

bool has_outgrown_its_place(GraphState& state, const Step& step) {
  bool is_news = false;
  std::span<const ir::Bits> scalars = step.arguments.scalars;
  for (size_t task = step.first_task; task < step.first_task + step.task_count; ++task) {
    if (step.variant && may_move(state, task)) is_news |= note_magnitudes(state, task, scalars);
    scalars = scalars.subspan(state.tasks[task].operands.size());
  }
  if (!is_news || (step.device->info().is_gpu && !may_be_cliff(step))) return false;
  // Tasks leave together, so they are weighed together.
  for (size_t task = 0; task < state.tasks.size(); ++task) {
    Placement& placement = state.placements[task];
    if (!may_move(state, task) || (placement.weighing.is_uncertain && placement.device != placement.wanted)) continue;
    placement.weighing.variant = nullptr;
    return_to_gpu(placement);
  }
  return true;
}

void move_if_slow(GraphState& state, const Step& step, std::chrono::nanoseconds time) {
  const size_t task = step.first_task;
  Placement& placement = state.placements[task];
  Weighing& weighing = placement.weighing;
  weighing.wants_timing = false;
  if (!may_move(state, task)) return;
  const auto here = static_cast<double>(time.count());
  const bool is_on_gpu = step.device == placement.wanted;
  (is_on_gpu ? weighing.gpu_time : weighing.cpu_time) = here;
  TaskTimes times = is_on_gpu ? times_given(step, here) : TaskTimes{.gpu = weighing.gpu_time};
  times.cpu = std::max(times.cpu, weighing.cpu_time);
  const double moving = cost_of_changing_sides(state, {&task, 1});
  const double gain = here - (is_on_gpu ? times.cpu : times.gpu) - moving;
  const double attempt = kTimeToCompile + data_size_of(state, task).bytes * kTimePerByteMoved;
  const auto executions = static_cast<double>(weighing.is_uncertain ? state.timings.executions + 1 : 1);
  if (gain < kNegligibleTime || (is_on_gpu && !times.is_cliff()) || gain * executions < attempt) return;
  if (is_on_gpu) {
    leave_gpu(placement, compare(placement, "took", times, moving));
  } else {
    return_to_gpu(placement);
  }
  weighing.wants_timing = weighing.is_uncertain = state.timings.are_wanted = true;
}

bool is_timing_due(GraphState& state, std::chrono::nanoseconds time) {
  Timings& timings = state.timings;
  ++timings.executions;
  timings.spent += static_cast<double>(time.count());
  if (timings.spent < std::max(2 * timings.spent_when_timed, kTimeToCompile)) return false;
  timings.spent_when_timed = timings.spent;
  for (Placement& placement : state.placements) placement.weighing.wants_timing = placement.weighing.is_uncertain;
  return true;
}

}  // namespace landspout::taskgraph
