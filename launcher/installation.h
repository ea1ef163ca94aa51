// Where Landspout's own files and the JDK are.
#pragma once

#include <filesystem>

namespace landspout::launcher {

/// The build tree or installation that holds the running program.
std::filesystem::path home();

/// The folder of the API jar and the other modules.
std::filesystem::path modules_folder(const std::filesystem::path& root);

/// Our VM implements the native side of exactly this class library.
constexpr int kJdkVersion = 25;

struct Jdk {
  std::filesystem::path home;
  int version;
};

/// The first JDK of that version, or if `may_be_newer` a later one: $JAVA_HOME, one bundled in lib/runtime, those on
/// $PATH, the one that built us, those in /usr/lib/jvm. Throws UserError if there is none.
Jdk find_jdk(bool may_be_newer);

}  // namespace landspout::launcher
