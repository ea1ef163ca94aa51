#include "vm/taskgraph/graph.h"

#include <algorithm>
#include <future>
#include <utility>

#include "vm/taskgraph/bind/awaited_classes.h"
#include "vm/taskgraph/compile/deferral.h"
#include "vm/taskgraph/compile/linker.h"
#include "vm/taskgraph/compile/serial_tasks.h"
#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/execute/interpreter.h"
#include "vm/taskgraph/execute/reductions.h"
#include "vm/taskgraph/execute/remainders.h"
#include "vm/taskgraph/host_devices.h"
#include "vm/taskgraph/memory/column_check.h"
#include "vm/taskgraph/report/profile.h"
#include "vm/taskgraph/report/verdict.h"

namespace landspout::taskgraph {
namespace {

using backends::DeviceError;

constexpr int64_t kBytesPerTask = 16 << 10;
constexpr int64_t kBytesOfChannels = 2 << 20;
/// More than one takes, since only a collection keeps them from piling up and slowing each link.
constexpr int64_t kBytesPerWaitingEntry = 64 << 10;

std::atomic<uint64_t> executions = 0;

bool is_changeable(const BoundTask& task) {
  return task.may_change() || std::ranges::count(task.operands, Operand::Kind::Field, &Operand::kind) > 0;
}

/// A GPU's context takes longer to create than a graph to compile, so the first graph does both at once.
std::future<void> open_meanwhile(ChannelPool& channels, Device& device) {
  static std::atomic_flag is_opened;
  if (!device.info().is_gpu || is_opened.test_and_set()) return {};
  // If this fails, so will the first real use, which reports it.
  return std::async(std::launch::async, [&channels, &device] {
    std::unique_ptr<Channel> channel = channels.borrow(device);
    channel->queue();
    channels.give_back(std::move(channel));
  });
}

/// Keeps a task that runs as Java from executing or freeing its own graph.
class Running {
 public:
  Running(bool& flag, const std::string& name) : flag_(flag) {
    if (std::exchange(flag_, true))
      throw api_error("TornadoRuntimeException", "A task of graph {} uses its own plan", name);
  }
  ~Running() { flag_ = false; }

