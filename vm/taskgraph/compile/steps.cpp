#include "vm/taskgraph/compile/steps.h"

#include <algorithm>
#include <set>

#include "backends/large_stack.h"
#include "vm/taskgraph/compile/bailout.h"
#include "vm/taskgraph/compile/deferral.h"
#include "vm/taskgraph/compile/host_memory.h"
#include "vm/taskgraph/compile/row_facts.h"
#include "vm/taskgraph/compile/serial_tasks.h"
#include "vm/taskgraph/report/reports.h"
#include "vm/taskgraph/report/task_dump.h"

namespace landspout::taskgraph {
namespace {

using Obstacles = std::vector<ir::Obstacle>;
using Kind = Operand::Kind;

constexpr size_t kMostFusedTasks = 64;
/// A kernel's arguments must fit the 1 KB that OpenCL guarantees, though most of these fall together.
constexpr size_t kMostFusedParameters = 512;

/// Which parameters are the same memory, which overlap, and how they are aligned.
std::vector<ir::BufferFacts> facts_of(const GraphState& state, const RowLayout& layout, const Step& step) {
  std::map<size_t, int> groups;  // Of the arenas that the step sees whole.
  for (const Operand* operand : step.operands) {
    const RowLayout::Location* location = operand->kind == Kind::Rows ? layout.find_first(*operand) : nullptr;
    if (location != nullptr) groups.try_emplace(location->arena, 0);
  }
  int group_count = 0;
  for (const Operand* operand : step.operands) {
    const RowLayout::Location* location = operand->kind == Kind::Storage ? layout.find_first(*operand) : nullptr;
    const auto group = location != nullptr ? groups.find(location->arena) : groups.end();
    if (group != groups.end() && group->second == 0) group->second = ++group_count;
  }

  std::vector<ir::BufferFacts> facts(step.operands.size());
  std::map<std::pair<const Buffer*, size_t>, int> first_users;
  for (size_t i = 0; i < facts.size(); ++i) {
    const Operand& operand = *step.operands[i];
    if (!operand.is_data() || operand.leaves.empty()) continue;
    const RowLayout::Location* location = layout.find_first(operand);
    const bool is_arena = operand.kind == Kind::Rows;
    const Buffer* buffer = is_arena ? nullptr : state.data.find(*operand.leaves[0])->buffer.get();
    const auto [first, is_new] = first_users.try_emplace({buffer, is_arena ? location->arena : 0}, i);
    if (!is_new) facts[i].same_as = first->second;
    if (location == nullptr) continue;
    if (groups.contains(location->arena)) facts[i].alias_group = groups[location->arena];
    if (!is_arena && location->offset % facts[i].alignment != 0)
      facts[i].alignment = ir::size_of(operand.leaves[0]->element());
  }
  if (step.code) add_row_facts(step.code->sketch().module.entry(), step.operands, facts);
  return facts;
}

Obstacles check_arena_sizes(const RowLayout& layout, const BoundTask& task) {
  for (const Operand& operand : task.operands) {
    const RowLayout::Location* location = operand.kind == Kind::Rows ? layout.find_first(operand) : nullptr;
    if (location != nullptr &&
        layout.bytes_of(location->arena) / ir::size_of(operand.leaves[0]->element()) > INT32_MAX) {
      return {{"too-many-elements", "the rows of a nested array hold more than 2^31 - 1 elements together",
               "split it among several graphs"}};
    }
  }
  return {};
}

ir::BufferUse use_for(Access access) {
  return {.read = true, .written = access == Access::Write || access == Access::ReadWrite};
}

class Compiler {
 public:
  Compiler(GraphState& state, const RowLayout* layout, size_t next_task = 0)
      : state_(state), layout_(layout), next_task_(next_task) {}

  std::vector<Step> compile_all() {
    place_sketchless_tasks();
    if (may_combine() && !state_.settings->checks_races && next_task_ == 0) intermediates_.emplace(state_);
    for (;;) {
      std::vector<Step> steps;
      for (size_t task = 0; task < state_.tasks.size(); ++task) steps.push_back(make_step(task, 1));
      for (const Step& step : steps) dump_task(state_, step);
      if (state_.settings->checks_races) return steps;
      if (bail_out_failed(steps, specialize(steps)) || move_serial_tasks(state_, steps)) continue;
      steps = fuse(std::move(steps));
      for (const Step& step : steps) {
        if (step.task_count > 1) dump_task(state_, step);
      }
      mirror_last(steps);
      if (!deferrals_hold(state_, steps)) {
        intermediates_.reset();
      } else if (!bail_out_failed(steps, load(steps))) {
        return steps;
      }
    }
  }

