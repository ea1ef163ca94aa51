// Runs the tests of one class. When a test takes the JVM down, it fails and a new JVM runs the rest.
#pragma once

#include <functional>

#include "tools/tornado-test/results.h"
#include "tools/tornado-test/settings.h"

namespace landspout::tools {

/// `runner` is the command that starts Runner.java. `on_result` sees each test as it ends.
ClassResult run_class(const launcher::Words& runner, const Target& target, const Limits& limits,
                      const std::function<void(const TestResult&)>& on_result);

}  // namespace landspout::tools
