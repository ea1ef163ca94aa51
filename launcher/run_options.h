// The options that say how Java code is run. `tornado` and `tornado-test` share them.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "launcher/arguments.h"

namespace landspout::launcher {

enum class Host {
  kHotSpot,
  kLandspout,
  kAuto,  ///< Ours, unless the program needs something that only HotSpot has.
};

struct RunOptions {
  std::optional<Host> host;
  std::string device;  ///< Empty: the engine chooses.
  Words class_path;
  Words module_path;
  Words jvm_options;
};

/// Consumes the next argument if it is one of these options, an option of `java` or an argument file.
bool take_run_option(Arguments& arguments, RunOptions& options);

/// The first JVM option that starts with one of `prefixes`.
std::optional<std::string> find_option(const RunOptions& options, std::initializer_list<std::string_view> prefixes);

/// The -D options among them.
Words property_options(const RunOptions& options);

/// The part of --help that describes them.
std::string_view run_options_help();

}  // namespace landspout::launcher
