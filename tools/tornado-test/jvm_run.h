// One run of the Java side of `tornado-test`, watched from outside so that a crash or a hang ends only that run.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tools/tornado-test/settings.h"

namespace landspout::tools {

/// See Events.java for the writer.
struct Event {
  std::string kind;
  std::string name;
  std::string exception;  ///< The simple name of its class.
  std::string message;
  std::string trace;
};

/// Runs `command` and hands over its events as they come. Returns why the JVM did not reach its end, if it did not.
std::optional<std::string> run_jvm(const launcher::Words& command, const Limits& limits,
                                   const std::function<void(const Event&)>& on_event);

}  // namespace landspout::tools
