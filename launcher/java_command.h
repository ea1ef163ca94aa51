// Turns options and a program into the `java` command that runs it with the engine.
#pragma once

#include <filesystem>
#include <string>

#include "launcher/run_options.h"

namespace landspout::launcher {

struct Program {
  enum class Kind { kClass, kJar, kModule, kSource };

  Kind kind = Kind::kClass;
  std::string name;
  Words arguments;
  Words libraries;  ///< Jars of our own that follow the user's class path.
};

/// The options with which any `java` command finds the installation at `root`: the content of the argument file.
Words standard_java_flags(const std::filesystem::path& root);

/// `java` and the options that the user chose, for a program that is not known yet.
Words java_command(const RunOptions& options);

/// Throws UserError if the program is missing or damaged.
void require_program(const RunOptions& options, const Program& program);

/// The whole command. Throws as require_program() does.
Words java_command(const RunOptions& options, const Program& program);

}  // namespace landspout::launcher
