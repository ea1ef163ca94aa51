#include "launcher/installation.h"

#include <fmt/core.h>

#include <charconv>

#include "launcher/text.h"
#include "launcher/user_error.h"

namespace landspout::launcher {
namespace {

namespace fs = std::filesystem;

// 0 if `jdk` is no JDK.
int feature_version(const fs::path& jdk) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  const std::string release = read_file(jdk / "release").value_or("");
  const size_t start = release.find(kKey);
  int version = 0;
  if (start != std::string::npos) {
    std::from_chars(release.data() + start + kKey.size(), release.data() + release.size(), version);
  }
  return version;
}

std::vector<fs::path> jdk_candidates() {
  std::vector<fs::path> candidates{environment("JAVA_HOME"), home() / "lib/runtime"};
  std::error_code absent;
  for (const fs::path folder : split(environment("PATH"), ":")) {
    candidates.push_back(fs::canonical(folder / "java", absent).parent_path().parent_path());
  }
  candidates.emplace_back(LANDSPOUT_BUILD_JDK);
  for (const auto& entry : fs::directory_iterator("/usr/lib/jvm", absent)) candidates.push_back(entry.path());
  return candidates;
}

}  // namespace

fs::path home() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path modules_folder(const fs::path& root) { return root / "share/java/tornado"; }

Jdk find_jdk(bool may_be_newer) {
  for (const fs::path& jdk : jdk_candidates()) {
    const int version = jdk.empty() ? 0 : feature_version(jdk);
    if (version == kJdkVersion || (version > kJdkVersion && may_be_newer)) return {jdk, version};
  }
  throw UserError(fmt::format("no JDK {} found: install one and set JAVA_HOME to it", kJdkVersion));
}

}  // namespace landspout::launcher
