// What system properties and a plan's `with` calls decide.
#pragma once
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "backends/device.h"
#include "ir/program.h"
#include "system/switches.h"
#include "vm/taskgraph/grid.h"

namespace landspout::taskgraph {

using Properties = std::function<std::optional<std::string>(std::string_view key)>;

/// The name under which `tornado.disabledPasses` turns off compile/serial_tasks.h.
constexpr std::string_view kMoveSerialTasks = "move-serial-tasks";

/// How dynamic reconfiguration picks a device.
enum class Policy : uint8_t { None, Warm, Cold };

/// How much `--explain` prints.
enum class Explanation : uint8_t { None, Verdicts, Full };

/// For one graph of one plan.
struct Settings {
  ir::Options options;
  bool recovers = true;
  bool checks_races = false;
  bool runs_devices_at_once = false;
  uint64_t batch_bytes = 0;
  std::optional<uint64_t> memory_limit;
  Policy policy = Policy::None;

  backends::Device* device = nullptr;  ///< Null leaves each task where its graph put it.
  std::map<std::string, backends::Device*> task_devices;
  bool is_trial = false;    ///< Dynamic reconfiguration is timing a copy of the graph, of which nothing is reported.
  bool is_unasked = false;  ///< The task is a call that the program meant for the host, so it draws no warnings.

  Explanation explanation = Explanation::None;
  bool debugs = false;
  bool prints_threads = false;
  bool prints_kernels = false;
  bool prints_bytecodes = false;
  bool profiles = false;
  bool keeps_profile = false;
  std::string kernel_file;
  std::string bytecode_folder;
  std::string profile_file;
  std::string task_folder;

  bool operator==(const Settings&) const = default;

  static Settings from(const Properties& properties);
  /// Of the properties that from() reads.
  static std::vector<std::string_view> keys();
  /// Takes a property's key, or "batch", "memoryLimit" or "policy". Throws JavaError for a malformed value.
  void set(std::string_view key, std::string_view value);
};

/// The grid that `<task>.global.workgroup.size` and `<task>.local.workgroup.size` give, if any.
Grid grid_from(const Properties& properties, const std::string& task);

/// With a leading `~` replaced by the home folder, which no shell does after `-Dkey=`.
std::string expand_home(std::string_view path);
std::optional<std::string> path_property(const Properties& properties, std::string_view key);

using system::normalized;
/// Empty is false. Throws JavaError, which names `key`.
bool parse_flag(std::string_view text, std::string_view key);
std::optional<int> parse_int(std::string_view text);
/// A whole number and KB, MB, GB or TB, each `kilo` times the last. Throws JavaError, which names `what`.
uint64_t parse_size(std::string_view text, uint64_t kilo, std::string_view what);

}  // namespace landspout::taskgraph
