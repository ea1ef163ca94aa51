#include "vm/taskgraph/memory/residency.h"

#include <algorithm>
#include <utility>

namespace landspout::taskgraph {
namespace {

void add_effect(const Operand& operand, Usage& usage) {
  usage.is_output |= operand.effect.writes;
  usage.is_reduced |= operand.effect.reduces;
  usage.is_reloaded |= operand.is_static && !usage.rules.upload && !usage.rules.is_persisted;
}

/// The AtomicLong inside a Random is none of the program's atomics: uploading it anew would repeat its numbers.
bool is_inside_library_object(const BoundTask& task, const Operand& operand) {
  if (!task.code) return false;
  const frontend::Sketch& sketch = task.code->sketch();
  const int path = sketch.bindings[&operand - task.operands.data()].path;
  const int holder = path >= 0 ? sketch.paths[path].parent : -1;
  const frontend::Class* owner = holder >= 0 ? sketch.paths[holder].field.owner : nullptr;
  return owner != nullptr && owner->name.starts_with("java/");
}

bool outline_sets_start(const BoundTask& task, const LeafRef& leaf) {
  return std::ranges::any_of(task.outlined_operands, [&](const Operand& operand) {
    return operand.effect.sets_first_element && std::ranges::count(operand.leaves, leaf) > 0;
  });
}

}  // namespace

void Residency::rebuild(const Declarations& declarations, std::span<const BoundTask> tasks,
                        const Circumstances& circumstances) {
  circumstances_ = circumstances;
  has_obstacles_ = std::ranges::any_of(tasks, [](const BoundTask& task) { return !task.obstacles.empty(); });
  may_change_ = has_obstacles_ || std::ranges::any_of(tasks, &BoundTask::may_change);
  for (Entry* entry : std::exchange(active_, {})) entry->usage = {};
  bytes_ = 0;

  for (const BoundTask& task : tasks) add_uses(task, declarations);
  for (const LeafRef& leaf : declarations.leaves()) {
    if (is_needed_unused(*leaf, declarations.rules_of(*leaf))) activate(leaf, declarations);
  }
  for (const auto& [leaf, entry] : all_) {
    if (entry->is_mapped || entry->is_map_source) activate(entry->leaf, declarations);
  }
  for (const BoundTask& task : tasks) add_outlined_effects(task);
  for (Entry* entry : active_) {
    const std::optional<frontend::Field>& field = entry->leaf->field();
    entry->usage.is_reloaded &= !entry->is_borrowed() && !(field && field->is_final);
  }
  sort_out_waiting();
}

Entry& Residency::activate(const LeafRef& leaf, const Declarations& declarations) {
  Entry& entry = find_or_add(leaf);
  if (entry.usage.is_active) return entry;
  const TransferRules rules = declarations.rules_of(*leaf);
  entry.usage = {
      .rules = rules, .is_active = true, .is_reloaded = rules.upload == Mode::EveryExecution || is_atomic(*leaf)};
  entry.hold();
  active_.push_back(&entry);
  bytes_ += leaf->bytes_with_header();
  return entry;
}

void Residency::add_uses(const BoundTask& task, const Declarations& declarations) {
  std::vector<Usage*> used;
  for (const Operand& operand : task.operands) {
    for (const LeafRef& leaf : operand.leaves) {
      const Entry* known = operand.kind == Operand::Kind::Field ? find(*leaf) : nullptr;
      if (!operand.is_data() && (known == nullptr || !known->buffer->is_written())) continue;
      Usage& usage = *used.emplace_back(&activate(leaf, declarations).usage);
      add_effect(operand, usage);
      if (is_atomic(*leaf) && is_inside_library_object(task, operand))
        usage.is_reloaded = usage.rules.upload == Mode::EveryExecution;
      usage.needs_start |= !usage.is_used && !operand.effect.sets_first_element && !outline_sets_start(task, leaf);
    }
  }
  for (Usage* usage : used) usage->is_used = true;
}

/// An outline adds no entry: plain Java changes in place what the plan has no copy of.
void Residency::add_outlined_effects(const BoundTask& task) {
  for (const Operand& operand : task.outlined_operands) {
    Entry* entry =
        operand.kind == Operand::Kind::Storage && !operand.leaves.empty() ? find(*operand.leaves[0]) : nullptr;
    if (entry == nullptr || !entry->usage.is_active || entry->leaf->field()) continue;
    add_effect(operand, entry->usage);
    entry->usage.needs_start |= !operand.effect.sets_first_element;
  }
}

/// For a declared leaf: whether a program could tell if executions passed it over while no task uses it.
bool Residency::is_needed_unused(const Leaf& leaf, const TransferRules& rules) const {
  if (rules.consumption != nullptr) return true;
  const Entry* known = find(leaf);
  if (known != nullptr && known->buffer->is_written()) return true;
  if (leaf.field()) return false;
  if (has_obstacles_ || rules.is_persisted || circumstances_.audience == Audience::Consumers) return true;
  if (rules.upload == Mode::EveryExecution)
    return (known != nullptr && known->buffer->has_value()) ||
           (rules.is_named && circumstances_.audience != Audience::Host);
  return rules.upload && !circumstances_.has_run && (rules.is_named || may_change_);
}

void Residency::sort_out_waiting() {
  waiting_.clear();
  std::erase_if(all_, [&](const auto& each) {
    Entry& entry = *each.second;
    if (entry.usage.is_active) return false;
    entry.holds = {};
    const Copy* copy = entry.buffer->valid_copy();
    const bool is_hosts =
        entry.leaf->field() ? !entry.buffer->is_written() : copy != nullptr && copy->allocation->is_adopted();
    if (is_hosts || (!entry.buffer->has_value() && !entry.reduction_start) || entry.leaf->has_died()) return true;
    entry.buffer->prune(false);
    waiting_.push_back(&entry);
    return false;
  });
}

void Residency::clear() { *this = {}; }

Entry* Residency::find(const Leaf& leaf) const {
  const auto found = all_.find(&leaf);
  return found != all_.end() ? found->second.get() : nullptr;
}

Entry& Residency::find_or_add(const LeafRef& leaf) {
  std::unique_ptr<Entry>& entry = all_[leaf.get()];
  if (!entry) entry = std::make_unique<Entry>(leaf, std::make_shared<Buffer>(leaf));
  return *entry;
}

bool Residency::has_overlapping_arrays() const {
  std::vector<std::pair<std::byte*, size_t>> ranges;
  for (const Entry* entry : active_) {
    if (entry->leaf->address() != nullptr) ranges.emplace_back(entry->leaf->address(), entry->leaf->bytes());
  }
  std::ranges::sort(ranges);
  return std::ranges::adjacent_find(ranges, [](auto low, auto high) { return low.first + low.second > high.first; }) !=
         ranges.end();
}

void Residency::begin(Entry& entry) {
  if (entry.usage.is_reloaded) {
    entry.buffer->reset();
  } else if (entry.usage.rules.upload == Mode::UnderDemand && !entry.buffer->has_value() && !entry.is_borrowed() &&
             !entry.leaf->field()) {
    entry.buffer->reset(Origin::Zeros);
  }
}

bool Residency::keeps(const Entry& entry, bool is_written) const {
  const TransferRules& rules = entry.usage.rules;
  // A field that no kernel writes is read at each execution.
  if (const std::optional<frontend::Field>& field = entry.leaf->field()) return is_written || field->is_final;
  if (entry.is_borrowed() || entry.is_map_source || circumstances_.audience == Audience::Consumers) return true;
  if (circumstances_.is_batched) return is_written && (rules.is_persisted || !rules.is_downloaded);
  // The plan needs no copy of a mere input that is uploaded anew, if nobody else can ask for it.
  return is_written || entry.written_in > 0 || !entry.usage.is_reloaded || rules.is_persisted ||
         circumstances_.audience != Audience::Host;
}

void Residency::end_execution() {
  for (Entry* entry : active_) {
    if (!keeps(*entry, entry->buffer->is_written())) entry->buffer->reset();
  }
}

void Residency::dissolve_columns(Heap& heap, const frontend::Field& field, Lanes& lanes) {
  for (const Entry* column : active_) {
    const Leaf& leaf = *column->leaf;
    if (!leaf.is_column() || leaf.field() != field || !column->buffer->is_written() || leaf.has_died()) continue;
    const std::span<const std::byte> values = column->buffer->spill(lanes);
    const size_t size = ir::size_of(leaf.element());
    for (int32_t i = 0; i < leaf.length(); ++i) {
      const ObjectRef holder = heap.element_of(leaf.object(), i);
      const std::span<const std::byte> value = values.subspan(i * size, size);
      if (holder) find_or_add(Leaf::of_field(heap, holder, field)).buffer->assign({value.begin(), value.end()});
    }
    column->buffer->reset();
  }
}

bool Residency::evict_waiting(Lanes& lanes) {
  const bool had_any =
      std::ranges::any_of(waiting_, [](Entry* entry) { return entry->buffer->valid_copy() != nullptr; });
  sort_out_waiting();
  for (Entry* entry : waiting_) {
    if (entry->buffer->valid_copy() == nullptr) continue;
    entry->buffer->spill(lanes);
    entry->buffer->prune(true);
  }
  return had_any;
}

}  // namespace landspout::taskgraph
