#include "vm/taskgraph/settings.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <charconv>
#include <sstream>

#include "vm/taskgraph/errors.h"

namespace landspout::taskgraph {
namespace {

using Setter = void (*)(Settings&, std::string_view key, std::string_view value);

template <bool Settings::* kFlag>
void set_flag(Settings& settings, std::string_view key, std::string_view value) {
  settings.*kFlag = parse_flag(value, key);
}

template <bool ir::Options::* kFlag>
void set_option(Settings& settings, std::string_view key, std::string_view value) {
  settings.options.*kFlag = parse_flag(value, key);
}

template <std::string Settings::* kPath>
void set_path(Settings& settings, std::string_view /*key*/, std::string_view value) {
  settings.*kPath = expand_home(value);
}

void set_explanation(Settings& settings, std::string_view key, std::string_view value) {
  const std::optional<system::Switch> level = system::parse_switch(value, "full");
  if (!level) throw api_error("TornadoRuntimeException", "{} must be true, false or full, not \"{}\"", key, value);
  settings.explanation = level == system::Switch::More ? Explanation::Full
                         : level == system::Switch::On ? Explanation::Verdicts
                                                       : Explanation::None;
}

void set_disabled_passes(Settings& settings, std::string_view /*key*/, std::string_view value) {
  std::istringstream names{std::string(value)};
  for (std::string name; std::getline(names, name, ',');) settings.options.disabled.push_back(normalized(name));
}

constexpr std::pair<std::string_view, Setter> kProperties[] = {
    {"tornado.fastMath", set_option<&ir::Options::fast_math>},
    {"tornado.unchecked", set_option<&ir::Options::unchecked>},
    {"tornado.disabledPasses", set_disabled_passes},
    {"tornado.recover.bailout", set_flag<&Settings::recovers>},
    {"tornado.checkRaces", set_flag<&Settings::checks_races>},
    {"tornado.concurrent.devices", set_flag<&Settings::runs_devices_at_once>},
    {"tornado.explain", set_explanation},
    {"tornado.debug", set_flag<&Settings::debugs>},
    {"tornado.threadInfo", set_flag<&Settings::prints_threads>},
    {"tornado.printKernel", set_flag<&Settings::prints_kernels>},
    {"tornado.print.bytecodes", set_flag<&Settings::prints_bytecodes>},
    {"tornado.profiler", set_flag<&Settings::profiles>},
    {"tornado.log.profiler", set_flag<&Settings::keeps_profile>},
    {"tornado.print.kernel.dir", set_path<&Settings::kernel_file>},
    {"tornado.dump.bytecodes.dir", set_path<&Settings::bytecode_folder>},
    {"tornado.profiler.dump.dir", set_path<&Settings::profile_file>},
    {"tornado.dumpTasks", set_path<&Settings::task_folder>},
};

}  // namespace

Settings Settings::from(const Properties& properties) {
  Settings settings;
  for (const auto& [key, setter] : kProperties) {
    if (const auto value = properties(key)) setter(settings, key, *value);
  }
  return settings;
}

std::vector<std::string_view> Settings::keys() {
  std::vector<std::string_view> all;
  for (const auto& [key, setter] : kProperties) all.push_back(key);
  return all;
}

void Settings::set(std::string_view key, std::string_view value) {
  if (key == "batch") batch_bytes = parse_size(value, 1000, "A batch size");
  if (key == "memoryLimit") {
    memory_limit = value == "none" ? std::nullopt : std::optional(parse_size(value, 1000, "A memory limit"));
  }
  if (key == "policy") policy = value == "PERFORMANCE" ? Policy::Warm : Policy::Cold;
  for (const auto& [name, setter] : kProperties) {
    if (name == key) setter(*this, key, value);
  }
}

Grid grid_from(const Properties& properties, const std::string& task) {
  const auto read = [&](const std::string& key, std::array<int64_t, 3>& sizes) {
    const std::optional<std::string> value = properties(key);
    if (!value) return 0;
    sizes = {1, 1, 1};
    std::istringstream list(*value);
    int count = 0;
    for (std::string item; std::getline(list, item, ','); ++count) {
      const std::optional<int> size = parse_int(item);
      if (!size || count == 3)
        throw api_error("TornadoRuntimeException", "{} must be one to three numbers, not \"{}\"", key, *value);
      sizes[count] = *size;
    }
    return count;
  };
  Grid grid;
  grid.dimensions = read(task + ".global.workgroup.size", grid.global);
  if (grid.dimensions > 0) read(task + ".local.workgroup.size", grid.local);
  return grid;
}

bool parse_flag(std::string_view text, std::string_view key) {
  if (const auto flag = system::parse_switch(text)) return flag == system::Switch::On;
  throw api_error("TornadoRuntimeException", "{} must be true or false, not \"{}\"", key, text);
}

std::optional<int> parse_int(std::string_view text) {
  const std::string digits = normalized(text);
  int number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

uint64_t parse_size(std::string_view text, uint64_t kilo, std::string_view what) {
  const std::string size = normalized(text);
  uint64_t bytes = 0;
  const auto [end, error] = std::from_chars(size.data(), size.data() + size.size(), bytes);
  const std::string unit = normalized(end);
  for (const std::string_view known : {"b", "kb", "mb", "gb", "tb"}) {
    if (error == std::errc() && bytes > 0 && unit == known) return bytes;
    if (__builtin_mul_overflow(bytes, kilo, &bytes)) break;
  }
  throw JavaError(
      "java.lang.IllegalArgumentException",
      fmt::format("{} is a positive whole number and a unit, such as 512MB or 2GB, not \"{}\"", what, text));
}

std::string expand_home(std::string_view path) {
  llvm::SmallString<128> expanded;
  llvm::sys::fs::expand_tilde(llvm::StringRef(path), expanded);
  return std::string(expanded);
}

std::optional<std::string> path_property(const Properties& properties, std::string_view key) {
  const std::optional<std::string> path = properties(key);
  return path ? std::optional(expand_home(*path)) : std::nullopt;
}

}  // namespace landspout::taskgraph