 private:
  bool& flag_;
};

}  // namespace

Graph::Graph(Runtime& runtime, Definition definition)
    : state_{.runtime = runtime, .definition = std::move(definition)},
      columns_(runtime.heap, state_.definition.keeper),
      lanes_(runtime.channels) {
  runtime.host_memory.relieve_if_due();
}

void Graph::weigh(int64_t bytes) {
  if (bytes != weight_) state_.runtime.host_memory.add(bytes - std::exchange(weight_, bytes));
}

Device& Graph::wanted_device(const Settings& settings, size_t task) const {
  if (settings.checks_races) return cpu_device();
  const std::vector<Task>& tasks = state_.definition.tasks;
  const auto own = task < tasks.size() ? settings.task_devices.find(tasks[task].name) : settings.task_devices.end();
  Device* declared = task < tasks.size() ? tasks[task].device : state_.definition.default_device;
  Device* chosen = own != settings.task_devices.end() ? own->second : settings.device;
  if (chosen == nullptr) chosen = declared;
  if (chosen != &java_device() || task >= tasks.size() || !tasks[task].external) return *chosen;
  // A prebuilt kernel or a library's function has no Java to run.
  DeviceRegistry& devices = state_.runtime.devices;
  return declared != chosen ? *declared : devices.device_at(devices.backend_at(0), 0);
}

std::optional<Verdict> Graph::verdict(const Settings& settings, size_t task) const {
  const bool is_known = task < state_.placements.size() && state_.placements[task].is_compiled &&
                        state_.placements[task].wanted == &wanted_device(settings, task);
  return is_known ? std::optional(verdict_of(state_, task)) : std::nullopt;
}

void Graph::drop_schedule() {
  if (schedule_ && is_owed(*schedule_) && !lanes_.has_failed()) {
    state_.stores_everything = true;  // What has happened once may happen at each execution.
    run_remainders(state_, *schedule_);
  }
  repetition_.reset();
  lanes_.clear();
  progress_.undo_log.clear();
  progress_.next_instruction = 0;
  schedule_.reset();
  consumed_.clear();
}

void Graph::stop_deferring() {
  if (schedule_ && std::ranges::any_of(schedule_->steps, defers)) drop_schedule();
}

void Graph::place(size_t task) {
  Device* device = &wanted_device(*state_.settings, task);
  state_.placements[task] = {.wanted = device, .device = device == &java_device() ? nullptr : device};
}

void Graph::apply_settings(const std::shared_ptr<const Settings>& settings) {
  if (settings == state_.settings) return;
  const bool are_equal = state_.settings && *state_.settings == *settings;
  state_.settings = settings;
  if (are_equal) return;
  drop_schedule();
  state_.batch_bytes = settings->batch_bytes;
  state_.placements.resize(state_.definition.tasks.size());
  for (size_t task = 0; task < state_.placements.size(); ++task) place(task);
  lanes_.set_concurrent(settings->runs_devices_at_once);
}

void Graph::follow_grids(std::span<const Grid> grids) {
  const std::vector<Task>& tasks = state_.definition.tasks;
  if (grids.empty() && !has_grids_ && state_.grids.size() == tasks.size()) return;
  has_grids_ = !grids.empty();
  state_.grids.resize(tasks.size());
  for (size_t task = 0; task < tasks.size(); ++task) {
    const Grid& grid = has_grids_ && grids[task].dimensions > 0 ? grids[task] : tasks[task].grid;
    if (grid == state_.grids[task]) continue;
    if ((std::exchange(state_.grids[task], grid).dimensions == 0) != (grid.dimensions == 0)) drop_schedule();
    stop_deferring();
    repetition_.reset();
  }
}

void Graph::follow_heap() {
  follow_tasks();
  if (declarations_ && declarations_->is_current()) return;
  while (!follow_declarations()) follow_tasks();
}

void Graph::follow_tasks() {
  Runtime& runtime = state_.runtime;
  for (const size_t task : changeable_tasks_) {
    BoundTask& bound = state_.tasks[task];
    if (bound.is_current(runtime.heap)) {
      if (!bound.refresh_fields()) continue;
      stop_deferring();
      repetition_.reset();
      continue;
    }
    drop_schedule();
    declarations_.reset();
    lost_results_.withdraw(state_);
    const bool had_obstacles = !bound.obstacles.empty();
    bound = bind(runtime.heap, runtime.code, columns_, state_.definition, task, &bound);
    if (had_obstacles && bound.obstacles.empty()) place(task);
  }
  for (size_t task = state_.tasks.size(); task < state_.definition.tasks.size(); ++task) {
    state_.tasks.push_back(bind(runtime.heap, runtime.code, columns_, state_.definition, task, nullptr));
    if (is_changeable(state_.tasks.back())) changeable_tasks_.push_back(task);
  }
}

/// Returns false if they have to be followed again, after the tasks.
bool Graph::follow_declarations() {
  Declarations now(state_.runtime.heap, state_.definition, columns_);
  if (!declarations_ || !now.says_the_same(*declarations_)) drop_schedule();
  declarations_ = std::move(now);
  return !set_apart(
      fields_to_set_apart(columns_, state_.tasks, *declarations_, state_.data, state_.audience, !progress_.has_begun));
}

/// Returns whether that has unbound the graph.
bool Graph::set_apart(const std::set<frontend::Field>& fields) {
  bool is_news = false;
  for (const frontend::Field& field : fields) {
    if (!columns_.set_apart(field)) continue;
    is_news = true;
    Lanes lanes(state_.runtime.channels);
    state_.data.dissolve_columns(state_.runtime.heap, field, lanes);
  }
  if (is_news) lost_results_.withdraw(state_);
  if (is_news) unbind();
  return is_news;
}

void Graph::unbind() {
  drop_schedule();
  state_.tasks.clear();
  changeable_tasks_.clear();
  declarations_.reset();
}

/// Returns whether a buffer was exchanged.
bool Graph::follow_producers(const Producers* producers) {
  bool has_changed = false;
  for (Entry* entry : producers != nullptr ? std::span(consumed_) : std::span<Entry*>()) {
    std::shared_ptr<Buffer> buffer = (*producers)(*entry->usage.rules.consumption, *entry->leaf);
    if (!buffer || buffer == entry->buffer) continue;
    entry->buffer = std::move(buffer);
    entry->hold();
    has_changed = true;
  }
  return has_changed;
}

/// A graph whose tasks have all been moved takes along only what exists nowhere else, and uploads the rest anew.
void Graph::follow_move() {
  if (ran_with_ == state_.settings) return;
  const std::shared_ptr<const Settings> earlier = std::exchange(ran_with_, state_.settings);
  if (!earlier || state_.settings->policy != Policy::None) return;
  for (size_t task = 0; task < state_.placements.size(); ++task) {
    if (state_.placements[task].wanted == &wanted_device(*earlier, task)) return;
  }
  for (const Entry* entry : state_.data.entries()) {
    const TransferRules& rules = entry->usage.rules;
    const bool is_shared = entry->buffer.use_count() > 1 || entry->is_borrowed();
    if (is_shared || rules.is_persisted || rules.upload == Mode::UnderDemand) continue;
    if (rules.is_downloaded || !entry->buffer->is_written()) entry->buffer->reset();
  }
}

void Graph::relink(const Producers* producers) {
  drop_schedule();
  if (!state_.data.waiting().empty()) state_.runtime.host_memory.relieve_if_due();
  state_.data.rebuild(*declarations_, state_.tasks,
                      {state_.audience, state_.settings->batch_bytes > 0, state_.has_run});
  for (Entry* entry : state_.data.entries()) {
    if (entry->usage.rules.consumption != nullptr) consumed_.push_back(entry);
  }
  follow_producers(producers);
  schedule_ = link(state_, progress_.has_begun ? progress_.next_task : 0);
}

void Graph::update(const Request& request, const Producers* producers) {
  const bool is_new = !schedule_ || request.settings != state_.settings;
  const Clock::time_point start = is_new ? Clock::now() : Clock::time_point();
  apply_settings(request.settings);
  [[maybe_unused]] const std::future<void> opening =
      is_new ? open_meanwhile(state_.runtime.channels, wanted_device(*request.settings, 0)) : std::future<void>();
  audience_ = std::max(audience_, request.audience);
  if (std::exchange(state_.audience, audience_) != audience_) declarations_.reset();
  follow_grids(request.grids);
  follow_heap();
  const auto to_come = std::span(state_.tasks).subspan(progress_.has_begun ? progress_.next_task : 0);
  while (producers != nullptr && !state_.has_run && initialize_leading_class(state_.runtime.heap, to_come))
    follow_heap();
  if (schedule_ && !follow_producers(producers)) return;

  const Clock::time_point link_start = is_new ? start : Clock::now();
  Figures& times = state_.profile.compiling;
  const int64_t earlier_driver_time = times["TOTAL_DRIVER_COMPILE_TIME"];
  relink(producers);
  const int64_t driver_time = times["TOTAL_DRIVER_COMPILE_TIME"] - earlier_driver_time;
  times["TOTAL_GRAAL_COMPILE_TIME"] += (Clock::now() - link_start).count() - driver_time;
  state_.runtime.trace.add("compile", state_.definition.name, link_start, Clock::now());
}

void Graph::compile(const Request& request) {
  const Running running(is_running_, state_.definition.name);
  update(request, nullptr);
  is_compiled_ahead_ = true;
}

void Graph::check_memory_limit() const {
  const std::optional<uint64_t>& limit = state_.settings->memory_limit;
  if (limit && state_.data.bytes() > *limit) {
    throw api_error("TornadoMemoryException", "The data of graph {} takes {} bytes, but the plan's limit is {}",
                    state_.definition.name, state_.data.bytes(), *limit);
  }
}

void Graph::execute(const Request& request) {
  Profile& profile = state_.profile;
  const bool profiles = request.settings->profiles;
  const Clock::time_point start = profiles ? Clock::now() : Clock::time_point();
  const bool was_compiled_ahead = is_compiled_ahead_;
  profile.totals.clear();
  profile.tasks.clear();
  {
    const Running running(is_running_, state_.definition.name);
    try {
      run(request);
    } catch (...) {
      abandon();
      throw;
    }
  }
  last_run_ = ++executions;
  // Many plans run only once, and are never closed. One that was compiled ahead would rather pay for its queues now.
  if (!state_.has_run && !was_compiled_ahead) lanes_.release();
  if (!state_.has_run) lost_results_.find(state_);
  weigh((std::ssize(state_.tasks) + 1) * kBytesPerTask + (state_.has_run ? kBytesOfChannels : 0) +
        std::ssize(state_.data.waiting()) * kBytesPerWaitingEntry);
  state_.has_run = true;
  if (profiles) {
    profile.totals.merge(profile.compiling);
    for (auto& [task, figures] : profile.tasks_compiling) profile.tasks[task].merge(figures);
    profile.totals["ALLOCATION_BYTES"] = static_cast<int64_t>(state_.data.bytes());
    profile.totals["TOTAL_TASK_GRAPH_TIME"] = (Clock::now() - start).count();
    publish_profile(state_);
  }
  profile.compiling.clear();
  profile.tasks_compiling.clear();
}

void Graph::run(const Request& request) {
  // What is uploaded once is not watched.
  if (std::exchange(is_compiled_ahead_, false) && !state_.has_run && declarations_) follow_declarations();
  update(request, &request.producers);
  follow_move();
  check_running_totals(state_, *schedule_);
  const Clock::time_point start = state_.timings.are_wanted ? Clock::now() : Clock::time_point();
  bool has_recovered = false;
  for (;; update(request, &request.producers)) {
    try {
      if (try_repeat() || go_on()) break;
    } catch (const DeviceError& error) {
      recover_from(error);
      has_recovered = true;
    } catch (const JavaError& error) {
      recover_from(error);
      has_recovered = true;
    }
  }
  progress_.has_begun = false;
  if (start != Clock::time_point() && is_timing_due(state_, Clock::now() - start)) repetition_.reset();
  if (has_recovered) drop_schedule();  // It may be cut where the execution went on.
}

std::vector<Buffer::State> Graph::states() const {
  std::vector<Buffer::State> all;
  for (const Entry* entry : state_.data.entries()) all.push_back(entry->buffer->state());
  return all;
}

/// The progress stays that of the execution that is repeated.
bool Graph::try_repeat() {
  const auto& entries = state_.data.entries();
  const auto state_of = [](const Entry* entry) { return entry->buffer->state(); };
  if (!repetition_) return false;
  // A nested array may have a million buffers, which are looked at only if one may have changed.
  if (const uint64_t changes = Buffer::changes(); repetition_->steady_since != changes) {
    if (!std::ranges::equal(entries, repetition_->before, {}, state_of)) return false;
    if (repetition_->before == repetition_->after) {
      repetition_->steady_since = changes;
    } else {
      for (size_t i = 0; i < entries.size(); ++i) entries[i]->buffer->restore(repetition_->after[i]);
    }
  }
  progress_.has_begun = true;
  lanes_.repeat();
  return true;
}

/// Returns whether the execution has ended.
bool Graph::go_on() {
  repetition_.reset();
  lanes_.clear();
  const bool is_whole = !progress_.has_begun;
  std::vector<Buffer::State> before;
  if (is_whole) {
    check_memory_limit();
    progress_ = {};
    ++state_.execution;
    before = states();
  }
  const Stop stop = interpret(state_, *schedule_, lanes_, progress_);
  if (stop == Stop::Moved) drop_schedule();
  if (stop != Stop::End) return false;

  progress_.new_values.clear();
  state_.data.end_execution();
  bool is_repeatable = is_whole && state_.has_run && lanes_.is_repeatable() && !is_observed(state_);
  for (size_t i = 0; const Entry* entry : state_.data.entries()) {
    entry->buffer->prune(schedule_->has_java);
    is_repeatable = is_repeatable && entry->buffer->is_restorable_from(before[i++]);
  }
  if (is_repeatable) repetition_ = {std::move(before), states()};
  return true;
}

/// After an exception.
void Graph::abandon() {
  drop_schedule();  // A kernel that failed may have left its scratch in any state.
  for (const auto& buffer : progress_.new_values) buffer->reset();
  state_.data.end_execution();
  progress_ = {};
}

std::shared_ptr<Buffer> Graph::value_of(const Leaf& leaf) {
  const Entry* entry = state_.data.find(leaf);
  if (entry != nullptr && schedule_ && is_owed(*schedule_, entry)) drop_schedule();
  return entry != nullptr && entry->buffer->has_value() ? entry->buffer : nullptr;
}

void Graph::expect_consumers() {
  if (std::exchange(audience_, Audience::Consumers) == Audience::Consumers || is_running_) return;
  stop_deferring();
  std::set<frontend::Field> fields;
  for (const Entry* entry : state_.data.entries()) {
    if (entry->leaf->is_column() && entry->buffer->is_written()) fields.insert(*entry->leaf->field());
  }
  set_apart(fields);
}

std::vector<LeafRef> Graph::leaves_of_groups(const Reach& reach) {
  std::set<frontend::Field> fields;
  columns_.find_partly_reached(reach, fields);
  if (!fields.empty()) {
    const Running running(is_running_, state_.definition.name);
    set_apart(fields);
  }
  std::vector<LeafRef> leaves;
  for (const FieldGroup& group : reach.groups) std::ranges::move(columns_.leaves_of(group), std::back_inserter(leaves));
  return leaves;
}

bool Graph::download(const Piece& piece, Lanes& lanes) {
  const std::shared_ptr<Buffer> buffer = value_of(*piece.leaf);
  if (!buffer) return false;
  buffer->download(piece, lanes);
  if (piece.bytes == piece.leaf->bytes()) state_.data.find(*piece.leaf)->fetched_after = last_run_;
  return true;
}

std::shared_ptr<Buffer> Graph::share(const LeafRef& leaf) {
  note_wanted(*leaf);
  const Running running(is_running_, state_.definition.name);
  Entry& entry = state_.data.find_or_add(leaf);
  if (!std::exchange(entry.is_map_source, true)) drop_schedule();
  entry.hold();
  return entry.buffer;
}

void Graph::map(const LeafRef& to, const std::shared_ptr<Buffer>& source, size_t offset) {
  const Running running(is_running_, state_.definition.name);
  Entry& entry = state_.data.find_or_add(to);
  const bool is_alias = entry.buffer->leaf() != to || entry.buffer == source;
  if (!std::exchange(entry.is_mapped, true) || (offset == 0 ? entry.buffer != source : is_alias)) drop_schedule();
  if (offset == 0 || is_alias) entry.buffer = offset == 0 ? source : std::make_shared<Buffer>(to);
  entry.hold();
  if (offset == 0) return;
  Lanes lanes(state_.runtime.channels);
  if (const Copy* from = source->valid_copy()) {
    const std::shared_ptr<Copy> copy = entry.buffer->copy_on(state_.runtime.memory_of(from->device()));
    lanes.on(from->device()).copy(copy->slice(), from->allocation->slice(from->offset + offset), to->bytes());
    lanes.flush();
    entry.buffer->assign(*copy, Origin::Task);
  } else {
    const std::vector<std::byte>& whole = source->has_value() ? source->spill(lanes) : contents_of(*source->leaf());
    const std::span<const std::byte> part = std::span(whole).subspan(offset, to->bytes());
    entry.buffer->assign({part.begin(), part.end()});
  }
}

void Graph::free_memory() {
  const Running running(is_running_, state_.definition.name);
  lost_results_.report(state_);
  for (Step& step : schedule_ ? std::span(schedule_->steps) : std::span<Step>()) step.owes_remainder = false;
  unbind();
  lanes_.release();
  state_.data.clear();
  columns_ = {state_.runtime.heap, state_.definition.keeper};
  state_.settings.reset();
  state_.has_run = false;
  ran_with_.reset();
  weigh(kBytesPerTask);
}

uint64_t Graph::memory_usage() const { return state_.has_run ? state_.data.bytes() : 0; }

}  // namespace landspout::taskgraph