  Step step_of(size_t task) {
    place_sketchless_tasks();
    return make_step(task, 1);
  }

  /// Both return the obstacles of each step.
  std::vector<Obstacles> specialize(std::span<Step> steps) {
    std::vector<ir::Options> options(steps.size());
    std::vector<size_t> missing;
    for (size_t i = 0; i < steps.size(); ++i) {
      if (!steps[i].code) continue;
      options[i] = options_for(state_, *steps[i].device);
      steps[i].variant = steps[i].code->find(*steps[i].device, options[i], steps[i].arguments);
      if (!steps[i].variant) missing.push_back(i);
    }
    std::vector<Obstacles> obstacles(steps.size());
    if (missing.empty()) return obstacles;
    backends::run_on_large_stacks(missing.size(), [&](size_t job) {
      Step& step = steps[missing[job]];
      obstacles[missing[job]] = obstacles_of(
          [&] { step.variant = step.code->specialize(*step.device, options[missing[job]], step.arguments); });
    });
    return obstacles;
  }

  std::vector<Obstacles> load(std::span<Step> steps) {
    const Clock::time_point start = Clock::now();
    std::map<Device*, std::vector<Variant*>> by_device;
    for (const Step& step : steps) {
      if (step.variant) by_device[step.device].push_back(step.variant.get());
    }
    std::vector<Obstacles> obstacles(steps.size());
    for (const auto& [device, variants] : by_device) {
      if (try_load(variants).empty()) continue;
      std::map<Variant*, Obstacles> verdicts;
      for (Variant* variant : std::set(variants.begin(), variants.end())) verdicts[variant] = try_load({&variant, 1});
      for (size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].device == device) obstacles[i] = verdicts[steps[i].variant.get()];
      }
    }
    state_.profile.compiling["TOTAL_DRIVER_COMPILE_TIME"] += (Clock::now() - start).count();
    state_.runtime.trace.add("compile", "kernels of " + state_.definition.name, start, Clock::now());
    return obstacles;
  }

 private:
  Obstacles try_load(std::span<Variant* const> variants) {
    return obstacles_of([&] { state_.runtime.code.load_kernels(variants); });
  }

  void place_sketchless_tasks() {
    for (size_t task = 0; task < state_.tasks.size(); ++task) {
      const BoundTask& bound = state_.tasks[task];
      const Obstacles obstacles = bound.code ? check_arena_sizes(*layout_, bound) : bound.obstacles;
      if (!obstacles.empty() && state_.placements[task].device != nullptr) bail_out(state_, task, obstacles, true);
    }
  }

  Step make_step(size_t first, size_t count) {
    Step step{.first_task = first, .task_count = count, .device = state_.placements[first].device};
    if (step.device == nullptr) return step;
    std::vector<std::shared_ptr<Code>> parts;
    for (const BoundTask& task : std::span(state_.tasks).subspan(first, count)) {
      parts.push_back(task.code);
      for (const Operand& operand : task.operands) step.operands.push_back(&operand);
    }
    step.code = count == 1 ? parts[0] : state_.runtime.code.sequence(parts);
    step.arguments.buffers = facts_of(state_, *layout_, step);
    if (intermediates_) intermediates_->mark(step);
    if (const auto& external = state_.definition.tasks[first].external) {
      std::ranges::transform(external->accesses, std::back_inserter(step.declared_uses), use_for);
    } else if (state_.settings->checks_races) {
      step.declared_uses.assign(step.operands.size(), use_for(Access::ReadWrite));
    }
    set_scalars(state_, step);
    return step;
  }

