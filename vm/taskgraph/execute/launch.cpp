#include "vm/taskgraph/execute/launch.h"

#include <algorithm>
#include <utility>

#include "ir/evaluator.h"
#include "vm/taskgraph/compile/bailout.h"
#include "vm/taskgraph/compile/deferral.h"
#include "vm/taskgraph/compile/host_memory.h"
#include "vm/taskgraph/compile/serial_tasks.h"
#include "vm/taskgraph/compile/steps.h"
#include "vm/taskgraph/execute/external_tasks.h"
#include "vm/taskgraph/execute/race_check.h"
#include "vm/taskgraph/execute/scratch.h"
#include "vm/taskgraph/failure.h"
#include "vm/taskgraph/report/recording.h"
#include "vm/taskgraph/report/reports.h"

namespace landspout::taskgraph {
namespace {

using backends::Slice;

/// Gives a program's host code the device: a buffer's handle is an index into `buffers`.
class LaunchMachine final : public ir::Machine {
 public:
  LaunchMachine(GraphState& state, Step& step, std::vector<Slice> buffers, Lanes& lanes, Progress& progress,
                size_t queue)
      : state_(state), step_(step), buffers_(std::move(buffers)), lanes_(lanes), progress_(progress), queue_(queue) {}

  ir::Bits allocate(const ir::Node& alloc, int32_t count) override {
    const size_t bytes = static_cast<size_t>(count) * ir::size_of(alloc.result()->buffer.element);
    buffers_.push_back(alloc.attributes.role == ir::Role::Table
                           ? grow_scratch(state_, step_, table_for(alloc), bytes, lanes_)
                           : scratch_of(state_, step_, &alloc, bytes, lanes_));
    return std::ssize(buffers_) - 1;
  }

  ir::Bits load(const Access& access) override {
    Cell cell{};
    lanes_.read_now(*step_.device, slice_of(access), std::span(cell).first(size_of(access)));
    return ir::read_element(element_of(access), cell.data());
  }

  void store(const Access& access, ir::Bits value) override {
    Cell cell{};
    ir::write_element(element_of(access), cell.data(), value);
    progress_.is_in_task = true;
    lanes_.write_now(*step_.device, slice_of(access), std::span(cell).first(size_of(access)));
  }

  bool launch(const ir::Node& /*launch*/, const ir::Function& kernel, std::array<int32_t, 3> group_counts,
              std::span<const ir::Bits> values) override {
    if (std::ranges::min(group_counts) <= 0) return true;
    if (state_.settings->prints_threads) report_launch(state_, step_, group_counts, kernel.group_size);
    record_launch(state_, step_, kernel, group_counts);

    reserve();
    progress_.is_in_task = true;
    std::vector<backends::KernelArgument> arguments(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (kernel.parameters()[i]->type == ir::Type::Buffer) {
        arguments[i].buffer = buffers_[values[i]];
      } else {
        arguments[i].scalar = values[i];
      }
    }
    lanes_.on(*step_.device)
        .add([loaded = step_.variant->kernels.at(&kernel), group_counts, arguments = std::move(arguments),
              queue = queue_](Channel& channel) {
          channel.queue(queue).launch(*loaded->kernel, group_counts, arguments);
        });
    return true;
  }

  void run(std::span<const ir::Bits> scalars) {
    const ir::Program& program = step_.variant->program;
    std::vector<ir::Bits> values(scalars.begin(), scalars.end());
    for (size_t i = 0; i < values.size(); ++i) {
      if (buffers_[i].memory != nullptr) values[i] = static_cast<ir::Bits>(i);
    }
    if (!program.checks.empty()) {
      record_handle_ = values.emplace_back(std::ssize(buffers_));
      buffers_.emplace_back();
    }
    const ir::Outcome outcome = ir::evaluate(program.module, values, *this);
    if (outcome.failure) throw to_java_error(*outcome.failure, referrer());
  }

 private:
  std::unique_ptr<Allocation>& table_for(const ir::Node& alloc) {
    const size_t number = table_numbers_.try_emplace(&alloc, table_numbers_.size()).first->second;
    if (number == step_.tables->size()) step_.tables->emplace_back();
    return (*step_.tables)[number];
  }

  using Cell = std::array<std::byte, sizeof(ir::Bits)>;

  static ir::Element element_of(const Access& access) { return access.node.operand(0)->buffer.element; }
  static size_t size_of(const Access& access) { return ir::size_of(element_of(access)); }
  const frontend::Class& referrer() const { return *state_.tasks[step_.first_task].type; }

