#include "vm/taskgraph/compile/linker.h"

#include <algorithm>

#include "vm/taskgraph/compile/deferral.h"
#include "vm/taskgraph/compile/host_memory.h"
#include "vm/taskgraph/compile/steps.h"

namespace landspout::taskgraph {
namespace {

using Kind = Operand::Kind;

/// The rows of a nested array that no task uses would each cost an allocation and a transfer, so most wait on the host.
constexpr size_t kSmallBytes = 64 << 10;
constexpr int kMostSmallUnused = 64;

/// The first step that uses an entry.
struct FirstUse {
  const Step* step = nullptr;
  std::shared_ptr<Copy> copy;
  bool overwrites = false;
};

class Linker {
 public:
  explicit Linker(GraphState& state) : state_(state), layout_(state.tasks, state.data) {}

  std::unique_ptr<Schedule> link(size_t next_task) {
    schedule_->steps = compile_steps(state_, layout_, next_task);
    has_remainders_ = std::ranges::any_of(schedule_->steps, defers);
    for (Step& step : schedule_->steps) list_data(step);
    for (Step& step : schedule_->steps) place(step);
    write_bytecode();
    return std::move(schedule_);
  }

 private:
  void list_data(Step& step) {
    if (step.device == nullptr) return note_java_use(step);
    for (size_t i = 0; i < step.operands.size(); ++i) {
      if (!step.operands[i]->is_data()) continue;
      for (const LeafRef& leaf : step.operands[i]->leaves) {
        const DataUse& use = step.data.emplace_back(state_.data.find(*leaf), nullptr, i);
        // Java code before the step may point it elsewhere.
        first_uses_.try_emplace(use.entry, &step, nullptr, !schedule_->has_java && step.overwrites(use));
      }
    }
  }

  void note_java_use(const Step& step) {
    schedule_->has_java = true;
    for (const Operand& operand : state_.tasks[step.first_task].operands) {
      if (!operand.is_data()) continue;
      for (const LeafRef& leaf : operand.leaves) first_uses_.try_emplace(state_.data.find(*leaf), &step);
    }
  }

  std::shared_ptr<Allocation> allocate(Device& device, size_t bytes) {
    return std::make_shared<Allocation>(state_.runtime.memory_of(device), bytes);
  }

  /// Whether only steps look at it, and only while the program waits.
  bool may_adopt(const Entry& entry) const {
    const auto needs_it_later = [&](const Step& step) { return remainder_reads(state_, step, entry); };
    return !schedule_->has_java && (!has_remainders_ || std::ranges::none_of(schedule_->steps, needs_it_later));
  }

  const std::shared_ptr<Copy>& copy_of(Entry& entry, Device& device) {
    std::shared_ptr<Copy>& copy = copies_[&device][entry.buffer.get()];
    if (copy) return copy;
    if (const RowLayout::Location* location = layout_.find(*entry.leaf)) {
      std::shared_ptr<Allocation>& arena = arenas_[{&device, location->arena}];
      if (!arena) arena = allocate(device, layout_.bytes_of(location->arena));
      copy = entry.buffer->add_copy({.allocation = arena, .offset = location->offset, .is_gathered = true});
    } else if (auto host = may_adopt(entry) ? adopt_input(state_, entry, device) : nullptr) {
      copy = entry.buffer->add_copy({std::move(host)});
    } else {
      copy = entry.buffer->copy_on(state_.runtime.memory_of(device));
    }
    allocs_.push_back({.opcode = Opcode::Alloc, .entry = &entry, .copy = copy});
    return copy;
  }

  void place(Step& step) {
    auto& tables = tables_[step.device];
    if (!tables) tables = std::make_shared<decltype(Step::tables)::element_type>();
    step.tables = tables;
    step.places.resize(step.operands.size());
    for (DataUse& use : step.data) {
      use.copy = copy_of(*use.entry, *step.device);
      const bool is_arena = step.operands[use.parameter]->kind == Kind::Rows;
      step.places[use.parameter] = {use.copy->allocation, is_arena ? 0 : use.copy->offset};
      if (FirstUse& first = first_uses_[use.entry]; first.step == &step) first.copy = use.copy;
    }
    for (size_t i = 0; i < step.operands.size(); ++i) {
      const Operand& operand = *step.operands[i];
      Place& place = step.places[i];
      if (place.allocation || operand.kind == Kind::Constant || operand.kind == Kind::Field ||
          operand.kind == Kind::Grid)
        continue;
      place.unwritten_table = operand.kind == Kind::Starts ? layout_.starts_of(operand) : operand.table;
      place.allocation = allocate(*step.device, place.unwritten_table.size() * sizeof(int32_t));
    }
  }

