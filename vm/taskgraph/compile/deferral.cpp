#include "vm/taskgraph/compile/deferral.h"

#include <algorithm>

#include "vm/taskgraph/report/array_uses.h"

namespace landspout::taskgraph {
namespace {

bool is_wanted(const Entry& entry) { return entry.usage.rules.is_downloaded || entry.usage.rules.is_persisted; }

/// Other graphs can then read or write it at any time.
bool is_shared(const Entry* entry) { return entry->is_borrowed() || entry->is_map_source; }

/// The entries behind those parameters of the step that pass `test`.
std::vector<const Entry*> entries_of(const GraphState& state, const Step& step,
                                     const std::function<bool(size_t)>& test) {
  std::vector<const Entry*> entries;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    if (!step.operands[i]->is_data() || !test(i)) continue;
    for (const LeafRef& leaf : step.operands[i]->leaves) entries.push_back(state.data.find(*leaf));
  }
  return entries;
}

std::vector<const Entry*> inputs_of_remainder(const GraphState& state, const Step& step) {
  const ir::Values& parameters = step.variant->program.remainder->entry().parameters();
  return entries_of(state, step, [&](size_t i) { return !parameters[i]->uses.empty(); });
}

/// An input that the device could have read in place needs a copy now.
bool is_worth_copies(const GraphState& state, const Step& step) {
  int64_t saved = 0;
  for (const Entry* entry :
       entries_of(state, step, [&](size_t i) { return step.variant->program.uses[i].is_deferred; }))
    saved += static_cast<int64_t>(entry->leaf->bytes());
  for (const Entry* entry : inputs_of_remainder(state, step)) {
    if (!step.device->info().is_gpu && !state.data.keeps(*entry, entry->usage.is_output))
      saved -= 2 * static_cast<int64_t>(entry->leaf->bytes());
  }
  return saved > 0;
}

}  // namespace

Intermediates::Intermediates(const GraphState& state) : state_(state) {
  // A graph that declares no result is run for all of them, or to be timed.
  const auto& entries = state.data.entries();
  if (state.stores_everything || state.audience == Audience::Consumers ||
      std::ranges::none_of(entries, [](const Entry* entry) { return is_wanted(*entry); }))
    return;
  for (const ArrayUse& use : array_uses_of(state)) {
    for (const LeafRef& leaf : use.leaves) {
      Users& users = users_[state.data.find(*leaf)];
      users = {std::min(users.first, use.task), use.task, users.read || use.reads};
    }
  }
}

void Intermediates::mark(Step& step) const {
  for (size_t i = 0; i < step.operands.size() && !users_.empty(); ++i) {
    const Operand& operand = *step.operands[i];
    if (operand.kind != Operand::Kind::Storage || operand.leaves.empty()) continue;
    const Entry* entry = state_.data.find(*operand.leaves[0]);
    const Users& users = users_.at(entry);
    step.arguments.buffers[i].is_deferrable =
        entry->usage.is_output && users.read && !is_wanted(*entry) && !entry->usage.is_reloaded &&
        !entry->leaf->field() && users.first >= step.first_task && users.last < step.first_task + step.task_count;
  }
}

bool defers(const Step& step) { return step.variant && step.variant->program.remainder; }

bool remainder_reads(const GraphState& state, const Step& step, const Entry& entry) {
  return defers(step) && std::ranges::count(inputs_of_remainder(state, step), &entry) > 0;
}

bool deferrals_hold(const GraphState& state, std::span<const Step> steps) {
  if (std::ranges::none_of(steps, defers)) return true;
  const auto may_stop = [&](const Step& step) {
    return !step.variant || step.variant->can_throw || reads_written_fields(state, step);
  };
  if (std::ranges::any_of(steps, may_stop) || std::ranges::any_of(state.data.entries(), is_shared)) return false;
  std::vector<const Entry*> needed;
  for (const Step& step : steps) {
    for (const Entry* written : entries_of(state, step, [&](size_t i) { return step.operands[i]->effect.writes; })) {
      if (std::ranges::count(needed, written) > 0) return false;
    }
    if (!defers(step)) continue;
    if (!is_worth_copies(state, step)) return false;
    std::ranges::copy(inputs_of_remainder(state, step), std::back_inserter(needed));
  }
  return true;
}

}  // namespace landspout::taskgraph
