// Finds the test classes behind the targets of the command line.
#pragma once

#include <vector>

#include "tools/tornado-test/results.h"
#include "tools/tornado-test/settings.h"

namespace landspout::tools {

/// Adds the jars among the targets to the class path, or the device suite if there is no target.
void complete_class_path(Settings& settings);

/// The command that starts `main_class` beside the tests and JUnit.
launcher::Words test_jvm_command(const Settings& settings, const std::string& main_class);

/// Throws launcher::UserError for a missing class, a damaged jar, or if nothing is left to run.
std::vector<Target> find_targets(const Settings& settings, const launcher::Words& runner);

}  // namespace landspout::tools