  /// What no task uses goes to the first task's device if it is likely to be wanted there.
  std::shared_ptr<Copy> copy_of_unused(Entry& entry) {
    const Usage& usage = entry.usage;
    const bool is_wanted =
        usage.rules.is_named || usage.rules.is_persisted || usage.is_reloaded || state_.audience == Audience::Consumers;
    if (!is_wanted || schedule_->has_java || entry.leaf->field()) return nullptr;
    if (entry.buffer->valid_copy() != nullptr && !usage.is_reloaded) return nullptr;
    if (entry.leaf->bytes() < kSmallBytes && ++small_unused_ > kMostSmallUnused) return nullptr;
    Device* chosen = state_.settings->device != nullptr ? state_.settings->device : state_.definition.default_device;
    return copy_of(entry, schedule_->steps.empty() ? *chosen : *schedule_->steps[0].device);
  }

  Instruction upload_of(Entry& entry) {
    Instruction upload{.opcode = entry.usage.is_reloaded ? Opcode::UploadAlways : Opcode::UploadOnce, .entry = &entry};
    const FirstUse& first = first_uses_[&entry];
    upload.is_needed =
        first.step != nullptr ? !first.overwrites : !entry.is_borrowed() && state_.data.keeps(entry, false);
    if (upload.is_needed) upload.copy = first.step != nullptr ? first.copy : copy_of_unused(entry);
    return upload;
  }

  bool is_mirrored(const Entry* entry) const {
    return !schedule_->steps.empty() &&
           std::ranges::count(schedule_->steps.back().mirrored, entry, &DataUse::entry) > 0;
  }

  void write_bytecode() {
    std::vector<Instruction> code;
    for (Entry* entry : state_.data.entries()) code.push_back(upload_of(*entry));
    for (Entry* entry : state_.data.entries()) {
      const Usage& usage = entry->usage;
      if (!usage.is_reduced || !usage.needs_start || entry->is_borrowed() || entry->leaf->length() == 0) continue;
      if (usage.rules.upload == Mode::EveryExecution) {
        schedule_->running_totals.push_back(entry);
      } else {
        code.push_back({.opcode = Opcode::RestartReduction, .entry = entry, .copy = first_uses_[entry].copy});
      }
    }
    for (Step& step : schedule_->steps) code.push_back({.opcode = Opcode::Launch, .step = &step});
    for (Entry* entry : state_.data.entries()) {
      if (entry->usage.rules.is_downloaded)
        code.push_back({.opcode = Opcode::Download, .entry = entry, .is_needed = !is_mirrored(entry)});
    }
    for (Entry* entry : state_.data.entries()) {
      if (entry->usage.rules.is_persisted) code.push_back({.opcode = Opcode::Persist, .entry = entry});
    }
    code.push_back({.opcode = Opcode::End});
    schedule_->bytecode = std::move(allocs_);
    std::ranges::move(code, std::back_inserter(schedule_->bytecode));
  }

  GraphState& state_;
  RowLayout layout_;
  std::unique_ptr<Schedule> schedule_ = std::make_unique<Schedule>();
  std::unordered_map<Entry*, FirstUse> first_uses_;
  std::map<Device*, std::unordered_map<Buffer*, std::shared_ptr<Copy>>> copies_;
  std::map<std::pair<Device*, size_t>, std::shared_ptr<Allocation>> arenas_;
  std::map<Device*, decltype(Step::tables)> tables_;
  std::vector<Instruction> allocs_;
  bool has_remainders_ = false;
  int small_unused_ = 0;
};

}  // namespace

std::unique_ptr<Schedule> link(GraphState& state, size_t next_task) { return Linker(state).link(next_task); }

}  // namespace landspout::taskgraph
