// `landspout-opt`: runs chosen passes on an IR file or on the tasks of a Java program, and prints the result.
#include <fmt/core.h>

#include "backends/large_stack.h"
#include "ir/passes/pipeline.h"
#include "launcher/arguments.h"
#include "launcher/user_error.h"
#include "tools/opt/experiment.h"
#include "tools/opt/java_tasks.h"

namespace landspout::tools {
namespace {

using namespace launcher;

constexpr std::string_view kUsage = R"(Runs passes of the compiler, and prints the IR that they leave.

Usage: landspout-opt [options] FILE.ir
       landspout-opt [options] Program.java [arguments]
       landspout-opt [options] -- [what `tornado` takes]

  --task=GRAPH.TASK       one task of the program (default: all)
  --device=NAME           gpu, basic, tensor, panel, h100 or cpu (default: the file's first, or gpu)
  --passes=A,B            run just these (default: the file's, or all)
  --through=PASS          stop after this one
  --without=A,B           skip these optional ones
  --run=ARGUMENTS         in place of the file's first `run:` line

  --sketch                print the input, which for a Java task is the start of a file test
  --emit=LANGUAGE         print the kernels' code: ptx, opencl (for NVIDIA), opencl-intel or spirv
  --bisect                name the first pass that changes the evaluator's result, and exit with status 1
  --list                  print the passes in order
)";

struct Request {
  Choices choices;
  std::optional<std::string> task;
  std::optional<std::string> language;
  bool prints_sketch = false;
  bool bisects = false;
};

bool take_option(Arguments& arguments, Request& request) {
  const auto take_into = [&](std::string_view name, std::optional<std::string>& into) {
    const auto value = arguments.take_value({name});
    if (value) into = value;
    return value.has_value();
  };
  const auto take_list = [&](std::string_view name, Words& into) {
    const auto value = arguments.take_value({name});
    if (value) append(into, split(*value, ", "));
    return value.has_value();
  };
  const auto take_switch = [&](std::string_view name, bool& into) {
    const bool is_given = arguments.take_flag({name});
    into |= is_given;
    return is_given;
  };
  Choices& choices = request.choices;
  return take_into("--task", request.task) || take_into("--emit", request.language) ||
         take_into("--device", choices.device) || take_into("--run", choices.arguments) ||
         take_into("--through", choices.last_pass) || take_list("--passes", choices.passes) ||
         take_list("--without", choices.skipped_passes) || take_switch("--sketch", request.prints_sketch) ||
         take_switch("--bisect", request.bisects);
}

Words read_inputs(Arguments& arguments, const std::optional<std::string>& task) {
  if (!arguments.take_flag({"--"}) && !arguments.peek().ends_with(".java")) {
    const std::string path = arguments.take();
    if (path.starts_with('-')) throw UsageError(fmt::format("unknown option {}", path));
    if (!arguments.empty()) throw UsageError("options come before the file, not after it");
    if (const auto text = read_file(path)) return {*text};
    throw UserError(fmt::format("cannot read {}", path));
  }
  Words names;
  Words texts;
  for (const auto& [name, text] : tasks_of(arguments.take_rest())) {
    names.push_back(name);
    if (!task || name == *task) texts.push_back(text);
  }
  if (texts.empty()) throw UserError(fmt::format("the program's tasks are {}", join(names, ", ")));
  return texts;
}

/// Returns whether all is well.
bool show(const std::string& text, const Request& request) {
  const Experiment experiment(text, request.choices);
  if (request.bisects) {
    const std::optional<std::string> fault = experiment.first_fault();
    fmt::print("{}\n", fault.value_or("every pass keeps the result"));
    return !fault;
  }
  fmt::print("{}", request.prints_sketch ? text
                   : request.language    ? experiment.code(*request.language)
                                         : experiment.ir());
  return true;
}

int run(Arguments arguments) {
  Request request;
  while (!arguments.empty() && take_option(arguments, request)) continue;
  if (arguments.empty() || arguments.take_flag({"-h", "--help"})) {
    fmt::print("{}", kUsage);
    return 0;
  }
  if (arguments.take_flag({"--list"})) {
    for (const ir::PassName& pass : ir::pipeline_passes())
      fmt::print("{}{}\n", pass.name, pass.is_optional ? " (optional)" : "");
    return 0;
  }
  bool is_well = true;
  const Words inputs = read_inputs(arguments, request.task);
  for (const std::string& text : inputs) {
    if (inputs.size() > 1 && !request.prints_sketch) fmt::print("{}\n", text.substr(0, text.find('\n')));
    backends::run_on_large_stacks(1, [&](size_t /*job*/) { is_well &= show(text, request); });
  }
  return is_well ? 0 : 1;
}

}  // namespace
}  // namespace landspout::tools

int main(int argc, char** argv) {
  using namespace landspout;
  return launcher::report_errors("landspout-opt", [&] {
    try {
      return tools::run(launcher::Arguments({argv + 1, argv + argc}));
    } catch (const launcher::UserError&) {
      throw;
    } catch (const std::exception& error) {  // Of the parser, the verifier or a pass.
      throw launcher::UserError(error.what());
    }
  });
}
