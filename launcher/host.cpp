#include "launcher/host.h"

#include <fmt/core.h>

#include <charconv>

#include "launcher/installation.h"
#include "launcher/user_error.h"

namespace landspout::launcher {
namespace {

constexpr Host kDefaultHost = Host::kAuto;

std::optional<std::string> need_for_hotspot(const RunOptions& options, const Jdk& jdk, bool uses_vector_api) {
  if (jdk.version != kJdkVersion) return fmt::format("JDK {}", jdk.version);
  if (uses_vector_api) return "the Vector API";
  return find_option(options, {"-javaagent:", "-agentlib:", "-agentpath:", "-Xrunjdwp", "-Xbootclasspath",
                               "-Dcom.sun.management.jmxremote", "-XX:StartFlightRecording",
                               "-XX:+EnableDynamicAgentLoading", "-Djdk.attach.allowAttachSelf"});
}

Host requested_host(const RunOptions& options) {
  if (!find_option(options, {"-Dtornado.offloadCalls=true", "-Dtornado.offloadCalls=always"}))
    return options.host.value_or(kDefaultHost);
  if (options.host == Host::kHotSpot) throw UsageError("--offload-calls needs Landspout's VM, not HotSpot");
  return Host::kLandspout;
}

// Our frames are about twice as large as HotSpot's, and `java` sizes the main thread before a VM can say so.
std::string with_doubled_stack(const std::string& option) {
  constexpr std::string_view kStackSize = "-Xss";
  if (!option.starts_with(kStackSize)) return option;
  uint32_t size = 0;
  const auto [unit, error] = std::from_chars(option.data() + kStackSize.size(), option.data() + option.size(), size);
  return error == std::errc() ? fmt::format("{}{}{}", kStackSize, uint64_t{2} * size, unit) : option;
}

}  // namespace

Words vm_command(const RunOptions& options, bool uses_vector_api, bool is_source) {
  Host host = requested_host(options);
  const Jdk jdk = find_jdk(host == Host::kLandspout);
  if (host == Host::kAuto) {
    const auto need = need_for_hotspot(options, jdk, uses_vector_api);
    if (need) fmt::print(stderr, "note: running on HotSpot because of {}; --hotspot hides this note\n", *need);
    host = need ? Host::kHotSpot : Host::kLandspout;
  }
  Words command{jdk.home / "bin/java"};
  if (host == Host::kLandspout) command.push_back("-XXaltjvm=" + (home() / "lib/jvm").string());
  for (const std::string& option : options.jvm_options) {
    command.push_back(host == Host::kLandspout ? with_doubled_stack(option) : option);
  }
  // Only on this JDK does --enable-preview need it for a source file.
  if (jdk.version == kOldestJdkVersion && is_source && !find_option(options, {"--source"})) {
    command.push_back(fmt::format("--source={}", jdk.version));
  }
  return command;
}

}  // namespace landspout::launcher
