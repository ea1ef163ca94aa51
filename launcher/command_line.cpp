#include "launcher/command_line.h"

#include <fmt/core.h>

#include "launcher/user_error.h"

namespace landspout::launcher {
namespace {

using Kind = Program::Kind;

constexpr std::string_view kUsage = R"(Runs a Java program, with its @Parallel methods on a GPU or on all CPU cores.

Usage: tornado [options] [-cp PATH] Main [arguments]
       tornado [options] -jar app.jar [arguments]
       tornado [options] -m module/Main [arguments]
       tornado [options] Source.java [arguments]

{}  --params="A B"              the program's arguments

Instead of running a program:
  --devices [--json]          list the devices
  --printJavaFlags            print the java command that uses Landspout without this launcher
  --generate-argfile          write those options to $TORNADOVM_HOME/tornado-argfile
  --version, -version         the version of Landspout, of the JVM
  --help, -h                  this text
)";

constexpr std::pair<std::string_view, Action> kActions[] = {
    {"--help", Action::kHelp},
    {"-help", Action::kHelp},
    {"-h", Action::kHelp},
    {"--version", Action::kVersion},
    {"-version", Action::kJavaVersion},
    {"--devices", Action::kListDevices},
    {"--printJavaFlags", Action::kPrintJavaFlags},
    {"--generate-argfile", Action::kGenerateArgfile},
};

bool take_action(Arguments& arguments, CommandLine& line) {
  for (const auto& [name, action] : kActions) {
    if (!arguments.take_flag({name})) continue;
    line.action = action;
    if (action == Action::kListDevices) line.program.arguments = arguments.take_rest();
    return true;
  }
  return false;
}

bool take_params(Arguments& arguments, Program& program) {
  const auto params = arguments.take_value({"--params"});
  if (params) append(program.arguments, split_words(*params));
  return params.has_value();
}

void take_program(Arguments& arguments, Program& program) {
  if (const auto jar = arguments.take_value({"-jar", "--jar"})) {
    program.kind = Kind::kJar;
    program.name = *jar;
  } else if (const auto module = arguments.take_value({"-m", "--module"})) {
    program.kind = Kind::kModule;
    program.name = *module;
  } else if (arguments.peek().starts_with('-')) {
    throw UsageError(fmt::format("unknown option {}", arguments.peek()));
  } else {
    program.name = arguments.take();
    if (program.name.ends_with(".java")) program.kind = Kind::kSource;
    if (program.name.ends_with(".jar")) program.kind = Kind::kJar;
  }
  // TornadoVM's scripts write --params after the program as often as before it.
  while (!arguments.empty()) {
    if (!take_params(arguments, program)) program.arguments.push_back(arguments.take());
  }
}

}  // namespace

CommandLine parse_command_line(const Words& words) {
  CommandLine line{.action = words.empty() ? Action::kHelp : Action::kRun};
  for (Arguments arguments(words); !arguments.empty();) {
    if (take_action(arguments, line) || take_params(arguments, line.program)) continue;
    if (!take_run_option(arguments, line.options)) take_program(arguments, line.program);
  }
  if (line.program.name.ends_with("uk.ac.manchester.tornado.drivers.TornadoDeviceQuery")) {
    return {.action = Action::kListDevices, .options = line.options};
  }
  if (line.action == Action::kRun && line.program.name.empty()) throw UsageError("no class, jar or source file to run");
  return line;
}

std::string usage() { return fmt::format(kUsage, run_options_help()); }

}  // namespace landspout::launcher
