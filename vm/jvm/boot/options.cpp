#include "vm/jvm/boot/options.h"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <optional>

#include "system/machine.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

constexpr size_t kInitialHeapBytes = size_t{32} << 20;
constexpr size_t kSmallestHeapBytes = size_t{8} << 20;
constexpr std::string_view kJdkVersion = "25";

using Table = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// The JDK reads these options from properties. One whose name ends in a dot may be repeated, and is numbered.
constexpr Table kPropertyOptions{
    {"--module-path=", "jdk.module.path"},
    {"--upgrade-module-path=", "jdk.module.upgrade.path"},
    {"--limit-modules=", "jdk.module.limitmods"},
    {"--add-modules=", "jdk.module.addmods."},
    {"--add-reads=", "jdk.module.addreads."},
    {"--add-exports=", "jdk.module.addexports."},
    {"--add-opens=", "jdk.module.addopens."},
    {"--patch-module=", "jdk.module.patch."},
    {"--enable-native-access=", "jdk.module.enable.native.access."},
    {"--illegal-native-access=", "jdk.module.illegal.native.access"},
    {"--sun-misc-unsafe-memory-access=", "sun.misc.unsafe.memory.access"},
};

constexpr Table kUnsupportedOptions{
    {"-javaagent:", "Java agents"},
    {"-agentlib:", "native agents and debuggers"},
    {"-agentpath:", "native agents and debuggers"},
    {"-Xrunjdwp", "native agents and debuggers"},
    {"-Xbootclasspath", "-Xbootclasspath"},
    {"--patch-module=java.", "patching the JDK's modules"},
    {"-XX:StartFlightRecording", "Flight Recorder"},
    {"-Dcom.sun.management.jmxremote", "remote JMX"},
};

/// These tune or observe HotSpot, and change no program's meaning.
constexpr std::array kIgnoredPrefixes{"-XX:",
                                      "-Xshare",
                                      "-Xlog",
                                      "-Xmn",
                                      "-Xrs",
                                      "-Xcheck",
                                      "-Xverify",
                                      "-Xnoclassgc",
                                      "-verbose",
                                      "--finalization=",
                                      "--illegal-access="};

Options options;

size_t parse_size(std::string_view text, std::string_view option) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string_view suffix(end, text.end());
  const size_t unit = suffix.size() == 1 ? std::string_view("kKmMgGtT").find(suffix) : std::string_view::npos;
  const int shift = suffix.empty() ? 0 : 10 * static_cast<int>(unit / 2 + 1);
  if (error != std::errc() || (!suffix.empty() && unit == std::string_view::npos) || number > SIZE_MAX >> shift >> 2) {
    throw OptionError("Invalid size in " + std::string(option));
  }
  return number << shift;
}

class Option {
 public:
  explicit Option(std::string_view text) : text_(text) {}

  /// Returns false if the option is unknown.
  bool apply() {
    for (const auto& [prefix, feature] : kUnsupportedOptions) {
      if (has(prefix)) exit_unsupported(feature);
    }
    return apply_property() || apply_size() || apply_assertions() || apply_flag() ||
           std::any_of(kIgnoredPrefixes.begin(), kIgnoredPrefixes.end(),
                       [&](const char* prefix) { return has(prefix); });
  }

 private:
  /// On a match, `value_` is the rest of the option.
  bool has(std::string_view prefix) {
    if (text_.starts_with(prefix)) value_ = text_.substr(prefix.size());
    return text_.starts_with(prefix);
  }

  bool apply_property() {
    if (has("-D")) {
      const size_t equals = std::min(value_.find('='), value_.size());
      options.properties[std::string(value_.substr(0, equals))] = value_.substr(std::min(equals + 1, value_.size()));
      return true;
    }
    for (const auto& [prefix, property] : kPropertyOptions) {
      if (!has(prefix)) continue;
      std::string name(property);
      int count = 0;
      while (name.ends_with('.') && options.properties.contains(name + std::to_string(count))) ++count;
      options.properties[name.ends_with('.') ? name + std::to_string(count) : name] = value_;
      return true;
    }
    return false;
  }

  bool apply_size() {
    const auto size = [&] { return parse_size(value_, text_); };
    if (has("-Xmx") || has("-XX:MaxHeapSize=")) {
      options.heap.max_bytes = std::max(size(), kSmallestHeapBytes);
    } else if (has("-XX:MaxRAMPercentage=")) {
      options.heap.max_bytes = system::memory_limit() / 100 * parse_size(value_.substr(0, value_.find('.')), text_);
    } else if (has("-Xms")) {
      options.heap.initial_bytes = size();
    } else if (has("-Xss")) {
      options.stack_bytes = size();
    } else if (has("-XX:MaxDirectMemorySize=")) {
      options.properties["sun.nio.MaxDirectMemorySize"] = std::to_string(size());
    } else if (has("-XX:ActiveProcessorCount=")) {
      system::set_processor_count(value_.starts_with('-') ? 0
                                                          : static_cast<int32_t>(std::min<size_t>(size(), INT32_MAX)));
    } else if (has("-XX:CollectEvery=")) {
      options.heap.stress_period = size();
    } else if (has("-XX:CompileThreshold=")) {
      options.jit.threshold = std::clamp<size_t>(size(), 1, INT32_MAX);
    } else {
      return false;
    }
    return true;
  }

