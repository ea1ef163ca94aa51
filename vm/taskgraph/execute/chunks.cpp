#include "vm/taskgraph/execute/chunks.h"

#include <algorithm>
#include <utility>

#include "ir/walk.h"
#include "vm/taskgraph/compile/steps.h"
#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/execute/launch.h"

namespace landspout::taskgraph {
namespace {

using backends::Slice;

/// Chunks begin at multiples of this many elements, which keeps every alignment.
constexpr int64_t kChunkGrain = 4096;
constexpr int64_t kLeastOverlappedElements = 1 << 18;
constexpr int64_t kMostOverlappedChunks = 32;

/// What the steps do with one buffer.
struct Column {
  Entry* entry = nullptr;
  Copy* copy = nullptr;
  bool is_cut = false;  ///< Otherwise every chunk reads all of it.
  bool is_needed = false;
  bool is_written = false;
  bool counts_as_written = false;  ///< Some variant of a task would write it.

  size_t bytes(int64_t elements) const { return elements * ir::size_of(entry->leaf->element()); }
};

bool is_elementwise(const Step& step) {
  return step.variant && step.variant->program.is_position_free && !step.variant->can_throw &&
         !ir::contains(step.variant->program.module.entry().body(), ir::Op::Alloc);
}

std::optional<int> bound_of(const Step& step) {
  for (const ir::BufferUse& use : step.variant->program.uses) {
    if (use.elementwise_bound) return use.elementwise_bound;
  }
  return std::nullopt;
}

/// A graph whose steps all run one element-wise loop of the same length on one device.
class Cutter {
 public:
  Cutter(GraphState& state, Schedule& schedule) : state_(state), schedule_(schedule) {}

  /// Returns whether the graph is such a one.
  bool survey() {
    return !schedule_.steps.empty() && std::ranges::all_of(schedule_.steps, [&](Step& step) { return add(step); }) &&
           !state_.data.has_overlapping_arrays();
  }

  int64_t length() const { return length_; }
  Device& device() const { return *schedule_.steps[0].device; }
  const std::vector<Column>& columns() const { return columns_; }
  /// Whether a step uses the entry, and its column passes the test.
  bool has(const Entry& entry, bool (*test)(const Column&)) const {
    const auto position = positions_.find(&entry);
    return position != positions_.end() && test(columns_[position->second]);
  }

  /// Finds variants for chunks of this size and for the remainder.
  bool prepare(int64_t chunk) {
    for (const int64_t count : {std::min(chunk, length_), length_ % chunk}) {
      if (count == 0 || shortened_.contains(count)) continue;
      for (const Step& step : schedule_.steps) {
        if (!shorten(step, count, shortened_[count].emplace_back())) return false;
      }
    }
    return true;
  }

  /// `slice_of` says where a column's chunk is.
  void add_steps(int64_t count, const std::function<Slice(const Column&)>& slice_of, Lanes& lanes, Progress& progress,
                 size_t queue) {
    for (size_t i = 0; i < schedule_.steps.size(); ++i) {
      std::vector<Slice> buffers(schedule_.steps[i].places.size());
      for (const DataUse& use : schedule_.steps[i].data)
        buffers[use.parameter] = slice_of(columns_[positions_.at(use.entry)]);
      Step& step = shortened_.at(count)[i];
      add_kernels(state_, step, step.arguments.scalars, std::move(buffers), lanes, progress, queue);
    }
  }

 private:
  bool add(Step& step) {
    if (step.device != &device() || !is_elementwise(step) || reads_written_fields(state_, step)) return false;
    set_scalars(state_, step);
    const std::optional<int> bound = bound_of(step);
    if (!bound || !step.variant->program.assumptions.hold_for(step.arguments.scalars)) return false;
    if (&step == schedule_.steps.data()) length_ = step.arguments.scalars[*bound];
    const auto is_plain = [](const Operand* operand) {
      return operand->kind < Operand::Kind::Storage ||
             (operand->kind == Operand::Kind::Storage && !operand->leaves.empty());
    };
    return length_ > 0 && step.arguments.scalars[*bound] == length_ && std::ranges::all_of(step.operands, is_plain) &&
           std::ranges::all_of(step.data, [&](const DataUse& use) { return add(step, use); });
  }

