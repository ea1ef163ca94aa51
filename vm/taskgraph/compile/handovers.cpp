#include "vm/taskgraph/compile/handovers.h"

#include <algorithm>
#include <unordered_map>

namespace landspout::taskgraph {
namespace {

/// Waiting for one device before the other goes on, or for one copy between them.
constexpr double kTimePerHandover = 15'000;
/// A graph on one device is one replay. On two, each kernel is launched on its own.
constexpr double kTimePerSeparateLaunch = 2'500;

void for_each_entry(const GraphState& state, size_t task,
                    const std::function<void(const Entry&, const Operand&)>& visit) {
  for (const Operand& operand : state.tasks[task].operands) {
    if (!operand.is_data()) continue;
    for (const LeafRef& leaf : operand.leaves) visit(*state.data.find(*leaf), operand);
  }
}

std::vector<bool> tasks_on_gpus(const GraphState& state) {
  std::vector<bool> on_gpu;
  for (const Placement& placement : state.placements)
    on_gpu.push_back(placement.device != nullptr && placement.device->info().is_gpu);
  return on_gpu;
}

/// What nobody writes is copied only once, and what only one side uses stays there.
double cost_of_copies(const GraphState& state, const std::vector<bool>& on_gpu) {
  struct Users {
    bool is_on_gpu = false;
    int crossings = 0;  // If it has to cross at all.
  };
  std::unordered_map<const Entry*, Users> users;
  for (size_t task = 0; task < on_gpu.size(); ++task) {
    for_each_entry(state, task, [&](const Entry& entry, const Operand& operand) {
      Users& own = users[&entry];
      own.is_on_gpu |= on_gpu[task];
      if (!on_gpu[task]) own.crossings = std::max(own.crossings, operand.effect.writes ? 2 : 1);
    });
  }
  double cost = 0;
  for (const Entry* entry : state.data.entries()) {
    const Users own = users[entry];
    const bool changes = entry->usage.is_output || entry->usage.is_reloaded;
    const bool may_leave_graph = entry->is_map_source || (changes && state.audience == Audience::Consumers);
    if (entry->is_borrowed() || may_leave_graph || (changes && own.is_on_gpu))
      cost += own.crossings * (kTimePerHandover + static_cast<double>(entry->leaf->bytes()) * kTimePerByteMoved);
  }
  return cost;
}

double cost_of(const GraphState& state, const std::vector<bool>& on_gpu) {
  double waits = 0;
  for (size_t task = 1; task < on_gpu.size(); ++task) waits += on_gpu[task] != on_gpu[task - 1] ? kTimePerHandover : 0;
  const auto launches = static_cast<double>(waits > 0 ? std::ranges::count(on_gpu, true) : 0);
  return waits + launches * kTimePerSeparateLaunch + cost_of_copies(state, on_gpu);
}

}  // namespace

double cost_of_changing_sides(const GraphState& state, std::span<const size_t> tasks) {
  std::vector<bool> on_gpu = tasks_on_gpus(state);
  const double before = cost_of(state, on_gpu);
  for (const size_t task : tasks) on_gpu[task].flip();
  return cost_of(state, on_gpu) - before;
}

DataSize data_size_of(const GraphState& state, size_t task) {
  DataSize size;
  for_each_entry(state, task, [&](const Entry& entry, const Operand& operand) {
    size.bytes += static_cast<double>(entry.leaf->bytes());
    size.longest =
        std::max({size.longest, static_cast<double>(entry.leaf->length()), static_cast<double>(operand.leaves.size())});
  });
  return size;
}

}  // namespace landspout::taskgraph