  /// A step that is fused, mirrored or may defer stores is only made plainer if it fails.
  bool bail_out_failed(const std::vector<Step>& steps, const std::vector<Obstacles>& obstacles) {
    bool has_failed = false;
    for (size_t i = 0; i < steps.size(); ++i) {
      if (obstacles[i].empty()) continue;
      has_failed = true;
      if (std::ranges::any_of(steps[i].arguments.buffers, &ir::BufferFacts::is_deferrable)) {
        intermediates_.reset();
      } else if (steps[i].task_count > 1 || !steps[i].mirrored.empty()) {
        may_fuse_ = false;
      } else {
        bail_out(state_, steps[i].first_task, obstacles[i]);
      }
    }
    return has_failed;
  }

  /// A step takes only its first task's grid, so it fuses no task whose bounds a grid could change.
  bool is_fusable(const Step& step) const {
    if (step.code && state_.grids[step.first_task].dimensions > 0 && !step.code->sketch().grid_bounds.empty())
      return false;
    return step.variant && step.variant->program.is_fusable && !step.code->sketch().uses_grid &&
           !reads_written_fields(state_, step) && !state_.placements[step.first_task].weighing.is_uncertain;
  }

  size_t fusable_run(std::span<const Step> steps) const {
    size_t count = 0;
    size_t parameters = 0;
    while (count < std::min(steps.size(), kMostFusedTasks) && is_fusable(steps[count]) &&
           steps[count].device == steps[0].device && (count == 0 || steps[count].first_task != next_task_)) {
      parameters += steps[count].operands.size();
      if (parameters > kMostFusedParameters) break;
      ++count;
    }
    return std::max<size_t>(count, 1);
  }

  bool may_combine() const { return may_fuse_ && state_.batch_bytes == 0 && !needs_single_tasks(*state_.settings); }

  std::vector<Step> fuse(std::vector<Step> single) {
    if (!may_combine()) return single;
    std::vector<Step> runs;
    for (size_t task = 0; task < single.size(); task += runs.back().task_count) {
      const size_t count = fusable_run(std::span(single).subspan(task));
      runs.push_back(count > 1 ? make_step(task, count) : std::move(single[task]));
    }
    const std::vector<Obstacles> obstacles = specialize(runs);
    std::vector<Step> steps;
    for (size_t i = 0; i < runs.size(); ++i) {
      if (obstacles[i].empty()) {
        steps.push_back(std::move(runs[i]));
      } else {
        std::ranges::move(std::span(single).subspan(runs[i].first_task, runs[i].task_count), std::back_inserter(steps));
      }
    }
    return steps;
  }

  void mirror_last(std::vector<Step>& steps) {
    const auto can_throw = [](const Step& step) { return step.variant && step.variant->can_throw; };
    if (!may_combine() || steps.empty() || steps.back().first_task < next_task_ ||
        std::ranges::any_of(steps, can_throw))
      return;
    std::optional<Step> mirrored = mirror_outputs(state_, steps.back());
    if (mirrored && specialize({&*mirrored, 1})[0].empty() && mirrors_hold(*mirrored))
      steps.back() = std::move(*mirrored);
  }

  GraphState& state_;
  const RowLayout* layout_;
  size_t next_task_;
  std::optional<Intermediates> intermediates_;
  bool may_fuse_ = true;
};

}  // namespace

std::vector<Step> compile_steps(GraphState& state, const RowLayout& layout, size_t next_task) {
  std::vector<Step> steps = Compiler(state, &layout, next_task).compile_all();
  report_bailouts(state);
  for (const Step& step : steps) report_compiled(state, step);
  return steps;
}

Step step_of(GraphState& state, const RowLayout& layout, size_t task) { return Compiler(state, &layout).step_of(task); }

std::vector<ir::Obstacle> specialize_only(GraphState& state, Step& step) {
  return Compiler(state, nullptr).specialize({&step, 1})[0];
}

std::vector<ir::Obstacle> recompile(GraphState& state, Step& step) {
  Compiler compiler(state, nullptr);
  Step probe{.device = step.device, .code = step.code, .arguments = step.arguments};
  for (ir::BufferFacts& facts : probe.arguments.buffers) facts.is_deferrable = false;
  Obstacles obstacles = compiler.specialize({&probe, 1})[0];
  if (obstacles.empty()) obstacles = compiler.load({&probe, 1})[0];
  if (obstacles.empty()) {
    step.variant = probe.variant;
    report_compiled(state, step);
  }
  return obstacles;
}

}  // namespace landspout::taskgraph