  bool add(const Step& step, const DataUse& use) {
    const ir::BufferUse& how = step.use_of(use.parameter);
    const bool is_cut = how.elementwise_bound.has_value();
    const auto [position, is_new] = positions_.try_emplace(use.entry, columns_.size());
    if (is_new) columns_.push_back({use.entry, use.copy.get(), is_cut, !step.overwrites(use)});
    Column& column = columns_[position->second];
    column.is_written |= how.written;
    column.counts_as_written |= step.operands[use.parameter]->effect.writes;
    if (column.is_cut != is_cut || use.entry->is_mapped || use.entry->usage.is_reduced) return false;
    return is_cut ? use.entry->leaf->length() == length_ : !how.written;
  }

  /// Fused loops were proved to have equal bounds, so the parameters that only served that proof shrink too.
  bool shorten(const Step& whole, int64_t count, Step& part) {
    part = {.first_task = whole.first_task,
            .task_count = whole.task_count,
            .device = whole.device,
            .code = whole.code,
            .variant = whole.variant,
            .arguments = whole.arguments};
    const std::optional<int> bound = bound_of(whole);
    std::vector<ir::Bits>& scalars = part.arguments.scalars;
    for (const ir::Value* parameter : whole.variant->program.module.entry().parameters()) {
      const bool is_spare = whole.task_count > 1 && parameter->type == ir::Type::I32 && parameter->uses.empty();
      if (parameter->index == *bound || (is_spare && scalars[parameter->index] == length_))
        scalars[parameter->index] = count;
    }
    if (part.variant->program.assumptions.hold_for(scalars)) return true;
    return whole.task_count == 1 && recompile(state_, part).empty() && is_elementwise(part) && bound_of(part) == bound;
  }

  GraphState& state_;
  Schedule& schedule_;
  int64_t length_ = 0;
  std::vector<Column> columns_;
  std::unordered_map<const Entry*, size_t> positions_;
  std::map<int64_t, std::vector<Step>> shortened_;
};

std::optional<std::string_view> broken_batch_condition(const GraphState& state, const Schedule& schedule) {
  for (const Step& step : schedule.steps) {
    if (step.device != schedule.steps[0].device) return "its tasks are on different devices";
    if (state.definition.tasks[step.first_task].external) return "it has a prebuilt or library task";
  }
  for (const Entry* entry : state.data.entries()) {
    if (!entry->usage.is_used) continue;
    const Leaf& leaf = *entry->leaf;
    const Leaf& first = *state.data.entries()[0]->leaf;
    if (leaf.field()) return "a task writes a field";
    if (leaf.bytes() != first.bytes() || leaf.length() != first.length())
      return "its arrays differ in length or element size";
  }
  return std::nullopt;
}

bool is_streamed_in(const Column& column) {
  return column.is_cut && column.is_needed && column.entry->usage.is_reloaded;
}
bool is_streamed_out(const Column& column) { return column.is_written && column.entry->usage.rules.is_downloaded; }

/// The whole of a column is never on the device. What the plan has to keep of it is in the buffer's spill.
class Batches final : public Chunks {
 public:
  Batches(GraphState& state, Cutter cutter, int64_t chunk) : state_(state), cutter_(std::move(cutter)), chunk_(chunk) {
    for (const Column& column : cutter_.columns()) {
      slots_[&column].memory =
          std::make_unique<Allocation>(state_.runtime.memory_of(cutter_.device()), column.bytes(chunk_));
      slots_[&column].memory->slice();
    }
  }

  bool uploads(const Entry& entry) const override {
    return cutter_.has(entry, [](const Column&) { return true; });
  }
  bool downloads(const Entry& entry) const override { return cutter_.has(entry, is_streamed_out); }

  void run(Lanes& lanes, Progress& progress) override {
    for (const Column& column : cutter_.columns()) prepare(column, lanes);
    phase_start_ = Clock::now();
    for (int64_t first = 0; first < cutter_.length(); first += chunk_)
      run_chunk(first, std::min(chunk_, cutter_.length() - first), lanes, progress);
    for (const Column& column : cutter_.columns()) {
      if (Slot& slot = slots_.at(&column); slot.results) {
        column.entry->buffer->assign(std::move(*slot.results));
      } else if (column.is_written) {
        column.entry->buffer->reset();
      }
    }
  }