  Slice slice_of(const Access& access) {
    reserve();
    const Slice buffer = buffers_[access.buffer];
    return {buffer.memory, buffer.offset + static_cast<size_t>(access.index) * size_of(access)};
  }

  /// Makes room in the lane. A flush checks and gives up every failure record, so the program may need a new one.
  void reserve() {
    Lane& lane = lanes_.with_room(*step_.device);
    if (!record_handle_ || std::exchange(record_flushes_, lanes_.flushes()) == lanes_.flushes()) return;
    buffers_[*record_handle_] = lane.failure_record(step_.variant, referrer());
  }

  GraphState& state_;
  Step& step_;
  std::vector<Slice> buffers_;
  Lanes& lanes_;
  Progress& progress_;
  size_t queue_;
  std::map<const ir::Node*, size_t> table_numbers_;
  std::optional<ir::Bits> record_handle_;
  std::optional<uint64_t> record_flushes_;
};

void read_written_fields(GraphState& state, Step& step, Lanes& lanes) {
  for (size_t i = 0; i < step.operands.size(); ++i) {
    if (step.operands[i]->kind != Operand::Kind::Field) continue;
    const Entry* entry = state.data.find(*step.operands[i]->leaves[0]);
    if (entry == nullptr || !entry->buffer->is_written()) continue;
    step.arguments.scalars[i] = ir::read_element(entry->leaf->element(), entry->buffer->spill(lanes).data());
  }
}

std::vector<Slice> bring_data(Step& step, Lanes& lanes) {
  std::vector<Slice> buffers(step.places.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    Place& place = step.places[i];
    if (place.allocation) buffers[i] = place.allocation->slice(place.offset);
    if (place.unwritten_table.empty()) continue;
    lanes.write_now(*step.device, buffers[i], std::as_bytes(std::span(place.unwritten_table)));
    place.unwritten_table = {};
  }
  for (const DataUse& use : step.data) {
    if (!step.overwrites(use)) use.entry->buffer->fill(*use.copy, lanes);
  }
  return buffers;
}

}  // namespace

void add_kernels(GraphState& state, Step& step, std::span<const ir::Bits> scalars, std::vector<Slice> buffers,
                 Lanes& lanes, Progress& progress, size_t queue) {
  LaunchMachine(state, step, std::move(buffers), lanes, progress, queue).run(scalars);
}

void note_writes(GraphState& state, Step& step) {
  step.owes_remainder = defers(step);
  for (const DataUse& use : step.data) {
    if (!step.operands[use.parameter]->effect.writes) continue;
    use.entry->written_in = state.execution;
    if (step.use_of(use.parameter).written) use.entry->buffer->assign(*use.copy, Origin::Task);
    use.entry->buffer->count_as_written();
  }
}

bool launch(GraphState& state, Step& step, Lanes& lanes, Progress& progress) {
  set_scalars(state, step);
  if (has_outgrown_its_place(state, step)) return false;
  read_written_fields(state, step, lanes);
  if (!step.mirrored.empty()) {
    if (!mirrors_hold(step)) return false;
    if (lanes.has_checks()) lanes.flush();  // An exception comes before any download.
  }
  if (step.variant && !step.variant->program.assumptions.hold_for(step.arguments.scalars)) {
    // Scratch is known by the old variant's nodes, and pending kernels may use it.
    if (!step.scratch.empty()) lanes.flush();
    step.scratch.clear();
    if (const std::vector<ir::Obstacle> obstacles = recompile(state, step); !obstacles.empty()) {
      for (size_t task = step.first_task; task < step.first_task + step.task_count; ++task)
        bail_out(state, task, obstacles);
      return false;
    }
  }
  std::vector<Slice> buffers = bring_data(step, lanes);
  progress.undo_log.save_for(state, step, lanes);
  note_writes(state, step);
  progress.is_in_task = !step.variant;
  if (step.variant && state.placements[step.first_task].weighing.wants_timing) {
    lanes.flush();
    const Clock::time_point start = Clock::now();
    add_kernels(state, step, step.arguments.scalars, std::move(buffers), lanes, progress);
    lanes.flush();
    move_if_slow(state, step, Clock::now() - start);
  } else if (step.variant) {
    add_kernels(state, step, step.arguments.scalars, std::move(buffers), lanes, progress);
  } else if (step.code) {
    run_with_race_check(state, step, buffers, lanes);
  } else {
    add_external_task(state, step, buffers, lanes);
  }
  return true;
}

}  // namespace landspout::taskgraph
