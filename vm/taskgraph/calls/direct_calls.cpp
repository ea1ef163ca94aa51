#include "vm/taskgraph/calls/direct_calls.h"

#include <algorithm>
#include <utility>

#include "ir/walk.h"
#include "vm/taskgraph/bind/awaited_classes.h"
#include "vm/taskgraph/calls/call_data.h"
#include "vm/taskgraph/compile/bailout.h"
#include "vm/taskgraph/compile/steps.h"
#include "vm/taskgraph/compile/work.h"
#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/execute/launch.h"
#include "vm/taskgraph/memory/column_check.h"
#include "vm/taskgraph/report/verdict.h"

namespace landspout::taskgraph {
namespace {

using system::CallOrder;
using Outcome = CallOrder::Outcome;
using Request = CallOrder::Request;

/// For a loop whose length depends on data, within a parallel one.
constexpr double kInnerTrips = 32;
/// No work-item of a GPU is faster.
constexpr double kLeastNanosPerOperation = 0.5;
/// Nor does any core or multiprocessor do more.
constexpr double kMostOperationsPerNano = 4000;
/// With fewer work-items, a GPU is no match for the host's cores.
constexpr double kLeastWidth = 2048;
constexpr double kNegligibleOperations = 10'000;

double longest_side_of(const Leaf& leaf) {
  const auto rows = static_cast<double>(leaf.rows().size());
  return leaf.is_bundle() ? std::max(rows, leaf.length() / rows) : leaf.length();
}

/// Ends a request.
struct Answer {
  Outcome outcome;
  std::string reason;
};

}  // namespace

class DirectCalls::Call {
 public:
  Call(DirectCalls& owner, CallOrder& order, Device& device, Task task)
      : owner_(owner),
        order_(order),
        runtime_(owner.runtime_),
        state_{.runtime = runtime_,
               .definition = {.name = task.name, .default_device = &device, .tasks = {std::move(task)}},
               .settings = owner.settings_[order.is_unasked ? 1 : 0],
               .placements = {{.wanted = &device, .device = &device}},
               .grids = {{}}},
        columns_(runtime_.heap, nullptr),
        bundles_(runtime_.heap) {}

  void serve() {
    bind_task();
    const RowLayout layout(state_.tasks, state_.data);
    try {
      step_ = step_of(state_, layout, 0);
      if (order_.request != Request::Run) return prepare();
    } catch (const JavaError& bailout) {
      throw Answer{state_.tasks[0].code ? Outcome::Unfit : Outcome::Untranslatable, bailout.what()};
    }
    if (step_.code->sketch().begins_by_awaiting) {
      order_.has_had_effect = true;
      initialize_leading_class(runtime_.heap, state_.tasks);
      throw Answer{Outcome::Unprepared};
    }
    step_.variant = step_.code->find(*step_.device, options_for(state_, *step_.device), step_.arguments);
    if (!step_.variant || !step_.variant->is_loaded) throw Answer{Outcome::Unprepared};
    if (order_.rival_nanos > 0) weigh();
    try {
      run(layout);
    } catch (const JavaError& error) {
      order_.has_had_effect = true;
      if (initialize_awaited_class(runtime_.heap, state_.tasks, error)) throw Answer{Outcome::Unprepared};
      throw;
    }
  }

 private:
  void bind_task() {
    const Declarations none(runtime_.heap, state_.definition, columns_);
    for (bool is_news = true; is_news;) {
      state_.tasks.clear();
      state_.tasks.push_back(bind(runtime_.heap, runtime_.code, columns_, state_.definition, 0, nullptr, &bundles_));
      is_news = bundles_.set_apart_shared(state_.tasks[0]);
      for (const frontend::Field& field :
           fields_to_set_apart(columns_, state_.tasks, none, state_.data, Audience::Host, true))
        is_news |= columns_.set_apart(field);
    }
    const BoundTask& task = state_.tasks[0];
    if (std::ranges::count(task.obstacles, "changing-objects", &ir::Obstacle::tag) > 0)
      throw Interference(task.obstacles[0].message);
    if (const std::string field = task.code ? volatile_field_of(runtime_.heap, task) : ""; !field.empty())
      throw Answer{Outcome::Untranslatable, fmt::format("other threads may change the volatile field {}", field)};
    for (const Operand& operand : task.operands) {
      if (!operand.is_data()) continue;
      for (const LeafRef& leaf : operand.leaves) {
        state_.data.find_or_add(leaf);
        longest_ = std::max<double>({longest_, longest_side_of(*leaf), 1.0 * operand.leaves.size()});
      }
    }
  }

  Work work_with(double unknown_trips, double inner_trips) const {
    const ir::Program& program = step_.variant->program;
    Work work = work_of(program, step_.arguments.scalars, unknown_trips, inner_trips);
    const auto sorts = [](const auto& function) { return ir::contains(function->body(), ir::Op::Sort); };
    // The CPU's sort is one node, which shares out its own work.
    if (step_.device == &cpu_device() && std::ranges::any_of(program.module.functions, sorts)) {
      work.parallel += std::exchange(work.serial, 0);
      work.has_parallel_part = true;
    }
    return work;
  }