 private:
  struct Slot {
    std::unique_ptr<Allocation> memory;
    const std::vector<std::byte>* source = nullptr;  ///< Null for the host's array.
    std::optional<std::vector<std::byte>> results;
  };

  void prepare(const Column& column, Lanes& lanes) {
    Entry& entry = *column.entry;
    Slot& slot = slots_.at(&column);
    const bool is_kept = state_.data.keeps(entry, column.counts_as_written || entry.buffer->is_written());
    if (column.is_needed && (entry.buffer->has_value() || (is_kept && !column.is_written)))
      slot.source = &entry.buffer->spill(lanes);
    if (column.is_written && is_kept) slot.results.emplace(entry.leaf->bytes());
    if (column.counts_as_written) entry.written_in = state_.execution;
    if (column.counts_as_written && slot.source != nullptr) entry.buffer->count_as_written();
    const auto bytes = static_cast<int64_t>(entry.leaf->bytes_with_header());
    if (column.is_needed) state_.profile.totals["TOTAL_COPY_IN_SIZE_BYTES"] += bytes;
    if (column.is_written) state_.profile.totals["TOTAL_COPY_OUT_SIZE_BYTES"] += bytes;
  }

  void run_chunk(int64_t first, int64_t count, Lanes& lanes, Progress& progress) {
    Lane& lane = lanes.on(cutter_.device());
    const auto slice_of = [&](const Column& column) { return slots_.at(&column).memory->slice(); };
    const auto piece_of = [&](const Column& column) {
      return Piece{column.entry->leaf, column.bytes(first), column.bytes(count)};
    };
    const auto part_of = [&](const Column& column, auto& whole) {
      return std::span(whole).subspan(column.bytes(first), column.bytes(count));
    };
    for (const Column& column : cutter_.columns()) {
      if (const auto* source = slots_.at(&column).source) {
        lanes.write_now(cutter_.device(), slice_of(column), part_of(column, *source));
      } else if (column.is_needed) {
        lane.upload(piece_of(column), slice_of(column));
      }
    }
    end_phase("COPY_IN_TIME", lanes);
    cutter_.add_steps(count, slice_of, lanes, progress, 0);
    end_phase("TOTAL_KERNEL_TIME", lanes);
    for (const Column& column : cutter_.columns()) {
      if (is_streamed_out(column)) lane.download(piece_of(column), slice_of(column));
      if (auto& results = slots_.at(&column).results)
        lanes.read_now(cutter_.device(), slice_of(column), part_of(column, *results));
    }
    end_phase("COPY_OUT_TIME", lanes);
  }

  void end_phase(const char* key, Lanes& lanes) {
    lanes.flush();
    const Clock::time_point start = std::exchange(phase_start_, Clock::now());
    state_.profile.totals[key] += (phase_start_ - start).count();
  }

  GraphState& state_;
  Cutter cutter_;
  int64_t chunk_;
  std::map<const Column*, Slot> slots_;
  Clock::time_point phase_start_;
};

/// Only page-locked memory moves while the host goes on.
bool can_stream(const Column& column, Device& device) {
  if (!is_streamed_in(column) && !is_streamed_out(column)) return true;
  return column.entry->leaf->address() != nullptr && column.entry->leaf->pin_for(device);
}

class Overlapped final : public Chunks {
 public:
  Overlapped(GraphState& state, Schedule& schedule, Cutter cutter, int64_t chunk)
      : state_(state), schedule_(schedule), cutter_(std::move(cutter)), chunk_(chunk) {}

  bool uploads(const Entry& entry) const override { return cutter_.has(entry, is_streamed_in); }
  bool downloads(const Entry& entry) const override { return cutter_.has(entry, is_streamed_out); }

  void run(Lanes& lanes, Progress& progress) override {
    for (const Column& column : cutter_.columns()) {
      if (is_streamed_in(column)) column.entry->buffer->assign(*column.copy, Origin::Host);
      if (column.is_needed) column.entry->buffer->fill(*column.copy, lanes);
    }
    for (Step& step : schedule_.steps) note_writes(state_, step);
    Lane& lane = lanes.on(cutter_.device());
    lane.forbid_recording();
    lane.add([](Channel& channel) { channel.queue().finish(); });  // The other queues need what is not cut.
    for (int64_t first = 0, turn = 0; first < cutter_.length(); first += chunk_, ++turn)
      add_chunk(first, std::min(chunk_, cutter_.length() - first), lanes, progress, turn % Channel::kQueues);
    lane.add([](Channel& channel) { channel.finish(); });  // And the other downloads need them.
  }

