// Where Landspout's own files and the JDK are.
#pragma once

#include <filesystem>

#include "launcher/run_options.h"

namespace landspout::launcher {

/// The build tree or installation that holds the running program.
std::filesystem::path home();

/// The folder of the API jar and the other modules.
std::filesystem::path modules_folder(const std::filesystem::path& root);

/// The first JDK that `host` can use: $JAVA_HOME, one bundled in lib/runtime, those on $PATH, the one that built us,
/// those in /usr/lib/jvm. Throws UserError if there is none.
std::filesystem::path find_jdk(Host host);

}  // namespace landspout::launcher