  void prepare() {
    const std::vector<ir::Obstacle> obstacles =
        order_.request == Request::Estimate ? specialize_only(state_, step_) : recompile(state_, step_);
    if (!obstacles.empty()) bail_out(state_, 0, obstacles);
    const Work work = work_with(longest_, kInnerTrips);
    order_.operations = work.parallel > work.serial ? work.parallel : 0;
  }

  /// Timing a kernel that has too few work-items could take a hundred times as long as the host does.
  void weigh() const {
    const Work work = work_with(1, 1);
    if (work.serial > std::max(work.parallel, kNegligibleOperations) ||
        (work.has_unknown_loop && !work.has_parallel_part))
      throw Answer{Outcome::Unfit, "most of it would run in order"};
    // A search may end at once on the host, and take years to cover its range.
    if (work.parallel > order_.rival_nanos * kMostOperationsPerNano * step_.device->traits().compute_units)
      throw Answer{Outcome::Unfit, "it could not finish as soon as the host does"};
    if (!step_.device->info().is_gpu) return;
    const bool is_narrow = work.has_unknown_inner_loop && work.parallel < kLeastWidth * work.span;
    if (is_narrow || work.span * kLeastNanosPerOperation > order_.rival_nanos)
      throw Answer{Outcome::Unfit, "it has too few iterations for a GPU"};
  }

  void run(const RowLayout& layout) {
    const Clock::time_point start = Clock::now();
    Lanes lanes(runtime_.channels);
    Lane& lane = lanes.on(*step_.device);
    CallData data(state_, step_, owner_.blocks_, owner_.residents_, order_);
    Progress progress;
    step_.tables = std::make_shared<decltype(Step::tables)::element_type>();
    Clock::time_point sent;
    try {
      std::vector<backends::Slice> buffers = data.send(layout, lane);
      sent = Clock::now();
      add_kernels(state_, step_, step_.arguments.scalars, std::move(buffers), lanes, progress);
      data.ask_back(lane);
      lanes.flush();
      data.commit_counters();
    } catch (const std::exception& error) {
      data.roll_back(progress.is_in_task && lanes.flushes() > 0, error.what());
      throw;
    } catch (...) {
      data.roll_back(progress.is_in_task && lanes.flushes() > 0, "the JVM has run out of memory or stack");
      throw;
    }
    order_.has_had_effect = true;
    data.commit();
    step_.variant->has_run = true;
    runtime_.trace.add("launch", order_.name, sent, Clock::now());
    if (!is_recorded(state_)) return;
    state_.placements[0].variant = step_.variant;
    record_transfers(state_, data.uploads(), Direction::ToDevice, sent - start);
    record_run(state_, step_, Clock::now() - sent);
    record_transfers(state_, data.downloads(), Direction::ToHost, {});
  }

  DirectCalls& owner_;
  CallOrder& order_;
  Runtime& runtime_;
  GraphState state_;
  Columns columns_;
  Bundles bundles_;
  Step step_;
  double longest_ = 1;  // Of its arrays.
};

DirectCalls::DirectCalls(Runtime& runtime, const std::atomic<int>& excuses)
    : runtime_(runtime), residents_(runtime, *runtime.heap.fixed_heap(), excuses) {
  Settings settings = Settings::from(runtime.properties());
  settings.recovers = false;
  for (std::shared_ptr<const Settings>& each : settings_) {
    each = std::make_shared<const Settings>(settings);
    settings.is_unasked = true;
  }
}

Device& DirectCalls::device_for(const CallOrder& order) {
  if (order.request == Request::Estimate) return cpu_device();
  if (default_device_ == nullptr || order.request != Request::Run) default_device_ = &runtime_.devices.default_device();
  Device& device = *default_device_;
  if (&device == &java_device()) throw Answer{Outcome::Untranslatable, "the default device is plain Java"};
  if (order.is_for_cpu) return cpu_device();
  if (&device == &cpu_device()) throw Answer{Outcome::Redundant};
  return device;
}

void DirectCalls::serve(CallOrder& order, ObjectRef code, std::vector<ObjectRef> arguments) {
  const auto answer = [&](Outcome outcome, std::string reason) {
    order.outcome = outcome;
    order.reason = std::move(reason);
  };
  try {
    Device& device = device_for(order);
    if (order.request != Request::Run) order.device = short_name_of(device);
    if (order.request == Request::Open) {
      std::unique_ptr<Channel> channel = runtime_.channels.borrow(device);
      channel->queue();
      channel->staging();
      return runtime_.channels.give_back(std::move(channel));
    }
    Task task{std::string(order.name), &device, std::move(code), std::move(arguments)};
    Call(*this, order, device, std::move(task)).serve();
  } catch (const Answer& given) {
    answer(given.outcome, given.reason);
  } catch (const Interference& error) {
    answer(Outcome::Failed, error.what());
  } catch (const JavaError& error) {
    const bool is_tasks = error.referrer != nullptr;
    answer(is_tasks ? Outcome::Failed : Outcome::Unfit,
           is_tasks && !error.is_kernel_limit ? "it threw " + error.type : error.what());
  } catch (const std::exception& error) {
    answer(Outcome::Unfit, error.what());
  }
}

}  // namespace landspout::taskgraph