 private:
  void add_chunk(int64_t first, int64_t count, Lanes& lanes, Progress& progress, size_t queue) {
    Lane& lane = lanes.on(cutter_.device());
    const auto slice_of = [&](const Column& column) {
      return column.copy->allocation->slice(column.copy->offset + (column.is_cut ? column.bytes(first) : 0));
    };
    const auto add_transfers = [&](bool (*is_streamed)(const Column&), auto transfer) {
      for (const Column& column : cutter_.columns()) {
        if (!is_streamed(column)) continue;
        lane.add(
            [=, slice = slice_of(column), host = column.entry->leaf->address() + column.bytes(first),
             bytes = column.bytes(count)](Channel& channel) { transfer(channel.queue(queue), slice, host, bytes); });
      }
    };
    add_transfers(is_streamed_in, [](backends::Queue& on, Slice slice, std::byte* host, size_t bytes) {
      on.upload(slice, host, bytes);
    });
    cutter_.add_steps(count, slice_of, lanes, progress, queue);
    add_transfers(is_streamed_out, [](backends::Queue& on, Slice slice, std::byte* host, size_t bytes) {
      on.download(host, slice, bytes);
    });
  }

  GraphState& state_;
  Schedule& schedule_;
  Cutter cutter_;
  int64_t chunk_;
};

}  // namespace

std::unique_ptr<Chunks> cut_into_batches(GraphState& state, Schedule& schedule) {
  const std::string& name = state.definition.name;
  if (const auto broken = schedule.has_java || state.settings->batch_bytes == 0
                              ? std::nullopt
                              : broken_batch_condition(state, schedule)) {
    if (!state.settings->recovers)
      throw api_error("TornadoBailoutRuntimeException", "graph {} cannot run in batches: {}", name, *broken);
    state.runtime.print_once(fmt::format("warning: graph {} runs whole, not in batches: {}\n", name, *broken));
    return nullptr;
  }
  Cutter cutter(state, schedule);
  if (cutter.survey() && std::ranges::all_of(cutter.columns(), &Column::is_cut)) {
    const auto elements = static_cast<int64_t>(state.batch_bytes / cutter.columns()[0].bytes(1));
    if (elements >= cutter.length()) return nullptr;
    if (const int64_t chunk = std::max<int64_t>(elements, 1); cutter.prepare(chunk))
      return std::make_unique<Batches>(state, std::move(cutter), chunk);
  }
  if (state.settings->explanation != Explanation::None) {
    state.runtime.print_once(
        fmt::format("graph {} runs whole: its tasks use an index for more than the element there\n", name));
  }
  return nullptr;
}

bool batches_pay(GraphState& state, Schedule& schedule) {
  Cutter cutter(state, schedule);
  const auto is_fresh = [](const Column& column) {
    return column.is_cut && (column.entry->usage.is_reloaded || !column.is_needed);
  };
  return cutter.survey() && std::ranges::all_of(cutter.columns(), is_fresh);
}

std::unique_ptr<Chunks> cut_to_overlap(GraphState& state, Schedule& schedule) {
  const auto is_large_input = [](const Entry* entry) {
    return entry->usage.is_reloaded && entry->leaf->length() >= 2 * kLeastOverlappedElements;
  };
  // An array is locked from its second execution.
  if (!state.has_run || std::ranges::none_of(state.data.entries(), is_large_input)) return nullptr;
  Cutter cutter(state, schedule);
  if (!cutter.survey() || std::ranges::none_of(cutter.columns(), is_streamed_in)) return nullptr;
  if (!std::ranges::all_of(cutter.columns(), [&](const Column& column) { return can_stream(column, cutter.device()); }))
    return nullptr;
  const int64_t chunk =
      std::max(kLeastOverlappedElements, (cutter.length() / kMostOverlappedChunks / kChunkGrain + 1) * kChunkGrain);
  return cutter.prepare(chunk) ? std::make_unique<Overlapped>(state, schedule, std::move(cutter), chunk) : nullptr;
}

}  // namespace landspout::taskgraph