  bool apply_assertions() {
    Assertions& assertions = options.assertions;
    const bool is_enabled = text_.starts_with("-e");
    if (has("-esa") || has("-dsa") || has("-enablesystemassertions") || has("-disablesystemassertions")) {
      assertions.for_system_classes = is_enabled;
      return value_.empty();
    }
    if (!has("-ea") && !has("-da") && !has("-enableassertions") && !has("-disableassertions")) return false;
    if (value_.empty()) {
      assertions.by_default = is_enabled;
    } else if (value_.ends_with("...")) {
      assertions.packages.push_back({std::string(value_.substr(1, value_.size() - 4)), is_enabled});
    } else {
      assertions.classes.push_back({std::string(value_.substr(1)), is_enabled});
    }
    return value_.empty() || value_[0] == ':';
  }

  bool apply_flag() const {
    if (text_ == "--enable-preview") {
      options.enable_preview = true;
    } else if (text_ == "-Xverify:none") {
      options.verify = false;
    } else if (text_ == "-Xint" || text_ == "-Xmixed") {
      options.jit.is_enabled = text_ == "-Xmixed";
    } else if (text_ == "-Xbatch" || text_ == "-Xcomp") {
      options.jit.waits = true;
      if (text_ == "-Xcomp") options.jit.threshold = 1;
    } else if (text_ == "-XX:+QuickOnly") {
      options.jit.optimizes = false;
    } else if (text_ == "-XX:+PrintCompilation") {
      options.jit.prints = true;
    } else {
      return false;
    }
    return true;
  }

  std::string_view text_;
  std::string_view value_;
};

/// The words of JAVA_TOOL_OPTIONS. Quotes of either kind protect spaces.
std::vector<std::string> tool_options() {
  const char* text = std::getenv("JAVA_TOOL_OPTIONS");
  if (!text) return {};
  std::fprintf(stderr, "Picked up JAVA_TOOL_OPTIONS: %s\n", text);
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : std::string_view(text)) {
    if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? 0 : c;
    } else if (!quote && (c == ' ' || c == '\t' || c == '\n' || c == '\r')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

/// The JDK whose `java` has loaded us, or else the one that we were built with.
std::string find_java_home() {
  Dl_info launcher{};
  const void* symbol = dlsym(RTLD_DEFAULT, "JLI_Launch");
  if (!symbol || dladdr(symbol, &launcher) == 0) return LANDSPOUT_JDK;
  return std::filesystem::canonical(launcher.dli_fname).parent_path().parent_path();
}

std::string read_release(const std::string& key) {
  std::ifstream file(options.java_home + "/release");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key + "=\"")) return line.substr(key.size() + 2, line.rfind('"') - key.size() - 2);
  }
  throw OptionError(options.java_home + " is not the home of a JDK");
}

void add_standard_properties() {
  const std::string version = read_release("JAVA_VERSION");
  if (version.substr(0, version.find_first_of(".-+")) != kJdkVersion)
    exit_unsupported("JDK " + version + ", only JDK 25");
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  options.properties.insert({
      {"java.home", options.java_home},
      {"java.class.path", ""},
      {"java.library.path", (library_path ? library_path + std::string(":") : "") +
                                "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib"},
      {"sun.boot.library.path", options.java_home + "/lib"},
      {"java.vm.name", "Landspout 64-Bit VM"},
      {"java.vm.vendor", "Landspout"},
      {"java.vm.version", version},
      {"java.vm.info", options.jit.is_enabled ? "mixed mode" : "interpreted mode"},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::string(kJdkVersion)},
      {"jdk.debug", "release"},
  });
}

std::optional<bool> last_rule_for(const std::vector<AssertionRule>& rules, std::string_view name) {
  std::optional<bool> result;
  for (const AssertionRule& rule : rules) {
    if (rule.name == name) result = rule.is_enabled;
  }
  return result;
}

std::string_view parent_of(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

}  // namespace

bool Assertions::applies_to(const std::string& class_name, bool is_system_class) const {
  if (const std::optional<bool> rule = last_rule_for(classes, class_name)) return *rule;
  std::string_view package = parent_of(class_name);
  do {
    if (const std::optional<bool> rule = last_rule_for(packages, package)) return *rule;
    package = parent_of(package);
  } while (!package.empty());
  return is_system_class ? for_system_classes : by_default;
}

void set_vm_options(const std::vector<std::string>& given, bool ignore_unrecognized) {
  std::vector<std::string> arguments = tool_options();
  arguments.insert(arguments.end(), given.begin(), given.end());
  options.heap = {.initial_bytes = kInitialHeapBytes, .max_bytes = system::memory_limit() / 4};
  for (const std::string& argument : arguments) {
    if (!Option(argument).apply() && !ignore_unrecognized) throw OptionError("Unrecognized option: " + argument);
    const bool is_launchers_own = argument.starts_with("-Dsun.java.") || argument.starts_with("-Djava.class.path=");
    if (!is_launchers_own) options.arguments.push_back(argument);
  }
  const auto home = options.properties.find("java.home");
  options.java_home = home != options.properties.end() ? home->second : find_java_home();
  add_standard_properties();
}

const Options& vm_options() { return options; }

}  // namespace landspout::jvm
