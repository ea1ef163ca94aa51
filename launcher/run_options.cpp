#include "launcher/run_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "launcher/user_error.h"

namespace landspout::launcher {
namespace {

constexpr std::string_view kHelp = R"(Where code runs:
  --device=NAME               cpu, cuda, opencl, levelzero, or B:D as in --devices (default: the fastest)
  --device=java               run tasks as plain Java, for debuggers, coverage and println
  --vm=hotspot|landspout|auto the virtual machine for host code; auto (default) is Landspout's wherever it can be
  --hotspot                   short for --vm=hotspot
  --enableConcurrentDevices   let tasks on different devices overlap

How kernels are compiled:
  --fast-math                 allow fused multiply-add, reassociation and approximate functions
  --unchecked                 drop the run-time checks that could not be proved or hoisted
  --offload-calls[=always]    offload parallel streams and calls of @Parallel methods (Landspout's VM)
  --check-races               evaluate tasks slowly and report conflicting accesses

What is shown:
  --explain                   at the end, a line for each task: where and how it ran, its time, what to change
  --explain=full              also each optimization made or declined
  --report=FILE.html          a page with the tasks, a timeline, the kernels, and remarks beside the source
  --trace=FILE                write a timeline that Perfetto opens
  --threadInfo                the shape of each launch
  --printKernel, -pk          the generated code
  --printBytecodes, -pbc      transfers and launches of each execution
  --dumpBC DIR                the same, also appended to a file in DIR
  --enableProfiler MODE       console or silent
  --dumpProfiler FILE         append each profile to FILE
  --debug, --fullDebug        the engine's log

Java:
  -cp, --classpath PATH       the class path; $CLASSPATH is appended
  -p, --module-path PATH      the module path
  --jvm="A B", -J"A B"        JVM options; -D, -X, -ea, --add-opens and the like also work directly
  @FILE                       read arguments from FILE
)";

struct Switch {
  std::string_view name;
  std::string_view short_name;
  std::string_view jvm_options;
};

constexpr Switch kSwitches[] = {
    {"--explain", "", "-Dtornado.explain=true"},
    {"--explain=full", "", "-Dtornado.explain=full"},
    {"--fast-math", "", "-Dtornado.fastMath=true"},
    {"--unchecked", "", "-Dtornado.unchecked=true"},
    {"--check-races", "", "-Dtornado.checkRaces=true"},
    {"--offload-calls", "", "-Dtornado.offloadCalls=true"},
    {"--offload-calls=always", "", "-Dtornado.offloadCalls=always"},
    {"--threadInfo", "", "-Dtornado.threadInfo=true"},
    {"--printKernel", "-pk", "-Dtornado.printKernel=true"},
    {"--printBytecodes", "-pbc", "-Dtornado.print.bytecodes=true"},
    {"--debug", "", "-Dtornado.debug=true"},
    {"--fullDebug", "", "-Dtornado.debug=true -Dtornado.fullDebug=true"},
    {"--enableConcurrentDevices", "", "-Dtornado.concurrent.devices=true"},
    {"--enableassertions", "--ea", "-ea"},
};

constexpr std::string_view kSilentProfiler = "-Dtornado.profiler=true -Dtornado.log.profiler=true";

struct PathOption {
  std::string_view name;
  std::string_view property;
  std::string_view implies;
};

constexpr PathOption kPathOptions[] = {
    {"--report", "tornado.report", ""},
    {"--trace", "tornado.trace", ""},
    {"--dumpBC", "tornado.dump.bytecodes.dir", "-Dtornado.print.bytecodes=true"},
    {"--dumpProfiler", "tornado.profiler.dump.dir", kSilentProfiler},
};

constexpr std::string_view kJavaPrefixes[] = {"-D", "-X", "-agentlib:", "-agentpath:", "-javaagent:", "-splash:"};

// Each may be followed by a colon and a detail.
constexpr std::string_view kJavaFlags[] = {
    "-ea",     "-da",      "-esa",         "-dsa",           "-enableassertions", "-disableassertions",
    "-server", "-verbose", "-showversion", "--show-version", "--enable-preview",  "--show-module-resolution"};

constexpr std::string_view kJavaValueOptions[] = {"--add-modules",           "--add-opens",
                                                  "--add-exports",           "--add-reads",
                                                  "--patch-module",          "--limit-modules",
                                                  "--upgrade-module-path",   "--enable-native-access",
                                                  "--illegal-native-access", "--sun-misc-unsafe-memory-access",
                                                  "--finalization",          "--source"};

bool is_device_name(const std::string& name) {
  if (name == "cpu" || name == "cuda" || name == "opencl" || name == "levelzero" || name == "java") return true;
  return name.find_first_not_of("0123456789:") == std::string::npos && std::ranges::count(name, ':') == 1 &&
         split(name, ":").size() == 2;
}

Host parse_host(const std::string& name) {
  if (name == "hotspot") return Host::kHotSpot;
  if (name == "landspout") return Host::kLandspout;
  if (name == "auto") return Host::kAuto;
  throw UsageError(fmt::format("--vm is hotspot, landspout or auto, not '{}'", name));
}

bool take_placement(Arguments& arguments, RunOptions& options) {
  if (const auto device = arguments.take_value({"--device"})) {
    // TornadoVM's test scripts pass a JVM option here: --device -Ds0.t0.device=0:1
    if (device->starts_with("-D")) {
      append(options.jvm_options, split_words(*device));
      return true;
    }
    options.device = to_lower_ascii(*device);
    options.jvm_options.push_back("-Dtornado.default.device=" + options.device);
    if (is_device_name(options.device)) return true;
    throw UsageError(fmt::format("--device is cpu, cuda, opencl, levelzero, java or B:D, not '{}'", *device));
  }
  if (const auto host = arguments.take_value({"--vm"})) {
    options.host = parse_host(to_lower_ascii(*host));
    return true;
  }
  if (!arguments.take_flag({"--hotspot"})) return false;
  options.host = Host::kHotSpot;
  return true;
}

bool take_profiler(Arguments& arguments, Words& jvm_options) {
  const auto given = arguments.take_value({"--enableProfiler"});
  if (!given) return false;
  const std::string mode = to_lower_ascii(*given);
  if (mode != "console" && mode != "silent") {
    throw UsageError(fmt::format("--enableProfiler is console or silent, not '{}'", *given));
  }
  append(jvm_options, split_words(mode == "silent" ? kSilentProfiler : "-Dtornado.profiler=true"));
  return true;
}

bool take_engine_option(Arguments& arguments, Words& jvm_options) {
  for (const Switch& option : kSwitches) {
    if (!arguments.take_flag({option.name, option.short_name.empty() ? option.name : option.short_name})) continue;
    append(jvm_options, split_words(option.jvm_options));
    return true;
  }
  for (const PathOption& option : kPathOptions) {
    const auto path = arguments.take_value({option.name});
    if (!path) continue;
    if (path->empty()) throw UsageError(fmt::format("{} needs a value", option.name));
    append(jvm_options, split_words(option.implies));
    jvm_options.push_back(fmt::format("-D{}={}", option.property, *path));
    return true;
  }
  if (arguments.peek().starts_with("--explain="))
    throw UsageError(fmt::format("it is --explain or --explain=full, not {}", arguments.peek()));
  return take_profiler(arguments, jvm_options);
}

bool take_search_path(Arguments& arguments, RunOptions& options) {
  if (const auto path = arguments.take_value({"-cp", "--cp", "-classpath", "--classpath", "--class-path"})) {
    append(options.class_path, split(*path, ":"));
    return true;
  }
  const auto path = arguments.take_value({"-p", "--module-path"});
  if (!path) return false;
  // Start scripts put further JVM options into this value.
  const size_t more = path->find(" -");
  if (more != std::string::npos) arguments.insert(split_words(path->substr(more)));
  append(options.module_path, split(path->substr(0, more), ":"));
  return true;
}

bool take_java_option(Arguments& arguments, Words& jvm_options) {
  for (const std::string_view name : kJavaValueOptions) {
    if (const auto value = arguments.take_value({name})) {
      jvm_options.push_back(fmt::format("{}={}", name, *value));
      return true;
    }
  }
  const std::string& word = arguments.peek();
  const bool known = std::ranges::count(kJavaFlags, word.substr(0, word.find(':'))) > 0 ||
                     std::ranges::any_of(kJavaPrefixes, [&](auto prefix) { return word.starts_with(prefix); });
  if (known) jvm_options.push_back(arguments.take());
  return known;
}

// The group's words are read like any others, so that a class or module path among them joins ours.
bool take_option_group(Arguments& arguments) {
  auto group = arguments.take_value({"--jvm", "-J"});
  if (!group && arguments.peek().starts_with("-J")) group = arguments.take().substr(2);
  if (!group) return false;
  const Words words = split_words(*group);
  if (!words.empty() && !words.front().starts_with('-') && !words.front().starts_with('@')) {
    throw UsageError(fmt::format("--jvm takes JVM options, not '{}'", *group));
  }
  arguments.insert(words);
  return true;
}

void refuse_graal_option(Arguments& arguments) {
  if (arguments.take_flag({"--igv", "--igvLowTier"})) {
    throw UsageError("--igv dumps Graal's graphs, and Landspout does not use Graal: try --explain or --printKernel");
  }
  if (arguments.take_value({"--truffle"})) {
    throw UsageError("--truffle needs GraalVM's languages: start their launcher with the options of --printJavaFlags");
  }
}

}  // namespace

bool take_run_option(Arguments& arguments, RunOptions& options) {
  refuse_graal_option(arguments);
  return arguments.take_argument_file() || take_option_group(arguments) || take_placement(arguments, options) ||
         take_engine_option(arguments, options.jvm_options) || take_search_path(arguments, options) ||
         take_java_option(arguments, options.jvm_options);
}

std::optional<std::string> find_option(const RunOptions& options, std::initializer_list<std::string_view> prefixes) {
  for (const std::string& option : options.jvm_options) {
    if (std::ranges::any_of(prefixes, [&](auto prefix) { return option.starts_with(prefix); })) return option;
  }
  return std::nullopt;
}

Words property_options(const RunOptions& options) {
  Words properties = options.jvm_options;
  std::erase_if(properties, [](const std::string& option) { return !option.starts_with("-D"); });
  return properties;
}

std::string_view run_options_help() { return kHelp; }

}  // namespace landspout::launcher
