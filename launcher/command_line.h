// The command line of `tornado`.
#pragma once

#include <string>

#include "launcher/java_command.h"

namespace landspout::launcher {

enum class Action { kRun, kHelp, kVersion, kJavaVersion, kListDevices, kPrintJavaFlags, kGenerateArgfile };

struct CommandLine {
  Action action = Action::kRun;
  RunOptions options;
  Program program;  ///< For kListDevices, its arguments are those of `tornado-devices`.
};

/// Throws UsageError.
CommandLine parse_command_line(const Words& words);

std::string usage();

}  // namespace landspout::launcher
