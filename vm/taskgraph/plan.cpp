#include "vm/taskgraph/plan.h"

#include <algorithm>
#include <ranges>

#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/graph_directory.h"
#include "vm/taskgraph/reconfiguration.h"

namespace landspout::taskgraph {
namespace {

JavaError no_such_task(const std::string& task) {
  return api_error("TornadoRuntimeException", "The plan has no task {}; name one as graph.task", task);
}

}  // namespace

/// Holds one graph, or all of them where their buffers may be shared. Graphs that share buffers across plans also take
/// turns with each other.
class Plan::Lock {
 public:
  explicit Lock(const Plan& plan) : graphs_(plan.lock_order_) { lock(); }
  Lock(const Plan& plan, const Member& member) : only_(member.graph.get()), graphs_(&only_, 1) {
    if (plan.shares_buffers_) graphs_ = plan.lock_order_;
    lock();
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { unlock_graphs(); }

 private:
  void lock() {
    static auto* across_plans = new std::recursive_mutex;
    lock_graphs();
    if (std::ranges::none_of(graphs_, [](Graph* graph) { return graph->is_linked_across_plans.load(); })) return;
    unlock_graphs();
    turn_ = std::unique_lock(*across_plans);
    lock_graphs();
  }
  void lock_graphs() {
    for (Graph* graph : graphs_) graph->mutex().lock();
  }
  void unlock_graphs() {
    for (Graph* graph : graphs_) graph->mutex().unlock();
  }

  Graph* only_ = nullptr;
  std::span<Graph* const> graphs_;
  std::unique_lock<std::recursive_mutex> turn_;
};

Plan::Plan(Runtime& runtime, std::vector<std::shared_ptr<Graph>> graphs)
    : runtime_(runtime), audience_(graphs.size() > 1 ? Audience::Mappings : Audience::Host) {
  const auto settings = std::make_shared<const Settings>(Settings::from(runtime.properties()));
  for (auto& graph : graphs) {
    lock_order_.push_back(graph.get());
    members_.push_back({std::move(graph), settings});
  }
  std::ranges::sort(lock_order_);
  for (Member& member : members_) note_declarations(member);
}

void Plan::note_declarations(Member& member) {
  for (const Declaration& declaration : member.graph->definition().declarations) {
    if (declaration.kind == Declaration::Kind::ToDevice && declaration.mode == Mode::UnderDemand)
      audience_ = std::max(audience_, Audience::Mappings);
    if (declaration.kind != Declaration::Kind::Consume) continue;
    audience_ = Audience::Consumers;
    shares_buffers_ = true;
    if (declaration.producer.empty() && declaration.producer_id == 0) continue;
    Named& named = named_[&declaration] = {};
    for (const Member& each : members_) {
      if (is_meant_by(declaration, each.graph->definition())) named.push_back(&each);
    }
    if (!named.empty()) continue;
    find_graphs(declaration, outsiders_);
    std::ranges::move(outsiders_, std::back_inserter(producers_));
    member.unchecked_imports.push_back(&declaration);
    member.graph->is_linked_across_plans = true;
  }
}

std::span<Plan::Member> Plan::select(int graph) {
  return graph == kAllGraphs ? std::span(members_) : std::span(&members_.at(graph), 1);
}

template <class Change>
void Plan::change_settings(Member& member, Change change) {
  Settings settings = *member.settings;
  change(settings);
  if (settings != *member.settings) member.settings = std::make_shared<const Settings>(std::move(settings));
}

void Plan::configure(int graph, std::string_view key, std::string_view value) {
  for (Member& member : select(graph)) change_settings(member, [&](Settings& settings) { settings.set(key, value); });
}

void Plan::set_device(int graph, const std::optional<std::string>& task, Device& device) {
  bool is_found = !task;
  for (Member& member : select(task ? kAllGraphs : graph)) {
    if (task && std::ranges::count(member.graph->definition().tasks, *task, &Task::name) == 0) continue;
    is_found = true;
    change_settings(member, [&](Settings& settings) {
      if (task) {
        settings.task_devices[*task] = &device;
      } else {
        settings.device = &device;
        settings.task_devices.clear();
      }
    });
  }
  if (!is_found) throw no_such_task(*task);
}

Device& Plan::device_of(int graph) {
  const Member& member = members_.at(graph);
  const Lock lock(*this, member);
  const std::optional<Verdict> verdict = member.graph->verdict(*member.settings, 0);
  return verdict ? *verdict->device : member.graph->wanted_device(*member.settings, 0);
}

Verdict Plan::verdict_on(const std::string& task) {
  for (const Member& member : members_) {
    const std::vector<Task>& tasks = member.graph->definition().tasks;
    const auto found = std::ranges::find(tasks, task, &Task::name);
    if (found == tasks.end()) continue;
    const Lock lock(*this, member);
    const std::optional<Verdict> verdict = member.graph->verdict(*member.settings, found - tasks.begin());
    if (verdict && member.last_run > 0) return *verdict;
    throw api_error("TornadoRuntimeException", "Task {} has not run yet: execute the plan first", task);
  }
  throw no_such_task(task);
}

void Plan::check_imports(Member& member) {
  for (const Declaration* consumption : member.unchecked_imports) {
    if (has_been_listed(*consumption)) continue;
    throw api_error("TornadoRuntimeException",
                    "Graph {} consumes from \"{}\", but there is no graph of that name. Check its spelling",
                    member.graph->definition().name, consumption->producer);
  }
  member.unchecked_imports.clear();
}

/// Of several graphs with the name, from the one that ran last.
std::shared_ptr<Buffer> Plan::import(const Declaration& consumption, const Leaf& leaf) {
  find_graphs(consumption, outsiders_);
  auto [latest, latest_run] = find_left_behind(consumption, leaf);
  for (const auto& graph : outsiders_) {
    const std::lock_guard lock(graph->mutex());
    graph->expect_consumers();
    graph->note_wanted(leaf);
    std::shared_ptr<Buffer> buffer = graph->value_of(leaf);
    if (!buffer || graph->last_run() < latest_run) continue;
    graph->is_linked_across_plans = true;
    latest = std::move(buffer);
    latest_run = graph->last_run();
  }
  outsiders_.clear();
  return latest;
}

/// The named graph's if it has a value, and otherwise that of the plan's graph that ran last and has one.
std::shared_ptr<Buffer> Plan::find_produced(const Member& consumer, const Declaration& consumption, const Leaf& leaf) {
  std::shared_ptr<Buffer> latest;
  uint64_t latest_run = 0;
  const auto consider = [&](const Member& member) {
    if (member.graph == consumer.graph || member.graph->last_run() <= latest_run) return;
    if (std::shared_ptr<Buffer> buffer = member.graph->value_of(leaf)) {
      latest = std::move(buffer);
      latest_run = member.graph->last_run();
    }
  };
  if (const auto named = named_.find(&consumption); named != named_.end()) {
    if (named->second.empty()) latest = import(consumption, leaf);
    for (const Member* member : named->second) consider(*member);
    if (latest) return latest;
  }
  if (ran_last_ != nullptr) consider(*ran_last_);
  std::ranges::for_each(members_, consider);
  return latest;
}

void Plan::compile(int graph, std::span<const Grid> grids) {
  const Member& member = members_.at(graph);
  const Lock lock(*this, member);
  member.graph->compile({member.settings, grids, {}, audience_});
}

void Plan::execute(int graph, std::span<const Grid> grids) {
  Member& member = members_.at(graph);
  const Lock lock(*this, member);
  if (const Policy policy = member.settings->policy; policy != member.decided_policy) {
    member.settings = best_settings(runtime_, member.graph->definition(), *member.settings, grids);
    member.decided_policy = policy;
  }
  // Small enough for std::function to hold without allocating.
  const Producers producers = [this, &member](const Declaration& consumption, const Leaf& leaf) {
    return find_produced(member, consumption, leaf);
  };
  check_imports(member);
  member.graph->execute({member.settings, grids, producers, audience_});
  member.last_run = ++runs_;
  ran_last_ = &member;
}

void Plan::upload(int graph, std::span<const Grid> grids, const ObjectRef& object) {
  const Member& member = members_.at(graph);
  const Lock lock(*this, member);
  const Clock::time_point start = Clock::now();
  const Producers none;
  const Request request{member.settings, grids, none, audience_};
  std::vector<LeafRef> leaves;
  if (object) {
    member.graph->compile(request);  // It decides which fields lie in columns.
    Watches unwatched(runtime_.heap, nullptr);
    const Reach reach = reach_of(runtime_.heap, {&object, 1}, Collections::Enter, unwatched);
    leaves = member.graph->leaves_of_groups(reach);
    leaves.insert(leaves.end(), reach.leaves.begin(), reach.leaves.end());
  }
  member.graph->upload(request, object ? &leaves : nullptr);
  runtime_.trace.add("upload", "on demand", start, Clock::now());
}

void Plan::download(int graph, const ObjectRef& object, std::optional<std::pair<size_t, size_t>> range) {
  const Lock lock(*this);
  const Clock::time_point start = Clock::now();
  std::vector<Member*> latest_first;
  for (Member& member : select(graph)) latest_first.push_back(&member);
  std::ranges::sort(latest_first, std::greater(), &Member::last_run);

  Watches unwatched(runtime_.heap, nullptr);
  const Reach reach = reach_of(runtime_.heap, {&object, 1}, Collections::Enter, unwatched);
  std::vector<LeafRef> leaves = reach.leaves;
  for (const Member* member : std::views::reverse(latest_first))
    std::ranges::move(member->graph->leaves_of_groups(reach), std::back_inserter(leaves));

  std::vector<std::shared_ptr<Hold>> holds;
  Lanes lanes(runtime_.channels);
  int64_t bytes = 0;
  for (const LeafRef& leaf : leaves) {
    holds.push_back(leaf->hold());
    for (const Member& member : members_) member.graph->note_wanted(*leaf);
    const Piece piece{leaf, range ? range->first : 0, range ? range->second : leaf->bytes()};
    const auto has_written = [&](const Member* member) {
      const Entry* entry = member->graph->data().find(*leaf);
      return entry != nullptr && entry->buffer->is_written();
    };
    // A graph that wrote it comes before one that only read it.
    const auto writer = std::ranges::find_if(latest_first, has_written);
    if (std::any_of(writer != latest_first.end() ? writer : latest_first.begin(), latest_first.end(),
                    [&](Member* member) { return member->graph->download(piece, lanes); })) {
      bytes += static_cast<int64_t>(range ? piece.bytes : leaf->bytes_with_header());
    }
  }
  lanes.flush();
  runtime_.trace.add("download", "on demand", start, Clock::now());
  if (latest_first.empty() || !latest_first[0]->settings->profiles) return;
  Figures& totals = latest_first[0]->graph->profile().totals;
  for (const char* key : {"COPY_OUT_TIME", "COPY_OUT_TIME_SYNC"}) totals[key] += (Clock::now() - start).count();
  for (const char* key : {"TOTAL_COPY_OUT_SIZE_BYTES", "COPY_OUT_SIZE_BYTES_SYNC"}) totals[key] += bytes;
}

void Plan::map_region(const ObjectRef& to, const ObjectRef& from, int64_t offset, int from_graph, int to_graph) {
  const LeafRef destination = Leaf::of_array(runtime_.heap, to);
  const LeafRef source = Leaf::of_array(runtime_.heap, from);
  if (!destination || !source || destination->element() != source->element()) {
    throw api_error("TornadoRuntimeException", "Only arrays of one element type can be mapped onto each other");
  }
  if (offset < 0 || offset > source->length() - destination->length()) {
    throw api_error("TornadoRuntimeException", "A region of {} elements at {} is out of bounds for length {}",
                    destination->length(), offset, source->length());
  }
  shares_buffers_ = true;
  const Lock lock(*this);
  const std::shared_ptr<Buffer> buffer = members_.at(from_graph).graph->share(source);
  members_.at(to_graph).graph->map(destination, buffer, offset * ir::size_of(source->element()));
}

void Plan::free_memory() {
  const Lock lock(*this);
  for (const Member& member : members_) member.graph->free_memory();
}

uint64_t Plan::memory_usage(int graph) {
  const Lock lock(*this);
  uint64_t bytes = 0;
  for (const Member& member : select(graph)) bytes += member.graph->memory_usage();
  return bytes;
}

int64_t Plan::profile_value(int graph, std::string_view key) {
  int64_t sum = 0;
  for (const Member& member : select(graph)) {
    const Lock lock(*this, member);
    const Figures& totals = member.graph->profile().totals;
    if (const auto found = totals.find(key); member.settings->profiles && found != totals.end()) sum += found->second;
  }
  return sum;
}

std::string Plan::profile_log(int graph) {
  const Lock lock(*this);
  std::string log;
  for (const Member& member : select(graph)) log += member.graph->profile().log;
  return log;
}

void Plan::clear_profiles() {
  const Lock lock(*this);
  for (const Member& member : members_) member.graph->profile() = {};
}

}  // namespace landspout::taskgraph
