#include "vm/taskgraph/report/reports.h"

#include <fmt/ranges.h>

#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/obstacles.h"
#include "vm/taskgraph/report/explanation.h"
#include "vm/taskgraph/report/output_file.h"
#include "vm/taskgraph/report/wording.h"

namespace landspout::taskgraph {
namespace {

std::string name_of_device(const Device* device) { return device != nullptr ? describe(*device) : " sequential Java"; }

std::string explain(const GraphState& state, const Step& step) {
  std::string text =
      fmt::format("task {} runs {}\n", name_of(state, step),
                  step.device != nullptr ? "on " + step.device->info().name : "sequentially on the host");
  if (const std::string& reason = state.placements[step.first_task].reason_to_move; !reason.empty())
    text += fmt::format("  because {}\n", reason);
  return step.variant ? text + explain_passes(step.variant->program) : text;
}

void print_kernels(GraphState& state, const Variant& variant) {
  for (const auto& function : variant.program.module.functions) {
    if (!function->is_kernel) continue;
    const std::string text = variant.kernels.at(function.get())->listing + "\n";
    if (state.settings->kernel_file.empty()) {
      state.runtime.heap.print(Stream::Out, text);
    } else {
      append_to_file(state.settings->kernel_file, text);
    }
  }
}

std::string describe_data(const Instruction& instruction) {
  const Copy* copy = instruction.copy ? instruction.copy.get() : instruction.entry->buffer->valid_copy();
  const Leaf& leaf = *instruction.entry->leaf;
  return fmt::format("[0x{:x}] {} on {}, size={}", static_cast<uint32_t>(leaf.hash()), leaf.describe(),
                     copy != nullptr ? describe(copy->device()) : "no device", leaf.bytes_with_header());
}

}  // namespace

bool needs_single_tasks(const Settings& settings) {
  return settings.profiles || settings.prints_threads || settings.prints_bytecodes;
}

std::string method_of(const GraphState& state, size_t task) {
  if (const auto& external = state.definition.tasks[task].external) return external->entry;
  const std::shared_ptr<Code>& code = state.tasks[task].code ? state.tasks[task].code : state.tasks[task].outline;
  if (!code || !code->sketch().method) return "unknown";
  const ir::Position& method = *code->sketch().method;
  return method.class_name.substr(method.class_name.rfind('.') + 1) + "." + method.method;
}

std::string name_of(const GraphState& state, const Step& step) {
  const std::string& first = state.definition.tasks[step.first_task].name;
  if (step.task_count == 1) return first;
  return fmt::format("{} to {} ({} together)", first,
                     state.definition.tasks[step.first_task + step.task_count - 1].name, step.task_count);
}

void report_compiled(GraphState& state, const Step& step) {
  for (Placement& placement : std::span(state.placements).subspan(step.first_task, step.task_count)) {
    placement.is_compiled = true;
    placement.variant = step.variant;
  }
  if (state.settings->explanation == Explanation::Full || state.settings->debugs)
    state.runtime.print_once(explain(state, step));
  if (!step.variant) return;
  for (const ir::Obstacle& departure : step.code->sketch().departures) {
    state.runtime.print_once(
        fmt::format("warning: {}\n{}    fix: {}\n", departure.message, call_chain(departure.position), departure.fix));
  }
  for (const ir::Remark& remark : step.variant->program.remarks) {
    if (remark.kind != ir::Remark::Kind::Warning || state.settings->is_unasked) continue;
    const ir::Position* line = users_line(remark.position);
    state.runtime.print_once(fmt::format("warning: {}\n{}", remark.message, call_chain(remark.position)),
                             line != nullptr && line->line > 0 ? remark.pass + ir::to_string(*line) : "");
  }
  if (state.settings->profiles) {
    state.profile.tasks_compiling[step.first_task] = {
        {"TASK_COMPILE_GRAAL_TIME", step.variant->specialize_time.count()},
        {"TASK_CODE_GENERATION_TIME", step.variant->compile_time.count()},
        {"TASK_COMPILE_DRIVER_TIME", step.variant->load_time.count()}};
  }
  if (state.settings->prints_kernels && !step.variant->is_printed.test_and_set()) print_kernels(state, *step.variant);
}

void report_launch(GraphState& state, const Step& step, std::array<int32_t, 3> group_counts,
                   std::array<int, 3> group_size) {
  if (step.code && step.code->sketch().uses_grid) {
    // The program chose these groups, however the device runs them.
    const Shape shape = shape_of(state, step.first_task, step.device->traits(), step.code->sketch().uses_groups);
    group_counts = shape.group_counts();
    group_size = shape.local;
  }
  std::vector<int64_t> global;
  for (int d = 0; d < 3; ++d) global.push_back(int64_t{group_counts[d]} * group_size[d]);
  while (global.size() > 1 && global.back() == 1) global.pop_back();
  const auto dimensions = std::ssize(global);
  const auto& offset = state.grids[step.first_task].offset;
  state.runtime.heap.print(
      Stream::Out,
      fmt::format("Task info: {}\n"
                  "\tBackend           : {}\n"
                  "\tDevice            : {}\n"
                  "\tDims              : {}\n"
                  "\tGlobal work offset: {}\n"
                  "\tGlobal work size  : {}\n"
                  "\tLocal  work size  : {}\n"
                  "\tNumber of workgroups  : {}\n\n",
                  name_of(state, step), type_name_of(step.device->info().backend), step.device->info().name, dimensions,
                  std::span(offset).first(dimensions), global, group_size, std::span(group_counts).first(dimensions)));
}

std::string describe(const GraphState& state, const Instruction& instruction, bool has_moved) {
  const auto transfer = [&](std::string_view name) {
    return fmt::format("bc:  {}  {}, [Status: {} ]\n", name, describe_data(instruction),
                       has_moved ? "Transferred" : "Present");
  };
  switch (instruction.opcode) {
    case Opcode::Alloc: return fmt::format("bc:  ALLOC {}\n", describe_data(instruction));
    case Opcode::UploadOnce: return transfer("TRANSFER_HOST_TO_DEVICE_ONCE");
    case Opcode::UploadAlways: return transfer("TRANSFER_HOST_TO_DEVICE_ALWAYS");
    case Opcode::RestartReduction: return fmt::format("bc:  RESTART_REDUCTION {}\n", describe_data(instruction));
    case Opcode::Launch:
      return fmt::format("bc:  LAUNCH  task {} - {} on {}\n", name_of(state, *instruction.step),
                         method_of(state, instruction.step->first_task), name_of_device(instruction.step->device));
    case Opcode::Download: return transfer("TRANSFER_DEVICE_TO_HOST_ALWAYS_BLOCKING");
    case Opcode::Persist: return fmt::format("bc:  PERSIST {}\n", describe_data(instruction));
    case Opcode::End: break;
  }
  return "bc:  END\n";
}

void report_bytecodes(GraphState& state, const std::string& lines) {
  const Device* device = state.placements.empty() ? state.definition.default_device : state.placements[0].device;
  const std::string text =
      fmt::format("Interpreter instance running bytecodes for: {}\n{}\n", name_of_device(device), lines);
  state.runtime.heap.print(Stream::Out, text);
  if (const std::filesystem::path folder = state.settings->bytecode_folder; !folder.empty()) {
    std::error_code reported_by_append;
    std::filesystem::create_directories(folder, reported_by_append);
    append_to_file(folder / "tornadovm_bytecodes.log", text);
  }
}

}  // namespace landspout::taskgraph
