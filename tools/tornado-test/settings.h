// The command line of `tornado-test`.
#pragma once

#include <chrono>
#include <string>

#include "launcher/run_options.h"

namespace landspout::tools {

struct Limits {
  std::chrono::seconds time_per_test{600};
  bool watch_memory = false;
};

struct Settings {
  launcher::RunOptions run;
  launcher::Words targets;   ///< Classes, Class#method and jars. Empty: the installed device suite.
  launcher::Words only;      ///< Prefixes of the class names to keep.
  launcher::Words excluded;  ///< Parts of the class names to drop.
  std::string xml_file;
  Limits limits;
  bool verbose = false;
  bool live = false;
  bool plain_junit = false;
  bool help = false;
  bool version = false;
};

/// Throws launcher::UsageError.
Settings parse_settings(const launcher::Words& words);

std::string usage();

}  // namespace landspout::tools
