#include "vm/taskgraph/report/task_dump.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/text.h"
#include "vm/taskgraph/report/output_file.h"
#include "vm/taskgraph/report/reports.h"

namespace landspout::taskgraph {
namespace {

std::string scalar_text(ir::Type type, ir::Bits bits) {
  if (!ir::is_float(type)) return std::to_string(bits);
  return fmt::format("{}", type == ir::Type::F32 ? double{ir::as_f32(bits)} : ir::as_f64(bits));
}

std::string buffer_text(const Operand& operand, ir::Element element) {
  if (operand.kind == Operand::Kind::Table) return fmt::format("[{}]", fmt::join(operand.table, ", "));
  std::vector<int64_t> starts;
  int64_t length = 0;
  for (const LeafRef& leaf : operand.leaves) {
    starts.push_back(length);
    length += leaf ? leaf->length() : 0;
  }
  if (operand.kind == Operand::Kind::Starts) return fmt::format("[{}]", fmt::join(starts, ", "));
  // Integers are often indices, and zero is a valid one.
  return fmt::format("{}({})", ir::is_float(ir::type_of(element)) ? "random" : "zeros", length);
}

}  // namespace

void dump_task(const GraphState& state, const Step& step) {
  const std::filesystem::path folder = state.settings->task_folder;
  if (folder.empty() || !step.code) return;
  const ir::Module& sketch = step.code->sketch().module;
  std::vector<std::string> arguments;
  for (size_t i = 0; const ir::Value* parameter : sketch.entry().parameters()) {
    const int same_as = step.arguments.buffers[i].same_as;
    arguments.push_back(parameter->type != ir::Type::Buffer ? scalar_text(parameter->type, step.arguments.scalars[i])
                        : same_as >= 0 ? fmt::format("same {}", same_as)
                                       : (step.arguments.buffers[i].is_deferrable ? "deferrable " : "") +
                                             buffer_text(*step.operands[i], parameter->buffer.element));
    ++i;
  }
  std::string name = state.definition.tasks[step.first_task].name;
  if (step.task_count > 1) name += fmt::format("+{}", step.task_count - 1);
  std::ranges::replace_if(name, [](unsigned char letter) { return letter == '/' || letter < ' '; }, '_');
  const std::filesystem::path file = folder / (name + ".ir");
  std::error_code reported_by_append;
  std::filesystem::create_directories(folder, reported_by_append);
  std::filesystem::remove(file, reported_by_append);
  append_to_file(file,
                 fmt::format("; The task {}.\n; run: {}\n{}", name, fmt::join(arguments, ", "), ir::print(sketch)));
}

}  // namespace landspout::taskgraph
