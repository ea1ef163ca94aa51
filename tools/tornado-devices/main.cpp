// `tornado-devices`: lists the devices, numbered as a program with the same properties will see them.
#include <fmt/core.h>

#include "launcher/installation.h"
#include "launcher/run_options.h"
#include "launcher/user_error.h"
#include "launcher/version.h"
#include "tools/tornado-devices/listing.h"

namespace landspout::tools {
namespace {

using namespace launcher;

constexpr std::string_view kUsage = R"(Lists the devices, and says why a back end has none.

Usage: tornado-devices [options]
  --json            print JSON
  --device=NAME     number the devices as `tornado --device=NAME` does; -D options count too
  --check           print nothing if that device is there, else one line and exit with status 1
  --version, --help
)";

// Reads `key = value` lines. The keys that number devices need none of the format's escapes.
void add_default_properties(bridge::DeviceQuery& query) {
  for (const std::string& line : split(read_file(home() / "etc/tornado.properties").value_or(""), "\r\n")) {
    const size_t start = line.find("tornado.");
    if (start == std::string::npos || line.find_first_of("#!") < start) continue;
    const size_t end = line.find_first_of("=: \t", start);
    const size_t value = line.find_first_not_of("=: \t", end);
    if (value == std::string::npos) continue;
    query.properties[line.substr(start, end - start)] = join(split(line.substr(value), " \t"), " ");
  }
}

void add_properties(const RunOptions& options, bridge::DeviceQuery& query) {
  add_default_properties(query);
  for (const std::string& option : property_options(options)) {
    const size_t equals = option.find('=');
    if (equals != std::string::npos) query.properties[option.substr(2, equals - 2)] = option.substr(equals + 1);
  }
}

int run(Arguments arguments) {
  bridge::DeviceQuery query;
  RunOptions options;
  bool as_json = false;
  while (!arguments.empty()) {
    if (const bool help = arguments.take_flag({"-h", "--help"}); help || arguments.take_flag({"--version"})) {
      fmt::print("{}", help ? kUsage : version_text());
      return 0;
    }
    if (arguments.take_flag({"--json"})) {
      as_json = true;
    } else if (arguments.take_flag({"--check"})) {
      query.only_check_default = true;
    } else if (!take_run_option(arguments, options)) {
      throw UsageError(fmt::format("unknown option {}", arguments.peek()));
    }
  }
  add_properties(options, query);
  bridge::landspout_query_devices(query);
  if (!query.error.empty()) throw UserError(query.error);
  if (!query.only_check_default) fmt::print("{}", as_json ? json_listing(query) : text_listing(query));
  return 0;
}

}  // namespace
}  // namespace landspout::tools

int main(int argc, char** argv) {
  using namespace landspout;
  return launcher::report_errors("tornado-devices",
                                 [&] { return tools::run(launcher::Arguments({argv + 1, argv + argc})); });
}
